// One update, on one rank or on many, from the input data object to the finished output.
#ifndef PARACONV_FILTERS_UPDATE_H
#define PARACONV_FILTERS_UPDATE_H

#include "blocks/Layout.h"
#include "blocks/OutputPool.h"
#include "blocks/Ranks.h"
#include "mesh/Meshes.h"
#include "pipeline/Engine.h"
#include "pipeline/FilterSpec.h"
#include "pipeline/Spread.h"
#include "pipeline/Sweep.h"

namespace paraconv {

// What a filter keeps from one update to the next.
struct Resources {
  Engine Library;
  OutputPool Pool;
  BlockReader Reader;
  Spreader Pieces;
  MeshStore Geometry;
  // Of the last collective update: a rank that streams on its own keeps its share of the host.
  paraconv_context_options Share{};
};

struct Request {
  FilterSpec Spec;
  paraconv_context_options Device{}; // without the placement and the threads
  Window Asked;
  Box WholeExtent{};                    // as the pipeline states it for the input
  std::function<bool(double)> Progress; // false cancels
};

struct Outcome {
  std::set<std::string> Warnings; // of all ranks
  // Set if the input is one grid whose true domain is every rank's WholeExtent.
  std::optional<Box> OutputDomain;
  std::optional<Tallies> Sums; // of a sweep
};

// Collective. Throws on all ranks or on none, and writes to `output` only when all has gone well.
Outcome Update(const Ranks &ranks, Request request, Resources &resources, vtkDataObject *input,
               vtkDataObject *output);

} // namespace paraconv

#endif
