// Deals a grid that one rank holds whole out to all ranks.
#ifndef PARACONV_FILTERS_SPREAD_H
#define PARACONV_FILTERS_SPREAD_H

#include "blocks/OutputPool.h"
#include "blocks/Ranks.h"
#include "pipeline/Report.h"

#include <vtkDataObject.h>

#include <tuple>

namespace paraconv {

class Engine;

class Spreader {
public:
  // Collective. This rank's piece, or the input if that is not one rank's grid. `engine` is called
  // only when there is something to send: the pieces are kept while the input stays the same.
  vtkDataObject *PieceOf(vtkDataObject *input, const Ranks &ranks,
                         const std::function<Engine &()> &engine, OutputPool &pool, Report &report);
  void Forget() { this->Piece = nullptr; }

private:
  vtkSmartPointer<vtkDataObject> Piece;
  std::tuple<int, int, int, vtkMTimeType>
      Source; // this rank, all, the holder, and its input's time
};

} // namespace paraconv

#endif
