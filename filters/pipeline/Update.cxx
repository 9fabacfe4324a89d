#include "pipeline/Update.h"

#include "blocks/Failure.h"
#include "pipeline/LatticeUpdate.h"
#include "pipeline/MeshUpdate.h"
#include "pipeline/Warnings.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDoubleArray.h>
#include <vtkFieldData.h>
#include <vtkNew.h>
#include <vtkStringArray.h>

#include <deque>

#include <sched.h>

namespace paraconv {
namespace {

// What a rank tells the others before the work.
struct Inventory {
  Window Asked;
  Box WholeExtent{};
  bool IsComposite = false;
  bool IsAmr = false;
  std::string Other; // the class of a leaf that is no mesh and no grid
  std::vector<Block> Blocks;
  Settings Stated;
  std::vector<std::string> Results; // the first of each task

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Asked, this->WholeExtent, this->IsComposite, this->IsAmr, this->Other,
            this->Blocks, this->Stated, this->Results);
  }
};

// And after it.
struct Summary {
  std::string Line;
  std::vector<std::string> Warnings;
  std::vector<Survey> Surveys;
  std::vector<Series> Numbers;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Line, this->Warnings, this->Surveys, this->Numbers);
  }
};

// Scales the progress of one job to that of the whole update.
struct JobProgress {
  const std::function<bool(double)> &Notify;
  double Done = 0;
  double Share = 0;

  static int Call(void *user, double fraction) noexcept {
    const auto &self = *static_cast<JobProgress *>(user);
    return self.Notify(self.Done + self.Share * fraction) ? 0 : 1;
  }
};

// All ranks take rank 0's order of tasks, which decides the active array.
void AgreeOnSpec(const std::vector<Inventory> &inventories, FilterSpec &spec) {
  std::vector<Settings> all;
  all.reserve(inventories.size());
  for (const Inventory &inventory : inventories)
    all.push_back(inventory.Stated);
  Settings::RequireSame(all);
  std::map<std::pair<paraconv_centering, std::string>, size_t> places;
  for (size_t i = 0; i < spec.Tasks.size(); i++) // the settings fix which places hold cell arrays
    places.try_emplace({spec.Tasks[i].Centering, inventories.front().Results.at(i)}, i);
  std::stable_sort(spec.Tasks.begin(), spec.Tasks.end(), [&](const Task &a, const Task &b) {
    return places[{a.Centering, a.Outputs.front().Name}] <
           places[{b.Centering, b.Outputs.front().Name}];
  });
}

class Updater {
public:
  Updater(const Ranks &ranks, Request request, Resources &resources, vtkDataObject *input)
      : Group(ranks), Order(std::move(request)), Kept(resources), Input(input) {}

  Outcome Run(vtkDataObject *output);

private:
  void Spread();
  Inventory TakeInventory();
  void Merge(std::vector<Inventory> inventories);
  void CheckBlocks();
  void PlanMeshes();
  void PlanSweep();
  void PlanLattices();
  void PrepareEngine();
  void Calibrate(const RunJob &run, Copies &copies);
  void Execute();
  void PassOtherLeaves();
  bool IsInStreamedPiece(size_t leaf) const;
  bool IsAskedWhole() const;
  std::set<std::string> WarningsOfAll(const std::vector<Summary> &summaries) const;
  void Publish(vtkDataObject *output, const std::vector<Summary> &summaries) const;

  const Ranks &Group;
  Request Order;
  Resources &Kept;
  vtkDataObject *Input;
  Report Log;
  Local Here;
  std::string Other;
  bool IsComposite = false;
  bool IsAmr = false;
  bool AgreeOnWholeExtent = true;
  std::vector<Window> Windows;
  std::vector<Block> Blocks;
  std::vector<Lattice> Lattices;
  std::deque<LatticeUpdate> Updates;
  std::optional<MeshUpdate> ByDistance;
  std::optional<Tallies> Sums;
  std::vector<vtkSmartPointer<vtkDataObject>> Outputs; // one for each leaf
};

