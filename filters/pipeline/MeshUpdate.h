// Filters by distance the blocks that are no single straight lattice, or that lie on the globe.
#ifndef PARACONV_FILTERS_MESH_UPDATE_H
#define PARACONV_FILTERS_MESH_UPDATE_H

#include "mesh/Meshes.h"
#include "pipeline/Copies.h"
#include "pipeline/Operands.h"
#include "pipeline/Report.h"
#include "pipeline/Results.h"
#include "pipeline/Sweep.h"

namespace paraconv {

// Whether the spec's kernel goes by distance over these lattices and the unstructured blocks.
bool NeedsMeshes(const FilterSpec &spec, const std::vector<Block> &blocks,
                 const std::vector<Lattice> &lattices);

// Why the spec cannot filter an unstructured block, and what to set.
std::string WhyNoMesh(const FilterSpec &spec, const std::vector<Block> &blocks);

// Its calls are collective, but for the last two.
class MeshUpdate {
public:
  // Takes from `lattices` those that it filters. `amr` says that the blocks are the levels of one.
  MeshUpdate(const Ranks &ranks, const FilterSpec &spec, const std::vector<Block> &blocks,
             std::vector<Lattice> &lattices, bool amr, const Local &local, MeshStore &store,
             int threads, Report &report);

  // Puts each local block's output at the index of its leaf.
  void Execute(Engine &engine, const std::function<bool(double)> &progress, OutputPool &pool,
               std::vector<vtkSmartPointer<vtkDataObject>> &outputs);
  void Sweep(Engine &engine, const std::function<bool(double)> &progress, Tallies &tallies);
  Scales Measure(Engine &engine);

  size_t GroupCount() const { return this->Groups.size(); }
  // Gives an empty piece the results' arrays, which parallel writers look for on every rank.
  void AddEmptyResults(vtkDataObject *output, OutputPool &pool) const;

private:
  // A task on the parts of one group that have its arrays.
  struct Step {
    Operands Arrays;
    Parts Where;
    std::vector<ResultKind> Results;
  };
  struct Job;

  void AddSteps(const Parts &group);
  const Mesh &MeshOf(const Step &step, Engine &engine);
  void Plan(const FilterSpec &sized, Step &step, const Mesh &mesh, Job &job) const;
  void AddSources(const Step &step, const Mesh &mesh, Job &job) const;
  void Run(const Step &step, const Mesh &mesh, Job &job, Engine &engine,
           std::function<bool(double)> progress);
  void Finish();
  void ExecuteStep(Step &step, Engine &engine, const std::function<bool(double)> &progress,
                   OutputPool &pool, std::vector<vtkSmartPointer<vtkDataObject>> &outputs);

  const Ranks &Group;
  const FilterSpec &Spec;
  const Local &Here;
  Report &Log;
  std::optional<Meshes> Geometry;
  std::vector<Parts> Groups;
  std::vector<Step> Steps;
  std::map<const Block *, std::vector<Result>> Made;
};

} // namespace paraconv

#endif
