#include "pipeline/MeshUpdate.h"

#include "mesh/Spacing.h"
#include "pipeline/Warnings.h"

#include <vtkDataSetAttributes.h>

#include <cstring>
#include <deque>

namespace paraconv {
namespace {

bool IsUnstructured(const Block &block) { return block.Kind == GridKind::Unstructured; }

// In the order of the input's tree, so that of two copies the first one's blocks stay together.
std::vector<Lattice> PartsOf(const std::vector<Block> &blocks, std::vector<Lattice> parts) {
  std::map<std::string, size_t> families;
  for (const Block &block : blocks) {
    if (!IsUnstructured(block))
      continue;
    const auto [place, isNew] = families.try_emplace(block.Family, parts.size());
    (isNew ? parts.emplace_back() : parts[place->second]).Members.push_back({&block, {}});
  }
  std::stable_sort(parts.begin(), parts.end(), [](const Lattice &a, const Lattice &b) {
    return strverscmp(a.Members[0].Source->Family.c_str(), b.Members[0].Source->Family.c_str()) < 0;
  });
  return parts;
}

// A plane's grid, as far as the operands look at it.
Geometry FlatLike(const Bounds &bounds) {
  Geometry grid;
  for (int axis = 0; axis < 3; axis++)
    grid.Domain.end[axis] = bounds.Low[axis] == bounds.High[axis] ? 1 : 2;
  return grid;
}

paraconv_view MovedBy(paraconv_view view, int64_t samples) {
  view.box = Moved(view.box, {samples, 0, 0});
  return view;
}

Box LineOf(int64_t samples) { return {{}, {samples, 1, 1}}; }

} // namespace

bool NeedsMeshes(const FilterSpec &spec, const std::vector<Block> &blocks,
                 const std::vector<Lattice> &lattices) {
  return spec.TakesMeshes() && !blocks.empty() &&
         (spec.OnGlobe() || lattices.size() != 1 ||
          !std::all_of(blocks.begin(), blocks.end(), std::mem_fn(&Block::IsStraight)));
}

std::string WhyNoMesh(const FilterSpec &spec, const std::vector<Block> &blocks) {
  if (!spec.GridKernel.empty())
    return spec.GridKernel +
           " needs an image, a rectilinear or a curvilinear grid, but the input is "
           "unstructured. Apply Resample To Image first, or use Convolution with a "
           "Gaussian, a Box or a Sphere in World units.";
  Bounds bounds;
  std::array<int64_t, 2> counts{};
  for (const Block &block : blocks)
    if (IsUnstructured(block)) {
      bounds.Add(Bounds{{block.Corners[0]}, {block.Corners[1]}});
      counts[0] += block.Counts[0], counts[1] += block.Counts[1];
    }
  const double spacing = TypicalSpacing(bounds.High - bounds.Low, counts[0], counts[1]);
  return "Samples cannot size a kernel on unstructured input. Set Units to World, and for a start "
         "Sigma to " +
         Text(Rounded(StartingSigma * spacing)) + " or Width to " +
         Text(Rounded(StartingWidth * spacing)) + ". Or apply Resample To Image first.";
}

MeshUpdate::MeshUpdate(const Ranks &ranks, const FilterSpec &spec, const std::vector<Block> &blocks,
                       std::vector<Lattice> &lattices, bool amr, const Local &local,
                       MeshStore &store, int threads, Report &report)
    : Group(ranks), Spec(spec), Here(local), Log(report) {
  std::vector<Lattice> parts;
  ranks.Together([&] { parts = PartsOf(blocks, std::exchange(lattices, {})); });
  const Meshes &meshes = this->Geometry.emplace(ranks, std::move(parts), amr ? &blocks : nullptr,
                                                local, spec.Earth, store, threads);
  ranks.Together([&] {
    for (const Parts &group : meshes.Groups()) {
      const Lattice &first = meshes.Part(group.front());
      if (group.size() == 1 && first.Members.front().Source->IsStraight() && !spec.OnGlobe()) {
        lattices.push_back(first);
      } else {
        this->Groups.push_back(group);
        this->AddSteps(group);
      }
    }
  });
}

void MeshUpdate::AddSteps(const Parts &group) {
  for (const Task &task : this->Spec.Tasks) {
    Step step;
    for (const size_t part : group) {
      Lattice holders = this->Geometry.value().Part(part);
      const auto isEmpty = [&](const Member &member) {
        return member.Source->Counts[task.Centering] == 0;
      };
      holders.Members.erase(std::remove_if(holders.Members.begin(), holders.Members.end(), isEmpty),
                            holders.Members.end());
      const std::optional<Operands> found = OperandsIn(holders, task);
      if (!found)
        continue;
      if (step.Where.empty())
        step.Arrays = *found;
      step.Where.push_back(part);
      for (size_t i = 0; i < found->Inputs.size(); i++)
        if (found->Inputs[i] && found->Inputs[i]->Components != step.Arrays.Inputs[i]->Components)
          throw Failure("The " + found->Label() +
                        " differs in its number of components between blocks.");
      if (found->InputType != step.Arrays.InputType)
        step.Arrays.InputType = PARACONV_FLOAT64;
      if (found->WeightType != step.Arrays.WeightType)
        step.Arrays.WeightType = PARACONV_FLOAT64;
    }
    if (!step.Where.empty())
      this->Steps.push_back(std::move(step));
  }
}

// All that one call of the library refers to.
struct MeshUpdate::Job {
  std::vector<const Block *> Blocks;
  int64_t Samples = 0;
  paraconv_plan_options Options{};
  paraconv::Plan Handle;
  paraconv_plan_info Info{};
  std::deque<ArrayViews> Arrays;
  Views Input, Weight, Blank;
  std::vector<paraconv_output> Outputs;
  std::vector<Ranges> Found;
  std::vector<paraconv_range *> Places;
  paraconv_job Call{};
};

const Mesh &MeshUpdate::MeshOf(const Step &step, Engine &engine) {
  // A context that cannot be set up fails here, and not amid the others' calls.
  this->Group.Together([&] { engine.Copy({}); });
  return this->Geometry.value().MeshOf(step.Where, step.Arrays.Work->Centering,
                                       [&](const paraconv_mesh_options &options) {
                                         return engine.CreateMesh(this->Group.Transport(), options);
                                       });
}

void MeshUpdate::Plan(const FilterSpec &sized, Step &step, const Mesh &mesh, Job &job) const {
  Operands &arrays = step.Arrays;
  const Task &task = *arrays.Work;
  arrays.Normal = this->Spec.OnGlobe() ? 2 : NormalOf(FlatLike(mesh.Extent));
  std::vector<const char *> ports;
  ports.reserve(task.Outputs.size());
  for (const Output &output : task.Outputs)
    ports.push_back(output.Port.c_str());
  job.Options = OptionsFor(this->Spec, arrays, ports);
  job.Options.struct_size = sizeof job.Options;
  job.Options.blank_bits = mesh.Hidden.empty() ? 0 : 1;
  const bool eastNorth = this->Spec.OnGlobe() && task.EastNorth &&
                         (arrays.Components == 2 || arrays.Components == 3 || task.Components == 3);
  paraconv_plan *plan = nullptr;
  Call(paraconv_mesh_plan_create, mesh.Handle.get(), sized.MakeKernel({}).get(), &job.Options,
       int32_t{eastNorth}, &plan);
  job.Handle.reset(plan);
  job.Info.struct_size = sizeof job.Info;
  Call(paraconv_plan_describe, plan, &job.Info);
  step.Results = ResultsOf(task, job.Info, arrays.Inputs[0] ? arrays.Inputs[0]->VtkType : VTK_VOID);
}

void MeshUpdate::AddSources(const Step &step, const Mesh &mesh, Job &job) const {
  const Operands &arrays = step.Arrays;
  const paraconv_centering centering = arrays.Work->Centering;
  job.Blocks = this->Geometry.value().BlocksOf(step.Where, centering);
  const auto viewsOf = [&](const ArrayInfo &array, paraconv_type type) {
    Views views;
    int64_t first = 0;
    for (const Block *block : job.Blocks) {
      vtkAbstractArray *values = AttributesOf(this->Here.Leaves[block->LeafIndex].Data, centering)
                                     ->GetAbstractArray(block->Find(centering, array.Name)->Index);
      for (const paraconv_view &view :
           job.Arrays.emplace_back(NumbersOf(values), type, LineOf(block->Counts[centering])).List)
        views.push_back(MovedBy(view, first));
      first += block->Counts[centering];
    }
    return views;
  };
  for (const Block *block : job.Blocks)
    job.Samples += block->Counts[centering];
  job.Input = InputViews(arrays, LineOf(job.Samples),
                         [&](const ArrayInfo &array) { return viewsOf(array, arrays.InputType); });
  if (arrays.Weight)
    job.Weight = viewsOf(*arrays.Weight, arrays.WeightType);
  if (!mesh.Hidden.empty())
    job.Blank = {paraconv_dense_view(const_cast<uint8_t *>(mesh.Hidden.data()), PARACONV_UINT8,
                                     LineOf(job.Samples), 1)};
  job.Call.struct_size = sizeof job.Call;
  job.Call.box = LineOf(job.Samples);
  job.Call.input = FieldOf(job.Input), job.Call.weight = FieldOf(job.Weight);
  job.Call.blank = FieldOf(job.Blank);
}

void MeshUpdate::Run(const Step &step, const Mesh &mesh, Job &job, Engine &engine,
                     std::function<bool(double)> progress) {
  job.Call.progress_user = &progress;
  job.Call.progress = [](void *user, double fraction) noexcept {
    return (*static_cast<std::function<bool(double)> *>(user))(fraction) ? 0 : 1;
  };
  const paraconv_report report =
      engine.Execute(this->Group.Transport(), mesh.Handle.get(), job.Handle.get(), job.Call);
  this->Group.Together([&] {
    this->Log.AddJob(report, job.Info);
    if (this->Spec.OnGlobe() && this->Spec.Earth.Longitude.empty())
      this->Log.Note(mesh.OnShells ? "The points lie on shells."
                                   : "The points' x and y are degrees.");
    this->Log.AddSurvey(SurveyOf(step.Arrays.Label(), report, job.Call, job.Options));
    WarnOfJob(this->Spec, *step.Arrays.Work, report, this->Log);
  });
}

// A block alone is written in place. The results of several are dealt out from a buffer.
void MeshUpdate::ExecuteStep(Step &step, Engine &engine,
                             const std::function<bool(double)> &progress, OutputPool &pool,
                             std::vector<vtkSmartPointer<vtkDataObject>> &outputs) {
  const Task &task = *step.Arrays.Work;
  const Mesh &mesh = this->MeshOf(step, engine);
  Job job;
  Copies copies(engine);
  this->Group.Together([&] {
    this->Plan(this->Spec, step, mesh, job);
    this->AddSources(step, mesh, job);
    for (const ResultKind &kind : step.Results) {
      const bool alone = job.Blocks.size() == 1;
      paraconv_view target{};
      if (!alone)
        target =
            copies.NewBuffer(LineOf(job.Samples), TypeOf(kind.VtkType).value(), kind.Components);
      job.Found.emplace_back();
      int64_t first = 0;
      for (const Block *block : job.Blocks) {
        const int64_t count = block->Counts[task.Centering];
        vtkDataArray *array = this->Made[block]
                                  .emplace_back(AddResult(kind, task, count, *block,
                                                          this->Here.Leaves[block->LeafIndex].Data,
                                                          outputs[block->LeafIndex], pool))
                                  .Array;
        if (alone)
          target = DenseView(array, LineOf(count)), job.Found.back() = RoomForRanges(array);
        else
          copies.Add({MovedBy(target, -first)}, array, LineOf(count));
        first += count;
      }
      job.Outputs.push_back({kind.Array->Port.c_str(), target});
      job.Places.push_back(job.Found.back().empty() ? nullptr : job.Found.back().data());
    }
  });
  job.Call.outputs = job.Outputs.data();
  job.Call.output_count = static_cast<int64_t>(job.Outputs.size());
  job.Call.ranges = job.Places.data();
  this->Run(step, mesh, job, engine, progress);
  this->Group.Together([&] {
    copies.Run();
    for (size_t i = 0; i < job.Found.size() && job.Blocks.size() == 1; i++)
      SetRanges(this->Made[job.Blocks[0]]
                    .rbegin()[static_cast<ptrdiff_t>(job.Found.size() - 1 - i)]
                    .Array,
                job.Found[i]);
  });
}

void MeshUpdate::Execute(Engine &engine, const std::function<bool(double)> &progress,
                         OutputPool &pool, std::vector<vtkSmartPointer<vtkDataObject>> &outputs) {
  Meshes &meshes = this->Geometry.value();
  this->Group.Together([&] {
    for (const Parts &group : this->Groups)
      for (const size_t part : group)
        for (const Member &member : meshes.Part(part).Members)
          if (this->Here.Has(member)) {
            auto &output = outputs[member.Source->LeafIndex];
            output = vtk::TakeSmartPointer(this->Here.GridOf(member)->NewInstance());
            output->ShallowCopy(this->Here.GridOf(member));
          }
  });
  const auto steps = static_cast<double>(this->Steps.size());
  for (size_t i = 0; i < this->Steps.size(); i++)
    this->ExecuteStep(
        this->Steps[i], engine,
        [&](double fraction) { return progress((static_cast<double>(i) + fraction) / steps); },
        pool, outputs);
  this->Group.Together([&] {
    for (const auto &[block, results] : this->Made)
      SetActiveArrays(results, this->Here.Leaves[block->LeafIndex].Data, outputs[block->LeafIndex]);
  });
  this->Finish();
}

// All widths see one version of the input, which the library then keeps on the device.
void MeshUpdate::Sweep(Engine &engine, const std::function<bool(double)> &progress,
                       Tallies &tallies) {
  const auto jobs = static_cast<double>(this->Steps.size() * this->Spec.Widths.size());
  double done = 0;
  for (Step &step : this->Steps) {
    const Mesh &mesh = this->MeshOf(step, engine);
    Job job;
    for (size_t width = 0; width < this->Spec.Widths.size(); width++, done++) {
      Tallies::Room room;
      this->Group.Together([&] {
        this->Plan(this->Spec.AtWidth(width), step, mesh, job);
        if (width == 0) {
          this->AddSources(step, mesh, job);
          for (Views *views : {&job.Input, &job.Weight, &job.Blank})
            GiveVersions(*views);
        }
        room = tallies.Offer(*step.Arrays.Work, job.Call);
      });
      this->Run(step, mesh, job, engine,
                [&](double fraction) { return progress((done + fraction) / jobs); });
      tallies.Add(width, room);
    }
  }
  this->Finish();
}

Scales MeshUpdate::Measure(Engine &engine) {
  Scales scales;
  for (const Step &step : this->Steps) {
    const Mesh &mesh = this->MeshOf(step, engine);
    const Point extents = mesh.Extent.High - mesh.Extent.Low;
    scales.Add({Rounded(mesh.Spacing), *std::max_element(extents.begin(), extents.end())});
  }
  return scales;
}

void MeshUpdate::Finish() {
  Meshes &meshes = this->Geometry.value();
  this->Group.Together([&] {
    meshes.DropUnused();
    if (this->Steps.empty())
      return;
    if (this->Spec.Options.difference_order > 2)
      this->Log.Warn("Strain Order is not used on a mesh or the globe, where the strain is that of "
                     "a fitted plane.");
    this->Log.Note(meshes.HasMeasured() ? "The cells were measured." : "The geometry was kept.");
    this->Log.Note(this->Spec.OnGlobe()
                       ? "The globe closes by itself, and no boundary rule applies."
                       : "Outside the mesh is missing: no boundary rule but Periodic applies.");
  });
}

void MeshUpdate::AddEmptyResults(vtkDataObject *output, OutputPool &pool) const {
  std::vector<Result> results;
  for (const Step &step : this->Steps)
    for (const ResultKind &kind : step.Results)
      results.push_back(AddResult(kind, *step.Arrays.Work, 0, {}, output, output, pool));
  SetActiveArrays(results, output, output);
}

} // namespace paraconv