// Ranks that differ in the setting go on to the error that says so.
void Updater::Spread() {
  const auto engine = [&]() -> Engine & { return this->PrepareEngine(), this->Kept.Library; };
  if (this->Group.All(this->Order.Spec.Spreads))
    this->Input =
        this->Kept.Pieces.PieceOf(this->Input, this->Group, engine, this->Kept.Pool, this->Log);
  else
    this->Kept.Pieces.Forget();
}

Inventory Updater::TakeInventory() {
  this->Here.Rank = this->Group.Rank();
  this->Here.Leaves = LeavesOf(this->Input);
  for (const Leaf &leaf : this->Here.Leaves)
    this->Here.Times.push_back(std::max(leaf.Data->GetMTime(), this->Input->GetUpdateTime()));
  this->Here.Halos = NewHalos(this->Here.Rank);
  this->Kept.Reader.Start(this->Input->GetUpdateTime());

  Inventory inventory{this->Order.Asked,
                      this->Order.WholeExtent,
                      false,
                      paraconv::IsAmr(this->Input),
                      "",
                      {},
                      this->Order.Spec.Stated,
                      {}};
  for (const Task &task : this->Order.Spec.Tasks)
    inventory.Results.push_back(task.Outputs.front().Name);
  inventory.IsComposite = vtkCompositeDataSet::SafeDownCast(this->Input) != nullptr;
  // A streamed piece of a composite is a share of its blocks. AMR boxes have no room for ghosts.
  if (inventory.IsComposite)
    inventory.Asked = {{}, 0, 1, inventory.IsAmr ? 0 : this->Order.Asked.GhostLayers, {}};
  if (this->Order.Spec.Sweeps())
    inventory.Asked = {};
  for (size_t i = 0; i < this->Here.Leaves.size(); i++) {
    const Leaf &leaf = this->Here.Leaves[i];
    const bool unstructured = IsUnstructured(leaf.Data);
    if (!unstructured && !IsStructured(leaf.Data)) {
      inventory.Other = leaf.Data->GetClassName();
    } else if (CountOf(leaf.Data, leaf.Data->IsA("vtkDataSet") ? PARACONV_POINTS : PARACONV_CELLS) >
               0) {
      inventory.Blocks.push_back(unstructured && !this->Order.Spec.TakesMeshes()
                                     ? BlockReader::Outline(leaf)
                                     : this->Kept.Reader.Read(leaf));
      inventory.Blocks.back().Rank = this->Here.Rank;
      inventory.Blocks.back().LeafIndex = static_cast<int>(i);
    }
  }
  return inventory;
}

void Updater::Merge(std::vector<Inventory> inventories) {
  AgreeOnSpec(inventories, this->Order.Spec);
  for (const std::string &warning : this->Order.Spec.Warnings)
    this->Log.Warn(warning);
  for (Inventory &inventory : inventories) {
    this->Windows.push_back(inventory.Asked);
    this->IsComposite |= inventory.IsComposite;
    this->IsAmr |= inventory.IsAmr;
    this->AgreeOnWholeExtent &= Same(inventory.WholeExtent, this->Order.WholeExtent);
    if (this->Other.empty())
      this->Other = inventory.Other;
    std::move(inventory.Blocks.begin(), inventory.Blocks.end(), std::back_inserter(this->Blocks));
  }
  if (!this->IsComposite)
    DropHollowCopies(this->Blocks);
}

void Updater::CheckBlocks() {
  std::string reason;
  if (!this->Other.empty())
    reason = "Convolution needs a grid or a mesh, but the input has a " + this->Other + ".";
  const auto isUnstructured = [](const Block &block) {
    return block.Kind == GridKind::Unstructured;
  };
  if (!this->Order.Spec.TakesMeshes() &&
      std::any_of(this->Blocks.begin(), this->Blocks.end(), isUnstructured)) {
    reason = WhyNoMesh(this->Order.Spec, this->Blocks);
    this->Blocks.erase(std::remove_if(this->Blocks.begin(), this->Blocks.end(), isUnstructured),
                       this->Blocks.end());
  }
  if (!reason.empty() && this->Blocks.empty())
    throw Failure(reason);
  if (!reason.empty())
    this->Log.Warn(reason + " Such blocks are passed on unfiltered.");
  if (this->Blocks.empty())
    return;
  SettleTasks(this->Order.Spec, this->Blocks);
  WarnOfTasks(this->Order.Spec, this->Blocks, this->Log);
}

