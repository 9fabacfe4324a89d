#include "pipeline/LatticeUpdate.h"

#include "blocks/Failure.h"
#include "pipeline/Warnings.h"

#include <vtkDataSetAttributes.h>

namespace paraconv {
namespace {

// From so many views on, a small job's input is put together first: each is a transfer to a GPU.
constexpr size_t ManyViews = 16;

bool HasHidden(const Lattice &lattice, paraconv_centering centering) {
  return std::any_of(lattice.Members.begin(), lattice.Members.end(),
                     [&](const Member &member) { return member.Source->HasHidden[centering]; });
}

const unsigned char *HiddenFlag(paraconv_centering centering) {
  static const std::array<unsigned char, 2> flags{HiddenBits(PARACONV_POINTS),
                                                  HiddenBits(PARACONV_CELLS)};
  return &flags[centering];
}

ArrayInfo GhostInfo(paraconv_centering centering) {
  return {vtkDataSetAttributes::GhostArrayName(), centering, VTK_UNSIGNED_CHAR, 1};
}

} // namespace

LatticeUpdate::LatticeUpdate(const Lattice &lattice, const FilterSpec &spec,
                             const std::vector<Window> &windows, Local &local, Report &report)
    : Spec(spec), Here(local), Log(report), Shape(lattice, windows, [&](const Geometry &grid) {
        return paraconv::OutputDomain(spec, grid);
      }) {
  std::array<std::set<std::string>, 2> replaced;
  size_t results = 0;
  for (const Task &task : spec.Tasks) {
    const std::optional<Operands> operands = OperandsIn(lattice, task);
    if (!operands)
      continue;
    this->CheckGrid();
    for (size_t width = spec.Widths.size(); width-- > 0;) {
      this->Steps.push_back(this->PlanStep(spec.AtWidth(width), *operands));
      this->Steps.back().Width = width;
    }
    if (spec.Sweeps())
      continue;
    this->Steps.push_back(this->PlanStep(spec, *operands));
    this->Steps.back().FirstResult = results;
    results += this->Steps.back().Results.size();
    for (const ResultKind &kind : this->Steps.back().Results)
      replaced[task.Centering].insert(kind.Array->Name);
  }
  this->PlanHalos();
  this->PlanFields();
  this->Grids.emplace(this->Shape, spec, local, std::move(replaced));
}

void LatticeUpdate::CheckGrid() const {
  if (this->Shape.Input().Kind() != GridKind::Curvilinear)
    return;
  if (this->Spec.WorldUnits)
    throw Failure(this->Spec.GridKernel +
                  " cannot take World units on a curvilinear grid, where a distance does not "
                  "follow one axis. " +
                  (this->Spec.Tasks.front().Outputs.front().WithoutAxes.empty()
                       ? "Set Units to Samples, or apply"
                       : "Apply") +
                  " Resample To Image first. For NetCDF, set the reader's SphericalCoordinates=0.");
  if (this->Spec.Sweeps())
    throw Failure("A sweep needs the sizes of the samples, which a curvilinear grid has only with "
                  "Units set to World.");
}

LatticeUpdate::Step LatticeUpdate::PlanStep(const FilterSpec &sized, const Operands &operands) {
  const paraconv_centering centering = operands.Work->Centering;
  const Lattice &lattice = this->Shape.Input();
  std::vector<const char *> ports;
  for (const Output &output : operands.Work->Outputs) {
    if (output.WithoutAxes.empty() || lattice.Kind() != GridKind::Curvilinear)
      ports.push_back(output.Port.c_str());
    else
      this->Log.Warn(output.WithoutAxes);
  }
  if (ports.empty())
    throw Failure(operands.Work->Outputs.front().WithoutAxes);
  paraconv_plan_options options = OptionsFor(sized, operands, ports);
  if (HasHidden(lattice, centering) || !this->Shape.Covers(&Member::Held, centering))
    options.blank_bits = HiddenBits(centering);

  Step step{operands, GridPlan(sized, this->Shape.Grid(), options), {}, options, 0, 0};
  step.Results = ResultsOf(*operands.Work, step.Plan.Info(),
                           operands.Inputs[0] ? operands.Inputs[0]->VtkType : VTK_VOID);
  WarnOfSpacing(sized, this->Shape.Grid(), this->Log);
  WarnOfKernel(sized, this->Shape.Samples(this->Shape.Grid().Domain, centering), step.Plan.Info(),
               this->Log);
  return step;
}

std::vector<Box> LatticeUpdate::NeedsOf(size_t member, const Step &step) const {
  const paraconv_centering centering = step.Arrays.Work->Centering;
  if (this->Spec.IsGlobal) // the library brings each rank its share
    return {};
  if (!this->Spec.Sweeps())
    return step.Plan.SourceBoxes(this->JobBox(member, centering));
  const std::vector<Part> &parts = this->Parts[centering];
  std::vector<Box> needs;
  for (auto part = std::partition_point(parts.begin(), parts.end(),
                                        [&](const Part &each) { return each.Member < member; });
       part != parts.end() && part->Member == member; ++part)
    for (const Box &box :
         step.Plan.SourceBoxes(Intersection(part->Samples, step.Plan.Info().output_domain)))
      needs.push_back(box);
  return needs;
}

// The reach of some outputs does not depend on the array, so one halo serves all of them. A sweep's
// first step is its widest.
void LatticeUpdate::PlanHalos() {
  for (const paraconv_centering centering : Centerings) {
    std::map<std::pair<std::string, size_t>, const Step *> kinds;
    for (const Step &step : this->Steps)
      if (step.Arrays.Work->Centering == centering) {
        std::string kind = step.Arrays.Work->Operation;
        for (const Output &output : step.Arrays.Work->Outputs)
          kind += " " + output.Port;
        kinds.emplace(std::pair(kind, this->Spec.HasCrop() ? step.Width : 0), &step);
      }
    if (kinds.empty())
      continue;
    if (this->Spec.Sweeps() || this->Spec.IsGlobal)
      this->Parts[centering] = Partition(this->Shape, centering);
    this->Halos[centering].emplace(this->Shape, centering, this->Here.Rank, [&](size_t member) {
      std::vector<Box> needs;
      for (const auto &[kind, step] : kinds)
        for (const Box &box : this->NeedsOf(member, *step))
          needs.push_back(box);
      return needs;
    });
  }
}

// Messages pair up by their order, so that follows the arrays' names and not any rank's list.
void LatticeUpdate::PlanFields() {
  std::map<FieldKey, int> components;
  const auto add = [&](const ArrayInfo *array, paraconv_type type) {
    if (array)
      components[{array->Centering, array->Name, type}] = array->Components;
  };
  for (const Step &step : this->Steps) {
    for (const ArrayInfo *input : step.Arrays.Inputs)
      add(input, step.Arrays.InputType);
    add(step.Arrays.Weight, step.Arrays.WeightType);
    const ArrayInfo ghosts = GhostInfo(step.Arrays.Work->Centering);
    add(step.Options.blank_bits ? &ghosts : nullptr, PARACONV_UINT8);
  }
  for (const auto &[key, count] : components) {
    const auto &[centering, name, type] = key;
    this->Fields.try_emplace(key, this->Halos[centering].value(), this->Here,
                             name == GhostInfo(centering).Name ? BlankArray(centering)
                                                               : ArrayNamed(centering, name),
                             type, count);
  }
}

Views LatticeUpdate::ViewsOf(const ArrayInfo &array, paraconv_type type, size_t member,
                             const std::vector<Box> &boxes) const {
  return this->Fields.at({array.Centering, array.Name, type}).Over(member, boxes);
}

Box LatticeUpdate::JobBox(size_t member, paraconv_centering centering) const {
  return this->Shape.Samples(this->Shape.Output(member).Held, centering);
}

std::vector<uint64_t> LatticeUpdate::Versions() const {
  std::vector<uint64_t> all;
  for (const auto &field : this->Fields)
    for (const uint64_t version : field.second.Versions())
      all.push_back(version);
  return all;
}

std::vector<Part> LatticeUpdate::OwnParts(paraconv_centering centering) const {
  std::vector<Part> own;
  std::copy_if(
      this->Parts[centering].begin(), this->Parts[centering].end(), std::back_inserter(own),
      [&](const Part &part) { return this->Here.Has(this->Shape.Members()[part.Member]); });
  return own;
}

int64_t LatticeUpdate::ValuesOf(const Step &step) const {
  int64_t samples = this->Spec.IsGlobal ? Volume(step.Plan.Info().output_domain) : 0;
  for (size_t i = 0; i < this->Shape.Members().size() && !this->Spec.IsGlobal; i++)
    if (this->Here.Has(this->Shape.Members()[i]))
      samples += Volume(this->JobBox(i, step.Arrays.Work->Centering));
  return samples * step.Arrays.Components;
}

int64_t LatticeUpdate::Values() const {
  int64_t values = 0;
  for (const Step &step : this->Steps)
    values += this->ValuesOf(step);
  return values;
}

LatticeUpdate::Sources LatticeUpdate::SourcesOf(const Step &step, const Batch &batch,
                                                Copies &copies) const {
  const Operands &arrays = step.Arrays;
  const paraconv_centering centering = arrays.Work->Centering;
  const size_t member = batch.Members.front();
  const std::vector<Box> boxes = step.Plan.SourceBoxes(batch.Hull);
  Sources sources;
  auto &[inputs, weights, blanks] = sources;
  const Box hull = this->Shape.Samples(this->Shape.Input().Grid.Domain, centering);
  inputs = InputViews(arrays, hull, [&](const ArrayInfo &array) {
    return this->ViewsOf(array, arrays.InputType, member, boxes);
  });
  if (arrays.Weight)
    weights = this->ViewsOf(*arrays.Weight, arrays.WeightType, member, boxes);
  if (step.Options.blank_bits)
    blanks = this->ViewsOf(GhostInfo(centering), PARACONV_UINT8, member, boxes);
  if (this->Halos[centering].value().HasGaps) {
    inputs.push_back(ZeroView(arrays.InputType, hull, arrays.Components));
    if (arrays.Weight)
      weights.push_back(ZeroView(arrays.WeightType, hull, 1));
    blanks.push_back(ConstantView(HiddenFlag(centering), PARACONV_UINT8, hull, 1));
  }
  if (batch.Members.size() == 1 &&
      (inputs.size() < ManyViews || !IsSmall(Volume(batch.Hull) * arrays.Components)))
    return sources;
  Sources staged;
  for (size_t i = 0; i < sources.size(); i++)
    for (const Box &box : boxes)
      if (!sources[i].empty())
        staged[i].push_back(
            copies.Stage(sources[i], box, sources[i].front().type, i == 0 ? arrays.Components : 1));
  copies.Run();
  return staged;
}

paraconv_job LatticeUpdate::JobOver(const Box &box, const Sources &sources) {
  paraconv_job job{};
  job.struct_size = sizeof job;
  job.box = box;
  job.input = FieldOf(sources[0]);
  job.weight = FieldOf(sources[1]);
  job.blank = FieldOf(sources[2]);
  return job;
}

LatticeUpdate::Targets LatticeUpdate::TargetsOf(const Step &step,
                                                const std::vector<Result> *results, Copies &copies,
                                                paraconv_job &job) {
  Targets targets;
  targets.Found.resize(step.Results.size());
  for (size_t i = 0; i < step.Results.size(); i++) {
    const ResultKind &kind = step.Results[i];
    if (results) {
      targets.Arrays.push_back((*results)[step.FirstResult + i].Array);
      targets.Found[i] = RoomForRanges(targets.Arrays[i]);
    }
    targets.Outputs.push_back(
        {kind.Array->Port.c_str(),
         results ? DenseView(targets.Arrays[i], job.box)
                 : copies.NewBuffer(job.box, TypeOf(kind.VtkType).value(), kind.Components)});
    targets.Places.push_back(targets.Found[i].empty() ? nullptr : targets.Found[i].data());
  }
  job.outputs = targets.Outputs.data();
  job.output_count = static_cast<int64_t>(targets.Outputs.size());
  job.ranges = targets.Places.data();
  return targets;
}

void LatticeUpdate::Targets::SetRanges() const {
  for (size_t i = 0; i < this->Arrays.size(); i++)
    paraconv::SetRanges(this->Arrays[i], this->Found[i]);
}

void LatticeUpdate::Record(const Step &step, const paraconv_job &job,
                           const paraconv_report &report) const {
  this->Log.AddJob(report, step.Plan.Info());
  if (IsEmpty(job.box))
    return;
  this->Log.AddSurvey(SurveyOf(step.Arrays.Label(), report, job, step.Options));
  WarnOfJob(this->Spec, *step.Arrays.Work, report, this->Log);
}

// A member alone is written in place. The results of several are dealt out from a buffer.
void LatticeUpdate::ExecuteStep(const Step &step, const Batch &batch, const RunJob &run,
                                Copies &copies, const ResultsByMember &results) const {
  const paraconv_centering centering = step.Arrays.Work->Centering;
  const bool alone = batch.Members.size() == 1;
  const Sources sources = this->SourcesOf(step, batch, copies);
  paraconv_job job = JobOver(batch.Hull, sources);
  const Targets targets =
      TargetsOf(step, alone ? &results.at(batch.Members.front()) : nullptr, copies, job);
  int64_t samples = 0;
  for (const size_t member : batch.Members)
    samples += Volume(this->JobBox(member, centering));
  this->Record(step, job, run(step.Plan, job, samples * step.Arrays.Components));
  targets.SetRanges();
  for (size_t i = 0; i < targets.Outputs.size() && !alone; i++)
    for (const size_t member : batch.Members)
      copies.Add({targets.Outputs[i].view}, results.at(member)[step.FirstResult + i].Array,
                 this->JobBox(member, centering));
  copies.Run();
  copies.FreeBuffers();
}

std::vector<Result> LatticeUpdate::AddResults(const Block &block, const Box &points,
                                              vtkDataObject *input, vtkDataSet *output,
                                              OutputPool &pool) const {
  std::vector<Result> results;
  for (const Step &step : this->Steps) {
    const Task &task = *step.Arrays.Work;
    const int64_t samples = Volume(this->Shape.Samples(points, task.Centering));
    for (const ResultKind &kind : step.Results)
      results.push_back(AddResult(kind, task, samples, block, input, output, pool));
  }
  SetActiveArrays(results, input, output);
  return results;
}

LatticeUpdate::ResultsByMember
LatticeUpdate::NewOutputs(OutputPool &pool, Copies &copies,
                          std::vector<vtkSmartPointer<vtkDataObject>> &outputs) const {
  ResultsByMember results;
  for (size_t i = 0; i < this->Shape.Members().size(); i++) {
    const Member &member = this->Shape.Members()[i];
    if (!this->Here.Has(member))
      continue;
    const auto output = this->Grids.value().NewGrid(i, {pool, copies}, this->Log);
    results[i] = this->AddResults(*member.Source, this->Shape.Output(i).Held,
                                  this->Here.GridOf(member), output, pool);
    outputs[member.Source->LeafIndex] = output;
  }
  copies.Run();
  return results;
}

std::array<std::vector<Batch>, 2> LatticeUpdate::Batches() const {
  std::array<std::vector<Batch>, 2> batches;
  for (size_t member = 0; member < this->Shape.Members().size(); member++)
    for (const paraconv_centering centering : Centerings)
      if (this->Here.Has(this->Shape.Members()[member]) && this->Halos[centering])
        if (const Box box = this->JobBox(member, centering); !IsEmpty(box))
          batches[centering].push_back({box, {member}});

  int components = 1;
  for (const Step &step : this->Steps)
    components = std::max(components, step.Arrays.Components);
  for (std::vector<Batch> &list : batches)
    list = Joined(std::move(list), components);
  return batches;
}

void LatticeUpdate::Execute(const RunJob &run, OutputPool &pool, Copies &copies,
                            std::vector<vtkSmartPointer<vtkDataObject>> &outputs) const {
  const ResultsByMember results = this->NewOutputs(pool, copies, outputs);
  const std::array<std::vector<Batch>, 2> batches = this->Batches();
  for (const Step &step : this->Steps)
    for (const Batch &batch : batches[step.Arrays.Work->Centering])
      this->ExecuteStep(step, batch, run, copies, results);
}

void LatticeUpdate::AddEmptyResults(vtkDataSet *output, OutputPool &pool) const {
  this->AddResults({}, {}, output, output, pool);
}

} // namespace paraconv
