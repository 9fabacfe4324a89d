#include "mesh/Meshes.h"

#include "mesh/Overlap.h"
#include "mesh/Signature.h"

#include <numeric>

namespace paraconv {

// Of this rank's blocks, one after the other.
struct Meshes::Samples {
  std::vector<Point> Positions;
  std::vector<double> Sizes, Levels;
  std::vector<uint8_t> Hidden;

  paraconv_mesh_options Options(bool onGlobe, bool areCells) const {
    paraconv_mesh_options options{};
    options.struct_size = sizeof options;
    options.count = static_cast<int64_t>(this->Sizes.size());
    options.positions = this->Positions.empty() ? nullptr : this->Positions.front().data();
    options.sizes = this->Sizes.data();
    options.levels = this->Levels.empty() ? nullptr : this->Levels.data();
    options.repeats_are_copies = areCells;
    options.on_globe = onGlobe;
    return options;
  }

  // Hidden samples may lie anywhere or nowhere. At a visible one's place they change no bounds.
  void PlaceHidden() {
    const size_t shown =
        std::find(this->Hidden.begin(), this->Hidden.end(), 0) - this->Hidden.begin();
    for (size_t i = 0; i < this->Hidden.size(); i++) {
      if (!this->Hidden[i])
        continue;
      this->Positions[i] = shown < this->Hidden.size() ? this->Positions[shown] : this->Anywhere;
      if (!this->Levels.empty())
        this->Levels[i] = this->Levels[shown % this->Levels.size()];
    }
  }
  Point Anywhere{};
};

Meshes::Meshes(const Ranks &ranks, std::vector<Lattice> parts, const std::vector<Block> *amr,
               const Local &local, Planet planet, MeshStore &store, int threads)
    : Group(ranks), All(std::move(parts)), Amr(amr), Here(local), Earth(std::move(planet)),
      Kept(store), Threads(threads) {
  this->Group.Together([&] { this->Sign(); });
  const std::vector<uint64_t> all = this->Group.Gather(this->Kept.Own);
  const uint64_t signature = HashOf(all.data(), all.size() * sizeof all[0]);
  if (!this->Group.All(signature == this->Kept.Signature)) {
    this->Kept.Signature = 0;
    this->Kept.Meshes.clear();
    this->FindGroups();
    this->Kept.Signature = signature;
  }
  for (auto &entry : this->Kept.Meshes)
    entry.second.InUse = false;
}

template <class Visit>
void Meshes::ForOwn(const Parts &parts, Visit visit) {
  for (const size_t part : parts)
    for (const Member &member : this->All[part].Members)
      if (this->Here.Has(member)) {
        Form &form = this->Forms[member.Source];
        if (!form.Points)
          form.Points.emplace(*member.Source, this->Here.GridOf(member), this->Amr, this->Threads);
        visit(part, member, form);
      }
}

void Meshes::Sign() {
  std::vector<std::pair<const void *, vtkMTimeType>> leaves;
  for (size_t i = 0; i < this->Here.Leaves.size(); i++)
    leaves.emplace_back(this->Here.Leaves[i].Data, this->Here.Times[i]);
  const auto keyOf = [](const Planet &planet) {
    return std::tie(planet.Radius, planet.Longitude, planet.Latitude);
  };
  if (leaves == this->Kept.Leaves && keyOf(this->Earth) == keyOf(this->Kept.Earth) &&
      this->Kept.Own)
    return;
  uint64_t hash = HashOf(&this->Earth.Radius, sizeof this->Earth.Radius, this->Amr != nullptr);
  for (const Lattice &part : this->All)
    for (const Member &member : part.Members)
      if (this->Here.Has(member)) {
        const uint64_t own =
            SignatureOf(*member.Source, this->Here.GridOf(member),
                        {this->Earth.Longitude, this->Earth.Latitude}, this->Threads);
        hash = HashOf(&own, sizeof own, hash);
      }
  this->Kept.Leaves = std::move(leaves), this->Kept.Earth = this->Earth, this->Kept.Own = hash;
}

void Meshes::FindGroups() {
  Parts all(this->All.size());
  std::iota(all.begin(), all.end(), 0);
  this->Kept.Groups = {all};
  if (this->Amr || all.size() == 1)
    return;
  std::vector<MeasuredBlock> blocks;
  this->Group.Together([&] {
    this->ForOwn(all, [&](size_t part, const Member &, Form &form) {
      form.Cells = MeasureCells(*form.Points);
      blocks.push_back({part, &*form.Points, &*form.Cells});
    });
  });
  const std::vector<int> groups = GroupsOfParts(this->Group, all.size(), blocks);
  this->Group.Together([&] {
    this->Kept.Groups.assign(1 + *std::max_element(groups.begin(), groups.end()), {});
    for (const size_t part : all)
      this->Kept.Groups[groups[part]].push_back(part);
  });
}

std::vector<const Block *> Meshes::BlocksOf(const Parts &parts,
                                            paraconv_centering centering) const {
  std::vector<const Block *> blocks;
  for (const size_t part : parts)
    for (const Member &member : this->All[part].Members)
      if (this->Here.Has(member) && member.Source->Counts[centering] > 0)
        blocks.push_back(member.Source);
  return blocks;
}

void Meshes::Measure(const Parts &parts) {
  this->Measured = true;
  Votes votes;
  this->Group.Together([&] {
    this->ForOwn(parts, [&](size_t, const Member &, Form &form) {
      if (this->Earth.Radius > 0)
        votes.Add(VotesOf(*form.Points));
      else if (!form.Cells)
        form.Cells = MeasureCells(*form.Points);
    });
  });
  if (this->Earth.Radius == 0)
    return;
  for (const Votes &each : this->Group.Gather(std::exchange(votes, {})))
    votes.Add(each);
  this->Group.Together([&] {
    this->ForOwn(parts, [&](size_t part, const Member &member, Form &form) {
      Geometry grid = this->All[part].Grid;
      grid.Domain = Moved(grid.Domain, {-member.Shift[0], -member.Shift[1], -member.Shift[2]});
      form.Cells = MeasureOnGlobe(*form.Points, grid, this->Earth, votes);
    });
  });
}

// Points take their sizes from those of `cells`.
Meshes::Samples Meshes::Collect(const Parts &parts, paraconv_centering centering, int dimension,
                                const Samples *cells) {
  Samples samples;
  size_t firstCell = 0;
  const auto append = [](auto &all, const auto &more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  this->ForOwn(parts, [&](size_t, const Member &member, Form &form) {
    const Shape &shape = form.Points.value();
    const Measures &found = form.Cells.value();
    const size_t first = samples.Sizes.size(), count = member.Source->Counts[centering];
    append(samples.Positions, !cells                   ? found.Centres
                              : this->Earth.Radius > 0 ? found.Vertices
                                                       : shape.Points);
    append(samples.Levels, found.Levels[centering]);
    samples.Sizes.resize(first + count), samples.Hidden.resize(first + count);
    for (size_t i = 0; i < count; i++) {
      samples.Hidden[first + i] = cells ? shape.HidesPoint(static_cast<int64_t>(i))
                                        : found.Dimensions[i] == Measures::Hidden;
      if (!cells && found.Dimensions[i] == dimension)
        samples.Sizes[first + i] = found.Sizes[i];
    }
    if (cells)
      SharePoints(shape, found, cells->Sizes.data() + firstCell, dimension == 0,
                  samples.Sizes.data() + first);
    firstCell += found.Sizes.size();
  });
  return samples;
}

namespace {

// What a rank knows of a mesh before it is made.
struct Outline {
  int Dimension = 0;
  Bounds Extent;
};

} // namespace

const Mesh &Meshes::MeshOf(const Parts &parts, paraconv_centering centering,
                           const CreateMesh &create) {
  if (const auto kept = this->Kept.Meshes.find({centering, parts});
      this->Group.All(kept != this->Kept.Meshes.end())) {
    kept->second.InUse = true;
    return kept->second;
  }
  this->Measure(parts);
  const bool onGlobe = this->Earth.Radius > 0, ofCells = centering == PARACONV_CELLS;
  Outline outline;
  this->ForOwn(parts, [&](size_t, const Member &, Form &form) {
    outline.Dimension = std::max(outline.Dimension, form.Cells.value().Dimension());
    outline.Extent.Add(form.Cells.value().Extent);
  });
  for (const Outline &each : this->Group.Gather(outline)) {
    outline.Dimension = std::max(outline.Dimension, each.Dimension);
    outline.Extent.Add(each.Extent);
  }
  const auto make = [&](Samples &samples, bool areCells) {
    const Point low = outline.Extent.Low, high = outline.Extent.High;
    samples.Anywhere = onGlobe || !(low[0] <= high[0]) ? Point{{std::max(this->Earth.Radius, 1.0)}}
                                                       : 0.5 * (low + high);
    samples.PlaceHidden();
    paraconv_mesh_options options = samples.Options(onGlobe, areCells);
    for (int axis = 0; axis < 3 && low[axis] <= high[axis]; axis++)
      options.bounds[2 * axis] = low[axis], options.bounds[2 * axis + 1] = high[axis];
    return decltype(Mesh::Handle)(create(options));
  };

  Samples samples;
  std::vector<uint8_t> distinct;
  this->Group.Together([&] {
    samples = this->Collect(parts, PARACONV_CELLS, outline.Dimension, nullptr);
    distinct.resize(samples.Sizes.size());
  });
  const auto isNone = [](double size) { return size == 0; };
  if (outline.Dimension > 0 &&
      this->Group.All(std::all_of(samples.Sizes.begin(), samples.Sizes.end(), isNone)))
    throw Failure(
        onGlobe
            ? "No cell covers an area of the globe, as in a vertical section. Set Units to World."
            : "No cell has a size: all are degenerate, or ghosts.");
  // A point must not have shares of a cell's copies: columns that repeat, or pieces that overlap.
  const auto hasPieces = [&](size_t part) {
    return this->All[part].Members.size() > 1 && this->All[part].Kind() != GridKind::Unstructured;
  };
  if (!ofCells && (onGlobe || std::any_of(parts.begin(), parts.end(), hasPieces))) {
    paraconv_mesh_distinct(make(samples, true).get(), distinct.data(), nullptr);
    for (size_t i = 0; i < distinct.size(); i++)
      samples.Sizes[i] *= distinct[i];
  }
  if (!ofCells)
    this->Group.Together(
        [&] { samples = this->Collect(parts, centering, outline.Dimension, &samples); });
  Mesh mesh{make(samples, ofCells), {}, outline.Extent};
  if (std::count(samples.Hidden.begin(), samples.Hidden.end(), 1))
    mesh.Hidden = std::move(samples.Hidden);
  Mesh *kept = nullptr;
  this->Group.Together([&] { kept = &(this->Kept.Meshes[{centering, parts}] = std::move(mesh)); });
  return *kept;
}

void Meshes::DropUnused() {
  for (auto entry = this->Kept.Meshes.begin(); entry != this->Kept.Meshes.end();)
    entry = entry->second.InUse ? std::next(entry) : this->Kept.Meshes.erase(entry);
}

} // namespace paraconv