// Collective.
void Updater::PlanMeshes() {
  if (!NeedsMeshes(this->Order.Spec, this->Blocks, this->Lattices)) {
    this->Kept.Geometry = {};
    return;
  }
  cpu_set_t cores;
  const int allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  this->ByDistance.emplace(this->Group, this->Order.Spec, this->Blocks, this->Lattices, this->IsAmr,
                           this->Here, this->Kept.Geometry,
                           this->Kept.Share.threads ? this->Kept.Share.threads : allowed,
                           this->Log);
}

// Collective.
void Updater::PlanSweep() {
  FilterSpec &spec = this->Order.Spec;
  Scales scales;
  if (spec.Widths.empty() && this->ByDistance) {
    this->Group.Together([&] { this->PrepareEngine(); });
    scales = this->ByDistance->Measure(this->Kept.Library);
  }
  this->Group.Together([&] {
    if (this->Blocks.empty())
      throw Failure("The input is empty, so there is nothing to take means of.");
    const bool oneGrid =
        this->Lattices.size() == 1 && !(this->ByDistance && this->ByDistance->GroupCount());
    if (spec.Options.profile_axis && !oneGrid)
      throw Failure("A profile needs the planes of one image or rectilinear grid, which this input "
                    "does not have. Set Profile Axis to None, or apply Resample To Image first.");
    for (const Lattice &lattice : this->Lattices)
      scales.Add(ScalesOf(spec, lattice.Grid));
    if (spec.Widths.empty())
      spec.Widths = DefaultWidths(scales);
    this->Sums.emplace(spec, spec.Options.profile_axis ? &this->Lattices[0].Grid : nullptr);
  });
}

void Updater::PlanLattices() {
  if (this->IsAmr && this->Order.Spec.Crops() && !this->Lattices.empty())
    throw Failure("Crop would break the boxes of an AMR data set. Choose another boundary.");
  const size_t grids =
      this->Lattices.size() + (this->ByDistance ? this->ByDistance->GroupCount() : 0);
  if (grids > 1 && this->ByDistance)
    this->Log.Warn("Some blocks overlap. They form " + std::to_string(grids) +
                   " grids or meshes, and each is filtered alone.");
  else if (grids > 1)
    this->Log.Warn(
        "The blocks do not tile one lattice. They form " + std::to_string(grids) +
        " grids, and each is filtered alone, with the boundary rule at its own edges." +
        (this->Order.Spec.GridKernel.empty() ? " To filter across them, set Units to World." : ""));
  // Indices in a request mean nothing across separate grids.
  for (Window &window : this->Windows)
    if (grids > 1)
      window = {{}, 0, 1, window.GhostLayers, {}};
  for (const Lattice &lattice : this->Lattices)
    if (!this->IsComposite || this->Order.Spec.IsGlobal ||
        std::any_of(lattice.Members.begin(), lattice.Members.end(),
                    [&](const Member &member) { return this->Here.Has(member); }))
      this->Updates.emplace_back(lattice, this->Order.Spec, this->Windows, this->Here, this->Log);
}

void Updater::PrepareEngine() {
  paraconv_context_options options = this->Order.Device;
  options.threads = this->Kept.Share.threads;
  options.host_memory = this->Kept.Share.host_memory;
  options.gpu_sharers = this->Kept.Share.gpu_sharers;
  options.placement.rank_in_host = this->Kept.Share.placement.rank_in_host;
  options.placement.ranks_in_host = this->Kept.Share.placement.ranks_in_host;
  std::vector<uint64_t> versions;
  for (const LatticeUpdate &update : this->Updates)
    for (const uint64_t version : update.Versions())
      versions.push_back(version);
  this->Kept.Library.Prepare(options, versions);
}

