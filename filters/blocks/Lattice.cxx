#include "blocks/Lattice.h"

#include <cmath>
#include <list>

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
  for (size_t i = 0; i < members.size(); i++)
    for (size_t j = 0; j < i; j++)
      if (Clash(members[i], members[j], lattice.Grid.Domain))
        return false;
  return true;
}

// Takes the first of `rest` out of it, with all that it reaches from neighbour to neighbour.
std::vector<Member> TakeConnected(std::list<const Block *> &rest, bool withinFamily) {
  std::vector<Member> members{{rest.front(), {}}};
  rest.pop_front();
  for (size_t next = 0; next < members.size(); next++) {
    const Member from = members[next];
    rest.remove_if([&](const Block *block) {
      if (withinFamily && block->Family != from.Source->Family)
        return false;
      std::optional<Offset> shift = NeighbourShift(*from.Source, *block);
      if (!shift)
        return false;
      for (int axis = 0; axis < 3; axis++)
        (*shift)[axis] += from.Shift[axis];
      members.push_back({block, *shift});
      return true;
    });
  }
  return members;
}

// Adds the connected sets that tile a lattice, and returns the blocks of the others.
Blocks AddTilings(const Blocks &blocks, bool withinFamily, std::vector<Lattice> &lattices) {
  Blocks left;
  std::list<const Block *> rest(blocks.begin(), blocks.end());
  while (!rest.empty()) {
    const std::vector<Member> members = TakeConnected(rest, withinFamily);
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
