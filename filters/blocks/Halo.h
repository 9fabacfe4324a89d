// Brings to this rank the samples of a lattice that it needs and does not own.
#ifndef PARACONV_FILTERS_HALO_H
#define PARACONV_FILTERS_HALO_H

#include "blocks/ArrayViews.h"
#include "blocks/BoxIndex.h"
#include "blocks/Layout.h"
#include "blocks/Ranks.h"

#include <paraconv_exchange.h>

namespace paraconv {

// This rank's side of an update.
struct Local {
  int Rank = 0;
  std::vector<Leaf> Leaves;
  // When each leaf last changed. In situ, values change in place and often only the grid or its
  // producer is marked modified.
  std::vector<vtkMTimeType> Times;
  HaloBuffers Halos; // all go in one exchange

  bool Has(const Member &member) const { return member.Source->Rank == this->Rank; }
  vtkDataObject *GridOf(const Member &member) const {
    return this->Leaves[member.Source->LeafIndex].Data;
  }
};

// Those to and from `rank`.
std::vector<paraconv_transfer> PlanTransfers(const std::vector<paraconv_piece> &pieces,
                                             const std::vector<paraconv_need> &needs, int rank);

// Samples that a member holds.
struct Part {
  size_t Member;
  Box Samples;
};

// Gives each sample that is held to one member, and to an owner if it has one. By member.
std::vector<Part> Partition(const Layout &layout, paraconv_centering centering);

// The transfers that give each member the boxes it needs, for points or for cells.
struct Halo {
  Halo(const Layout &layout, paraconv_centering centering, int rank,
       const std::function<std::vector<Box>(size_t member)> &needsOf);

  const Layout &Shape;
  paraconv_centering Centering;
  std::vector<paraconv_piece> Pieces; // one for each member
  std::vector<paraconv_transfer> Transfers;
  size_t FirstLocal = 0, LocalCount = 0; // members
  BoxIndex Held;                         // of those
  BoxIndex Incoming;                     // of the transfers
  bool NeedsGhosts;                      // some samples have no owner
  bool HasGaps;                          // some are in no block at all
};

// One array over a halo: the local blocks' values in place, and buffers for the other ranks'.
class Field {
public:
  // A block for which this gives nullptr holds zeros.
  using ArrayOf = std::function<vtkSmartPointer<vtkDataArray>(vtkDataObject *grid, const Block &)>;

  // Packs what this rank sends, and adds the transfers to `local`.
  Field(const Halo &halo, Local &local, const ArrayOf &arrayOf, paraconv_type type, int components);

  // The views that meet `boxes`, in order of trust, with `member`'s own first. The received ones
  // hold their values after the exchange.
  Views Over(size_t member, const std::vector<Box> &boxes) const;

  // Of a local member.
  Views Within(const Part &part) const;

  // Of the views that the engine may keep on the device.
  std::vector<uint64_t> Versions() const;

private:
  void AddBlock(const paraconv_piece &piece, vtkDataArray *array, vtkMTimeType time);
  void AddTransfer(const paraconv_transfer &transfer, Local &local);

  const Halo &Routes;
  paraconv_type Type;
  int Components;
  std::vector<vtkSmartPointer<vtkDataArray>> Arrays;
  std::vector<Views> Held, Owned; // for each local member
  Views Received;                 // for each transfer
};

Field::ArrayOf ArrayNamed(paraconv_centering centering, const std::string &name);
Field::ArrayOf GhostArray(paraconv_centering centering);
// The same, in which a cell at a hidden point is hidden too, as it is to VTK.
Field::ArrayOf BlankArray(paraconv_centering centering);

} // namespace paraconv

#endif