// Collective.
void Updater::Calibrate(const RunJob &run, Copies &copies) {
  const std::vector<Task> &tasks = this->Order.Spec.Tasks;
  if (std::all_of(tasks.begin(), tasks.end(), [](const Task &task) { return task.Gauge.empty(); }))
    return;
  std::vector<double> greatest;
  this->Group.Together([&] {
    greatest.resize(tasks.size());
    for (const LatticeUpdate &update : this->Updates)
      update.Gauge(run, copies, greatest);
  });
  const std::vector<std::vector<double>> all = this->Group.Gather(greatest);
  this->Group.Together([&] {
    for (const std::vector<double> &found : all)
      for (size_t i = 0; i < greatest.size(); i++)
        greatest[i] = std::max(greatest[i], found.at(i));
    for (LatticeUpdate &update : this->Updates)
      update.Calibrate(greatest);
    if (!this->IsAskedWhole())
      this->Log.Warn("Only a part of the output is asked for, so the automatic Gamma follows that "
                     "part. Set Gamma, or the parts will not fit together.");
  });
}

// Collective.
void Updater::Execute() {
  const bool global = this->Order.Spec.IsGlobal;
  this->Group.Together([&] {
    this->PrepareEngine();
    this->Outputs.resize(this->Here.Leaves.size());
    if (global) // a context that cannot be set up fails here, and not amid the others' calls
      this->Kept.Library.Copy({});
  });
  int64_t values = 0;
  for (const LatticeUpdate &update : this->Updates)
    values += update.Values();
  JobProgress progress{this->Order.Progress};
  const RunJob run = [&](const GridPlan &plan, paraconv_job job, int64_t share) {
    if (!global && !this->Order.Progress(progress.Done))
      throw Cancelled();
    progress.Share = static_cast<double>(share) / static_cast<double>(values);
    job.progress = JobProgress::Call;
    job.progress_user = &progress;
    const paraconv_report report =
        global ? this->Kept.Library.Execute(this->Group.Transport(), plan.Get(), job)
               : this->Kept.Library.Execute(plan.Get(), job);
    progress.Done += progress.Share;
    return report;
  };
  Copies copies(this->Kept.Library);
  this->Calibrate(run, copies);
  const auto runAll = [&] {
    for (const LatticeUpdate &update : this->Updates)
      if (this->Sums)
        global ? update.SweepShares(this->Group, run, *this->Sums)
               : update.Sweep(run, copies, *this->Sums);
      else
        global ? update.ExecuteShares(this->Group, run, this->Kept.Pool, copies, this->Outputs)
               : update.Execute(run, this->Kept.Pool, copies, this->Outputs);
  };
  global ? runAll() : this->Group.Together(runAll);
  if (this->ByDistance && this->Sums)
    this->ByDistance->Sweep(this->Kept.Library, this->Order.Progress, *this->Sums);
  else if (this->ByDistance)
    this->ByDistance->Execute(this->Kept.Library, this->Order.Progress, this->Kept.Pool,
                              this->Outputs);
  if (this->Sums)
    this->Sums->Join(this->Group);
}

void Updater::PassOtherLeaves() {
  for (size_t i = 0; i < this->Outputs.size(); i++) {
    if (this->Outputs[i])
      continue;
    vtkDataObject *leaf = this->Here.Leaves[i].Data;
    this->Outputs[i] = vtk::TakeSmartPointer(leaf->NewInstance());
    if (IsStructured(leaf) && !IsEmpty(PointsOf(leaf)))
      this->Outputs[i]->GetFieldData()->ShallowCopy(leaf->GetFieldData());
    else
      this->Outputs[i]->ShallowCopy(leaf);
    if (!this->IsComposite && this->ByDistance)
      this->ByDistance->AddEmptyResults(this->Outputs[i], this->Kept.Pool);
    if (this->IsComposite || this->Updates.empty())
      continue;
    auto *empty = vtkDataSet::SafeDownCast(this->Outputs[i]);
    RemoveUnpassed(this->Order.Spec, empty);
    this->Updates.front().AddEmptyResults(empty, this->Kept.Pool);
  }
}

bool Updater::IsInStreamedPiece(size_t leaf) const {
  const Window &asked = this->Order.Asked;
  return leaf * asked.Pieces / this->Outputs.size() == static_cast<size_t>(asked.Piece);
}

bool Updater::IsAskedWhole() const {
  return std::all_of(this->Windows.begin(), this->Windows.end(),
                     [](const Window &window) { return !window.SubExtent && window.Pieces == 1; });
}

