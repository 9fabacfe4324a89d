// Makes the output grid of each local block, with everything that is passed on from the input.
#ifndef PARACONV_FILTERS_OUTPUT_GRIDS_H
#define PARACONV_FILTERS_OUTPUT_GRIDS_H

#include "blocks/Halo.h"
#include "blocks/OutputPool.h"
#include "pipeline/Copies.h"
#include "pipeline/FilterSpec.h"
#include "pipeline/Report.h"

#include <vtkDataSet.h>

namespace paraconv {

class OutputGrids {
public:
  // Adds the messages for blocks that grow by ghost layers to `local`. `replaced` names, for points
  // and for cells, the arrays that results will take the place of.
  OutputGrids(const Layout &layout, const FilterSpec &spec, Local &local,
              std::array<std::set<std::string>, 2> replaced);

  // Where new arrays come from, and what fills them.
  struct Supply {
    OutputPool &Pool;
    Copies &Waiting;
  };

  // After the exchange. A block that keeps its extent shares its arrays with the input.
  vtkSmartPointer<vtkDataSet> NewGrid(size_t member, Supply supply, Report &report) const;

private:
  // What fills the layers that blocks gain, of points or of cells.
  struct Growth {
    std::optional<Halo> Routes;
    std::map<std::string, Field> Arrays;
    std::optional<Field> Points;
  };

  bool Passes(paraconv_centering centering, const std::string &name) const;
  void PlanGrowth(paraconv_centering centering);
  void SetStructure(size_t member, vtkDataSet &grid, Supply supply) const;
  void SetArrays(size_t member, paraconv_centering centering, vtkDataSet &grid, Supply supply,
                 Report &report) const;
  void SetGhosts(size_t member, paraconv_centering centering, vtkDataSet &grid,
                 Supply supply) const;
  // From `field` if the block grows, and otherwise from `array` alone, or zeros. With `finish` it
  // is filled at once, and then handed to that.
  using Finish = std::function<void(vtkDataArray *)>;
  vtkSmartPointer<vtkDataArray> Moved(size_t member, paraconv_centering centering,
                                      vtkDataArray *array, const Field *field, Supply supply,
                                      const Finish &finish = {}) const;

  const Layout &Shape;
  const FilterSpec &Spec;
  Local &Here;
  std::array<std::set<std::string>, 2> Replaced;
  std::array<Growth, 2> Growths;
};

void RemoveUnpassed(const FilterSpec &spec, vtkDataSet *grid);

} // namespace paraconv

#endif
