// Filters this rank's blocks of one lattice: plans and halos first, the engine's jobs after the
// exchange.
#ifndef PARACONV_FILTERS_LATTICE_UPDATE_H
#define PARACONV_FILTERS_LATTICE_UPDATE_H

#include "blocks/Batches.h"
#include "pipeline/Operands.h"
#include "pipeline/OutputGrids.h"
#include "pipeline/Results.h"

namespace paraconv {

// Runs one job, whose progress callback it sets, on so many of the values.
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

  // Gives an empty piece the results' arrays, which parallel writers look for on every rank.
  void AddEmptyResults(vtkDataSet *output, OutputPool &pool) const;

private:
  struct Step {
    Operands Arrays;
    GridPlan Plan;
    std::vector<ResultKind> Results;
    paraconv_plan_options Options; // without what they point to
    size_t FirstResult = 0;        // among those of all steps
  };
  using ResultsByMember = std::map<size_t, std::vector<Result>>;
  using FieldKey = std::tuple<paraconv_centering, std::string, paraconv_type>;

  void CheckGrid() const;
  Step PlanStep(const Operands &operands);
  void PlanHalos();
  void PlanFields();
  Views ViewsOf(const ArrayInfo &array, paraconv_type type, size_t member,
                const std::vector<Box> &boxes) const;
  Box JobBox(size_t member, paraconv_centering centering) const;
  // Input, weight and blanking flags.
  std::array<Views, 3> SourcesOf(const Step &step, const Batch &batch, Copies &copies) const;
  void ExecuteStep(const Step &step, const Batch &batch, const RunJob &run, Copies &copies,
                   const ResultsByMember &results) const;
  std::vector<Result> AddResults(const Block &block, const Box &points, vtkDataObject *input,
                                 vtkDataSet *output, OutputPool &pool) const;

  const FilterSpec &Spec;
  Local &Here;
  Report &Log;
  Layout Shape;
  std::array<std::optional<Halo>, 2> Halos;
  std::map<FieldKey, Field> Fields;
  std::vector<Step> Steps;
  std::optional<OutputGrids> Grids;
};

} // namespace paraconv

#endif
