#include "blocks/Halo.h"

#include "blocks/Failure.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkUnsignedCharArray.h>

#include <numeric>

namespace paraconv {
namespace {

uint64_t Mixed(uint64_t hash, uint64_t value) {
  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  hash = (hash ^ value) * goldenRatio;
  return hash ^ (hash >> 32);
}

// Never 0, which means that nothing is kept.
uint64_t VersionOf(vtkDataArray *array, vtkMTimeType time, const Box &box) {
  uint64_t version = Mixed(Mixed(0, reinterpret_cast<uintptr_t>(array)), array->GetMTime());
  version = Mixed(version, time);
  for (int axis = 0; axis < 3; axis++)
    version = Mixed(Mixed(version, box.begin[axis]), box.end[axis]);
  return version | 1;
}

vtkSmartPointer<vtkDataArray> CellBlanks(vtkDataObject *grid, const Block &block) {
  vtkUnsignedCharArray *own = GhostsOf(grid, PARACONV_CELLS);
  vtkUnsignedCharArray *ghosts = GhostsOf(grid, PARACONV_POINTS);
  const Box points = PointsOf(grid), cells = SamplesOf(points, PARACONV_CELLS, points);
  const auto isHidden = [bits = HiddenBits(PARACONV_POINTS)](unsigned char flags) {
    return (flags & bits) != 0;
  };
  const unsigned char *flags = ghosts ? ghosts->GetPointer(0) : nullptr;
  if (!flags || !block.HasHidden[PARACONV_POINTS])
    return own;
  auto blanks = vtkSmartPointer<vtkUnsignedCharArray>::New();
  if (!blanks->SetNumberOfValues(Volume(cells)))
    throw std::bad_alloc();
  ForEachRow(cells, [&](int64_t y, int64_t z) {
    const int64_t first = IndexIn(cells, cells.begin[0], y, z), length = Size(cells, 0);
    unsigned char *row = blanks->GetPointer(first);
    own ? std::copy_n(own->GetPointer(first), length, row) : std::fill_n(row, length, 0);
    const Box corners =
        Intersection(points, {{points.begin[0], y, z}, {points.end[0], y + 2, z + 2}});
    ForEachRow(corners, [&](int64_t j, int64_t k) {
      const unsigned char *ends = flags + IndexIn(points, points.begin[0], j, k);
      for (int64_t x = 0; x < length; x++)
        row[x] |= isHidden(ends[x] | ends[x + Size(points, 0) - length])
                      ? vtkDataSetAttributes::HIDDENCELL
                      : 0;
    });
  });
  return blanks;
}

std::vector<paraconv_piece> PiecesOf(const Layout &layout, paraconv_centering centering) {
  std::vector<paraconv_piece> pieces;
  for (const Member &member : layout.Members())
    pieces.push_back({member.Source->Rank, layout.Offered(member.Owned(), centering),
                      layout.Offered(member.Held(), centering)});
  return pieces;
}

} // namespace

std::vector<paraconv_transfer> PlanTransfers(const std::vector<paraconv_piece> &pieces,
                                             const std::vector<paraconv_need> &needs, int rank) {
  paraconv_transfer *transfers = nullptr;
  int64_t count = 0;
  Call(paraconv_exchange_plan, pieces.data(), static_cast<int64_t>(pieces.size()), needs.data(),
       static_cast<int64_t>(needs.size()), rank, &transfers, &count);
  const std::unique_ptr<paraconv_transfer, Destroyer<paraconv_exchange_free>> owner(transfers);
  return {transfers, transfers + count};
}

// They are what a further rank would be sent, if it needed everything. The pieces in the order of
// their corners then lose whole faces to those before them, and stay boxes.
std::vector<Part> Partition(const Layout &layout, paraconv_centering centering) {
  const std::vector<paraconv_piece> given = PiecesOf(layout, centering);
  std::vector<size_t> order(given.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    const auto &first = given[a].owned.begin, &second = given[b].owned.begin;
    return std::tie(first[2], first[1], first[0]) < std::tie(second[2], second[1], second[0]);
  });
  std::vector<paraconv_piece> pieces;
  std::vector<paraconv_need> needs;
  for (const size_t member : order) {
    pieces.push_back(given[member]);
    needs.push_back({INT32_MAX, given[member].held});
  }
  std::map<size_t, std::vector<Box>> boxes;
  for (const paraconv_transfer &transfer : PlanTransfers(pieces, needs, INT32_MAX))
    boxes[order[transfer.piece]].push_back(transfer.box);
  std::vector<Part> parts;
  for (const auto &[member, list] : boxes) {
    const Box hull = std::accumulate(list.begin(), list.end(), Box{}, Hull);
    for (const Box &box : Cover(list, hull) ? std::vector{hull} : list)
      parts.push_back({member, box});
  }
  return parts;
}

