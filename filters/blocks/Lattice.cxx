#include "blocks/Lattice.h"

#include "blocks/BoxIndex.h"

#include <cmath>

namespace paraconv {
namespace {

// Files often hold origins, spacings and coordinates in float or in six digits. Two positions agree
// within this part of a step, and two spacings or directions within this relative error.
constexpr double PositionTolerance = 1e-2;
constexpr double SpacingTolerance = 1e-5;

using Blocks = std::vector<const Block *>;

bool SameAxes(const Block &a, const Block &b) {
  for (int axis = 0; axis < 3; axis++) {
    const bool flat = Size(a.Held, axis) == 1 && Size(b.Held, axis) == 1;
    if (!flat && !(std::abs(a.Spacing[axis] - b.Spacing[axis]) <=
                   SpacingTolerance * std::abs(a.Spacing[axis])))
      return false;
  }
  return std::equal(a.Direction.begin(), a.Direction.end(), b.Direction.begin(),
                    [](double x, double y) { return std::abs(x - y) <= SpacingTolerance; });
}

// Each of these shifts takes b's indices to a's.
std::optional<Offset> ImageShift(const Block &a, const Block &b) {
  if (!SameAxes(a, b))
    return std::nullopt;
  Offset shift{};
  for (int axis = 0; axis < 3; axis++) {
    // In a's steps: far from zero, a rounded spacing would move b by a large part of one.
    const double scale =
        a.Spacing[axis] * b.Spacing[axis] == 0 ? 1 : b.Spacing[axis] / a.Spacing[axis];
    const double steps = b.OriginIndex[axis] * scale - a.OriginIndex[axis];
    if (!(std::abs(steps - std::round(steps)) <= PositionTolerance && std::abs(steps) < INT32_MAX))
      return std::nullopt;
    shift[axis] = std::llround(steps);
  }
  return shift;
}

bool IsAt(const std::vector<double> &axis, size_t i, double position) {
  const double step = axis.size() == 1 ? SpacingTolerance * axis[0] : axis[i] - axis[i ? i - 1 : 1];
  return std::abs(axis[i] - position) <= PositionTolerance * std::abs(step);
}

// Where in `a` the axis `b` starts, if it does so at one of a's points and then follows them.
std::optional<int64_t> StartWithin(const std::vector<double> &a, const std::vector<double> &b) {
  size_t start = 0;
  while (start < a.size() && !IsAt(a, start, b[0]))
    start++;
  if (start == a.size())
    return std::nullopt;
  for (size_t i = 1; i < b.size() && start + i < a.size(); i++)
    if (!IsAt(a, start + i, b[i]))
      return std::nullopt;
  const bool turnsBack =
      a.size() > 1 && b.size() > 1 && (a.back() > a.front()) != (b.back() > b.front());
  return turnsBack ? std::nullopt : std::optional(static_cast<int64_t>(start));
}

std::optional<Offset> RectilinearShift(const Block &a, const Block &b) {
  Offset shift{};
  for (int axis = 0; axis < 3; axis++) {
    shift[axis] = a.Held.begin[axis] - b.Held.begin[axis];
    if (const auto ahead = StartWithin(a.Coordinates[axis], b.Coordinates[axis]))
      shift[axis] += *ahead;
    else if (const auto behind = StartWithin(b.Coordinates[axis], a.Coordinates[axis]))
      shift[axis] -= *behind;
    else
      return std::nullopt;
  }
  return shift;
}

// The shift of a block that continues another. Nothing but its extent places a curvilinear block,
// and extents mean something only within a family.
std::optional<Offset> NeighbourShift(const Block &a, const Block &b) {
  if (a.Kind != b.Kind || (a.Kind == GridKind::Curvilinear && a.Family != b.Family))
    return std::nullopt;
  const std::optional<Offset> shift = a.Kind == GridKind::Image         ? ImageShift(a, b)
                                      : a.Kind == GridKind::Rectilinear ? RectilinearShift(a, b)
                                                                        : Offset{};
  if (!shift)
    return std::nullopt;
  const Box moved = Moved(b.Held, *shift);
  const Box both = Hull(a.Held, moved);
  // A surface does not continue a volume, nor a slice the one beside it.
  const bool alike = !IsFlatIn(a.Held, both) && !IsFlatIn(moved, both);
  return alike && Meet(Grown(a.Held, 1), moved) ? shift : std::nullopt;
}

// Fails where the members leave a gap or disagree.
bool JoinCoordinates(Lattice &lattice, int axis) {
  const Box &domain = lattice.Grid.Domain;
  std::vector<double> &joined = lattice.Grid.Coordinates[axis];
  if (lattice.Members.size() == 1) {
    joined = lattice.Members[0].Source->Coordinates[axis];
    return true;
  }
  joined.assign(Size(domain, axis), NAN);
  for (const Member &member : lattice.Members) {
    const std::vector<double> &own = member.Source->Coordinates[axis];
    double *target = &joined[member.Held().begin[axis] - domain.begin[axis]];
    for (size_t i = 0; i < own.size(); i++) {
      if (std::isnan(target[i]))
        target[i] = own[i];
      else if (!IsAt(own, i, target[i]))
        return false;
    }
  }
  return std::none_of(joined.begin(), joined.end(), [](double x) { return std::isnan(x); });
}

std::optional<Lattice> Assemble(std::vector<Member> members) {
  std::sort(members.begin(), members.end(),
            [](const Member &a, const Member &b) { return a.Source < b.Source; });
  Lattice lattice{std::move(members), {}};
  const Member &first = lattice.Members[0];
  for (int axis = 0; axis < 3; axis++)
    lattice.Grid.OriginIndex[axis] =
        first.Source->OriginIndex[axis] - static_cast<double>(first.Shift[axis]);
  lattice.Grid.Spacing = lattice.Members[0].Source->Spacing;
  lattice.Grid.Direction = lattice.Members[0].Source->Direction;
  for (const Member &member : lattice.Members)
    lattice.Grid.Domain = Hull(lattice.Grid.Domain, member.Held());
  for (int axis = 0; axis < 3 && lattice.Kind() == GridKind::Rectilinear; axis++)
    if (!JoinCoordinates(lattice, axis))
      return std::nullopt;
  return lattice;
}

// Takes linear time, which matters with a piece on each of thousands of ranks.
std::optional<Lattice> AssemblePieces(const Blocks &blocks) {
  const Block &first = *blocks.front();
  std::vector<Member> members;
  for (const Block *block : blocks) {
    const auto shift = first.Kind == GridKind::Image ? ImageShift(first, *block) : Offset{};
    if (block->Kind != first.Kind || !shift)
      return std::nullopt;
    members.push_back({block, *shift});
  }
  return Assemble(std::move(members));
}

// Two blocks that own the same cell are different fields, unless they are copies on two ranks.
bool Clash(const Member &a, const Member &b, const Box &domain) {
  const Box shared = Intersection(a.Owned(), b.Owned());
  if (IsEmpty(shared) || IsFlatIn(shared, domain))
    return false;
  const bool copies = a.Source->Family == b.Source->Family && a.Source->Rank != b.Source->Rank &&
                      (!a.Source->IsPartition || Same(a.Held(), b.Held()));
  return !copies;
}

bool Tiles(const Lattice &lattice) {
  const std::vector<Member> &members = lattice.Members;
  const BoxIndex index(members.size(), [&](size_t i) { return members[i].Owned(); });
  return std::none_of(members.begin(), members.end(), [&](const Member &member) {
    return index.Any(member.Owned(), [&](size_t i) {
      return &members[i] != &member && Clash(member, members[i], lattice.Grid.Domain);
    });
  });
}

// Where a block lies along an axis, so widely that its neighbours' spans overlap this one.
std::array<double, 2> SpanOf(const Block &block, int axis) {
  const auto end = [&](int64_t index) {
    return block.OriginIndex[axis] + static_cast<double>(index);
  };
  double low = end(block.Held.begin[axis]), high = end(block.Held.end[axis] - 1);
  double margin = 0.5 + PositionTolerance + 2 * SpacingTolerance * (std::abs(low) + std::abs(high));
  double step = block.Spacing[axis] == 0 ? 1 : block.Spacing[axis];
  if (const std::vector<double> &at = block.Coordinates[axis]; !at.empty()) {
    std::tie(low, high) = std::minmax(at.front(), at.back());
    margin = PositionTolerance * (high - low + SpacingTolerance * std::abs(low));
    step = 1;
  }
  low = (low - margin) * step, high = (high + margin) * step;
  if (std::isnan(low) || std::isnan(high))
    return {-INFINITY, INFINITY};
  return {std::min(low, high), std::max(low, high)};
}

// Boxes that meet where blocks may be neighbours: their spans, with each end replaced by its place
// among all. Families that must stay apart are moved apart.
std::vector<Box> SurroundingsOf(const Blocks &blocks, bool withinFamily) {
  std::vector<Box> boxes(blocks.size());
  for (int axis = 0; axis < 3; axis++) {
    std::vector<double> ends;
    for (const Block *block : blocks)
      for (const double end : SpanOf(*block, axis))
        ends.push_back(end);
    std::sort(ends.begin(), ends.end());
    ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
    for (size_t i = 0; i < blocks.size(); i++) {
      const auto [low, high] = SpanOf(*blocks[i], axis);
      boxes[i].begin[axis] = std::lower_bound(ends.begin(), ends.end(), low) - ends.begin();
      boxes[i].end[axis] = std::upper_bound(ends.begin(), ends.end(), high) - ends.begin();
    }
  }
  std::map<std::string, size_t> families;
  for (size_t i = 0; i < blocks.size(); i++)
    if (withinFamily || blocks[i]->Kind == GridKind::Curvilinear) {
      const size_t family = families.try_emplace(blocks[i]->Family, i + 1).first->second;
      boxes[i] = Moved(boxes[i], {static_cast<int64_t>(2 * blocks.size() * family), 0, 0});
    }
  return boxes;
}

// The sets of blocks that reach each other from neighbour to neighbour.
std::vector<std::vector<Member>> ConnectedSets(const Blocks &blocks, bool withinFamily) {
  const std::vector<Box> boxes = SurroundingsOf(blocks, withinFamily);
  const BoxIndex index(boxes.size(), [&](size_t i) { return boxes[i]; });
  std::vector<std::vector<Member>> sets;
  std::vector<bool> taken(blocks.size());
  std::vector<size_t> order; // in which they were taken
  const auto take = [&](size_t i, const Offset &shift) {
    taken[i] = true;
    order.push_back(i);
    sets.back().push_back({blocks[i], shift});
  };
  for (size_t first = 0; first < blocks.size(); first++) {
    if (taken[first])
      continue;
    const size_t start = order.size();
    sets.emplace_back();
    take(first, {});
    for (size_t next = start; next < order.size() && order.size() < blocks.size(); next++) {
      const Member from = sets.back()[next - start];
      index.Any(boxes[order[next]], [&](size_t i) {
        if (const auto by = taken[i] ? std::nullopt : NeighbourShift(*from.Source, *blocks[i]))
          take(i, {from.Shift[0] + (*by)[0], from.Shift[1] + (*by)[1], from.Shift[2] + (*by)[2]});
        return false;
      });
    }
  }
  return sets;
}

// Adds the connected sets that tile a lattice, and returns the blocks of the others.
Blocks AddTilings(const Blocks &blocks, bool withinFamily, std::vector<Lattice> &lattices) {
  Blocks left;
  for (const std::vector<Member> &members : ConnectedSets(blocks, withinFamily)) {
    std::optional<Lattice> lattice = Assemble(members);
    if (lattice && Tiles(*lattice))
      lattices.push_back(std::move(*lattice));
    else
      for (const Member &member : members)
        left.push_back(member.Source);
  }
  return left;
}

} // namespace

std::vector<Lattice> FindLattices(const std::vector<Block> &blocks, bool piecesOfOneGrid) {
  Blocks left;
  for (const Block &block : blocks)
    if (block.Kind != GridKind::Unstructured)
      left.push_back(&block);
  if (piecesOfOneGrid && !left.empty())
    if (std::optional<Lattice> lattice = AssemblePieces(left))
      return {std::move(*lattice)};

  std::vector<Lattice> lattices;
  left = AddTilings(left, false, lattices);
  left = AddTilings(left, true, lattices);
  for (const Block *block : left)
    if (std::optional<Lattice> alone = Assemble({{block, {}}}))
      lattices.push_back(std::move(*alone));
  return lattices;
}

} // namespace paraconv
