// Finds the parts of an input that fill the same space, and so are different fields.
//
// A part is a lattice, or the unstructured blocks of one family. It is probed at the centres of a
// few cells, which their positions alone choose. Two parts of one dimension overlap if a probe of
// either lies in a cell of the other.
#ifndef PARACONV_FILTERS_OVERLAP_H
#define PARACONV_FILTERS_OVERLAP_H

#include "blocks/Ranks.h"
#include "mesh/Measures.h"

namespace paraconv {

struct MeasuredBlock {
  size_t Part;
  const Shape *Form;
  const Measures *Cells;
};

// Collective. Gives each of the parts the lowest group in which it overlaps none before it.
std::vector<int> GroupsOfParts(const Ranks &ranks, size_t parts,
                               const std::vector<MeasuredBlock> &blocks);

} // namespace paraconv

#endif