std::set<std::string> Updater::WarningsOfAll(const std::vector<Summary> &summaries) const {
  Surveys surveys;
  for (const Summary &summary : summaries)
    for (const Survey &survey : summary.Surveys)
      surveys.Add(survey);
  std::set<std::string> warnings =
      WarningsOf(surveys.All(), this->Order.Spec.Options, this->IsAskedWhole());
  for (const Summary &summary : summaries)
    warnings.insert(summary.Warnings.begin(), summary.Warnings.end());
  return warnings;
}

void Updater::Publish(vtkDataObject *output, const std::vector<Summary> &summaries) const {
  if (auto *composite = vtkCompositeDataSet::SafeDownCast(output)) {
    auto *input = vtkCompositeDataSet::SafeDownCast(this->Input);
    composite->CopyStructure(input);
    composite->GetFieldData()->ShallowCopy(input->GetFieldData());
    const auto iterator = vtk::TakeSmartPointer(input->NewIterator());
    size_t leaf = 0;
    for (iterator->InitTraversal(); !iterator->IsDoneWithTraversal();
         iterator->GoToNextItem(), leaf++)
      if (this->IsInStreamedPiece(leaf))
        composite->SetDataSet(iterator, this->Outputs.at(leaf));
  } else if (!this->Sums &&
             (IsStructured(output) || this->IsInStreamedPiece(0))) { // a mesh is its first piece
    output->ShallowCopy(this->Outputs.at(0));
  }
  const vtkNew<vtkStringArray> report;
  report->SetName("ConvolutionReport");
  for (const Summary &summary : summaries)
    report->InsertNextValue(summary.Line);
  output->GetFieldData()->AddArray(report);
  for (const Series &series : summaries.front().Numbers) {
    const vtkNew<vtkDoubleArray> array;
    array->SetName(series.Name.c_str());
    for (const double value : series.Values)
      array->InsertNextValue(value);
    output->GetFieldData()->AddArray(array);
  }
}

Outcome Updater::Run(vtkDataObject *output) {
  if (this->Group.Count() > 1) {
    this->Kept.Share = this->Order.Device;
    this->Kept.Share.struct_size = sizeof this->Kept.Share;
    Call(paraconv_place_ranks, this->Group.Transport(), &this->Kept.Share);
    this->Spread();
  }
  Inventory inventory;
  this->Group.Together([&] { inventory = this->TakeInventory(); });
  std::vector<Inventory> inventories = this->Group.Gather(std::move(inventory));
  this->Group.Together([&] {
    this->Merge(std::move(inventories));
    this->CheckBlocks();
    this->Lattices = FindLattices(this->Blocks, !this->IsComposite);
  });
  this->PlanMeshes();
  if (this->Order.Spec.Sweeps())
    this->PlanSweep();
  this->Group.Together([&] { this->PlanLattices(); });

  this->Log.Exchange(this->Group, this->Here.Halos.get());

  this->Execute();
  Summary summary;
  this->Group.Together([&] {
    if (!this->Sums)
      this->PassOtherLeaves();
    summary = {this->Log.Line(this->Here.Rank),
               {this->Log.Warnings().begin(), this->Log.Warnings().end()},
               this->Log.Surveys(),
               this->Log.Numbers()};
  });
  const std::vector<Summary> summaries = this->Group.Gather(std::move(summary));

  Outcome outcome;
  this->Group.Together([&] {
    outcome.Warnings = this->WarningsOfAll(summaries);
    this->Publish(output, summaries);
  });
  if (!this->IsComposite && this->Lattices.size() == 1 && this->AgreeOnWholeExtent &&
      Contains(this->Order.WholeExtent, this->Lattices[0].Grid.Domain))
    outcome.OutputDomain = this->Updates.front().OutputDomain();
  outcome.Sums = std::move(this->Sums);
  if (outcome.Sums && (this->Group.Rank() > 0 || this->Order.Asked.Piece > 0))
    outcome.Sums->Widths.clear();
  return outcome;
}

} // namespace

Outcome Update(const Ranks &ranks, Request request, Resources &resources, vtkDataObject *input,
               vtkDataObject *output) {
  return Updater(ranks, std::move(request), resources, input).Run(output);
}

} // namespace paraconv
