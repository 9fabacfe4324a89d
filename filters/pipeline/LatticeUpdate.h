// Filters this rank's blocks of one lattice: plans and halos first, the engine's jobs after the
// exchange.
#ifndef PARACONV_FILTERS_LATTICE_UPDATE_H
#define PARACONV_FILTERS_LATTICE_UPDATE_H

#include "blocks/Batches.h"
#include "pipeline/Operands.h"
#include "pipeline/OutputGrids.h"
#include "pipeline/Results.h"
#include "pipeline/Sweep.h"

namespace paraconv {

// Runs one job, whose progress callback it sets, on so many of the values. It is collective if
// the plan is global.
using RunJob = std::function<paraconv_report(const GridPlan &, paraconv_job, int64_t values)>;

class LatticeUpdate {
public:
  // Adds what it sends and receives to `local`.
  LatticeUpdate(const Lattice &lattice, const FilterSpec &spec, const std::vector<Window> &windows,
                Local &local, Report &report);

  const Box &OutputDomain() const { return this->Shape.OutputDomain(); }
  std::vector<uint64_t> Versions() const;
  // The values of all of this rank's results, to scale progress.
  int64_t Values() const;

  // Puts each local block's output at the index of its leaf.
  void Execute(const RunJob &run, OutputPool &pool, Copies &copies,
               std::vector<vtkSmartPointer<vtkDataObject>> &outputs) const;

  // Raises each task's entry to the greatest value of its gauge on this rank.
  void Gauge(const RunJob &run, Copies &copies, std::vector<double> &greatest) const;
  // Plans those tasks again, with what all ranks found.
  void Calibrate(const std::vector<double> &greatest);

  void Sweep(const RunJob &run, Copies &copies, Tallies &tallies) const;
  // The same two for a global kernel. They are collective.
  void ExecuteShares(const Ranks &ranks, const RunJob &run, OutputPool &pool, Copies &copies,
                     std::vector<vtkSmartPointer<vtkDataObject>> &outputs) const;
  void SweepShares(const Ranks &ranks, const RunJob &run, Tallies &tallies) const;

  // Gives an empty piece the results' arrays, which parallel writers look for on every rank.
  void AddEmptyResults(vtkDataSet *output, OutputPool &pool) const;

private:
  using Sources = std::array<Views, 3>; // input, weight and blanking flags
  struct Step {
    Operands Arrays;
    GridPlan Plan;
    std::vector<ResultKind> Results;
    paraconv_plan_options Options; // without what they point to
    size_t FirstResult = 0;        // among those of all steps
    size_t Width = 0;              // among those of a sweep
  };
  // Where a job's outputs go.
  struct Targets {
    std::vector<paraconv_output> Outputs;
    std::vector<vtkDataArray *> Arrays; // none, if those are buffers
    std::vector<Ranges> Found;
    std::vector<paraconv_range *> Places;

    void SetRanges() const;
  };
  using ResultsByMember = std::map<size_t, std::vector<Result>>;
  using FieldKey = std::tuple<paraconv_centering, std::string, paraconv_type>;

  void CheckGrid() const;
  Step PlanStep(const FilterSpec &sized, const Operands &operands);
  void PlanHalos();
  void PlanFields();
  Views ViewsOf(const ArrayInfo &array, paraconv_type type, size_t member,
                const std::vector<Box> &boxes) const;
  Box JobBox(size_t member, paraconv_centering centering) const;
  std::vector<Box> NeedsOf(size_t member, const Step &step) const;
  std::vector<Part> OwnParts(paraconv_centering centering) const;
  int64_t ValuesOf(const Step &step) const;
  std::array<std::vector<Batch>, 2> Batches() const;
  Sources SourcesOf(const Step &step, const Batch &batch, Copies &copies) const;
  Sources LentBy(const Step &step) const;
  static paraconv_job JobOver(const Box &box, const Sources &sources);
  // Gives the job the `results` of one member as its outputs, or without those, buffers.
  static Targets TargetsOf(const Step &step, const std::vector<Result> *results, Copies &copies,
                           paraconv_job &job);
  void Record(const Step &step, const paraconv_job &job, const paraconv_report &report) const;
  void DealOut(const Ranks &ranks, const Step &step, const std::vector<paraconv_output> &shares,
               Copies &copies, const ResultsByMember &results) const;
  ResultsByMember NewOutputs(OutputPool &pool, Copies &copies,
                             std::vector<vtkSmartPointer<vtkDataObject>> &outputs) const;
  void ExecuteStep(const Step &step, const Batch &batch, const RunJob &run, Copies &copies,
                   const ResultsByMember &results) const;
  std::vector<Result> AddResults(const Block &block, const Box &points, vtkDataObject *input,
                                 vtkDataSet *output, OutputPool &pool) const;

  const FilterSpec &Spec;
  Local &Here;
  Report &Log;
  Layout Shape;
  std::array<std::optional<Halo>, 2> Halos;
  std::array<std::vector<Part>, 2> Parts; // for a sweep or a global kernel
  std::map<FieldKey, Field> Fields;
  std::vector<Step> Steps;
  std::optional<OutputGrids> Grids;
};

} // namespace paraconv

#endif