Halo::Halo(const Layout &layout, paraconv_centering centering, int rank,
           const std::function<std::vector<Box>(size_t)> &needsOf)
    : Shape(layout), Centering(centering), Pieces(PiecesOf(layout, centering)),
      NeedsGhosts(!layout.Covers(&Member::Owned, centering)),
      HasGaps(this->NeedsGhosts && !layout.Covers(&Member::Held, centering)) {
  for (const paraconv_piece &piece : this->Pieces) {
    this->FirstLocal += piece.rank < rank;
    this->LocalCount += piece.rank == rank;
  }
  this->Held = {this->LocalCount,
                [&](size_t i) { return this->Pieces[this->FirstLocal + i].held; }};
  if (this->Pieces.front().rank == this->Pieces.back().rank)
    return;

  std::vector<paraconv_need> needs;
  for (size_t member = 0; member < this->Pieces.size(); member++)
    for (const Box &box : needsOf(member))
      needs.push_back({this->Pieces[member].rank, box});
  this->Transfers = PlanTransfers(this->Pieces, needs, rank);
  this->Incoming = {this->Transfers.size(), [&](size_t i) {
                      return this->Transfers[i].to_rank == rank ? this->Transfers[i].box : Box{};
                    }};
}

Field::Field(const Halo &halo, Local &local, const ArrayOf &arrayOf, paraconv_type type,
             int components)
    : Routes(halo), Type(type), Components(components) {
  for (size_t i = halo.FirstLocal; i < halo.FirstLocal + halo.LocalCount; i++) {
    const Member &member = halo.Shape.Members()[i];
    this->AddBlock(halo.Pieces[i], arrayOf(local.GridOf(member), *member.Source),
                   local.Times[member.Source->LeafIndex]);
  }
  for (const paraconv_transfer &transfer : halo.Transfers)
    this->AddTransfer(transfer, local);
}

void Field::AddBlock(const paraconv_piece &piece, vtkDataArray *array, vtkMTimeType time) {
  Views &held = this->Held.emplace_back();
  Views &owned = this->Owned.emplace_back();
  if (IsEmpty(piece.held))
    return;
  if (array) {
    const ArrayViews views(array, this->Type, piece.held);
    this->Arrays.push_back(views.Array);
    held = views.List;
  } else {
    held = {ZeroView(this->Type, piece.held, this->Components)};
  }
  if (IsEmpty(piece.owned))
    return;
  for (const paraconv_view &view : held) {
    owned.push_back(pc_view_crop(&view, &piece.owned));
    owned.back().version = array ? VersionOf(array, time, piece.owned) : 0;
  }
}

void Field::AddTransfer(const paraconv_transfer &transfer, Local &local) {
  const bool incoming = transfer.to_rank == local.Rank;
  const paraconv_field source =
      incoming ? paraconv_field{}
               : FieldOf(this->Held.at(transfer.piece - this->Routes.FirstLocal));
  Call(paraconv_halos_add, local.Halos.get(), &transfer, &source, this->Type, this->Components,
       &this->Received.emplace_back());
}

Views Field::Over(size_t member, const std::vector<Box> &boxes) const {
  Views views;
  const auto add = [&](const Views &candidates) {
    for (const paraconv_view &view : candidates)
      if (std::any_of(boxes.begin(), boxes.end(),
                      [&](const Box &box) { return Meet(box, view.box); }))
        views.push_back(view);
  };
  const size_t own = member - this->Routes.FirstLocal;
  const std::vector<size_t> near = this->Routes.Held.Meeting(boxes);
  add(this->Owned.at(own));
  for (const size_t other : near)
    if (other != own)
      add(this->Owned[other]);
  for (const size_t transfer : this->Routes.Incoming.Meeting(boxes))
    views.push_back(this->Received[transfer]);
  if (this->Routes.NeedsGhosts)
    for (const size_t other : near)
      add(this->Held[other]);
  return views;
}

Views Field::Within(const Part &part) const {
  const bool owned = Contains(this->Routes.Pieces[part.Member].owned, part.Samples);
  Views views = (owned ? this->Owned : this->Held).at(part.Member - this->Routes.FirstLocal);
  for (paraconv_view &view : views)
    view = pc_view_crop(&view, &part.Samples);
  return views;
}

std::vector<uint64_t> Field::Versions() const {
  std::vector<uint64_t> versions;
  for (const Views &owned : this->Owned)
    if (!owned.empty())
      versions.push_back(owned.front().version);
  return versions;
}

Field::ArrayOf ArrayNamed(paraconv_centering centering, const std::string &name) {
  return [=](vtkDataObject *grid, const Block &block) {
    const ArrayInfo *array = block.Find(centering, name);
    return array ? AttributesOf(grid, centering)->GetArray(array->Index) : nullptr;
  };
}

Field::ArrayOf GhostArray(paraconv_centering centering) {
  return [=](vtkDataObject *grid, const Block &) { return GhostsOf(grid, centering); };
}

Field::ArrayOf BlankArray(paraconv_centering centering) {
  return centering == PARACONV_CELLS ? CellBlanks : GhostArray(centering);
}

} // namespace paraconv
