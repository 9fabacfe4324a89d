#include "mesh/Meshes.h"

#include "mesh/Levels.h"
#include "mesh/Overlap.h"
#include "mesh/Signature.h"

#include <numeric>

namespace paraconv {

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
  this->Measure(all);
  std::vector<MeasuredBlock> blocks;
  this->Group.Together([&] {
    this->ForOwn(all, [&](size_t part, const Member &, Form &form) {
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
  if (std::exchange(this->Measured, parts) == parts)
    return;
  int64_t lead = 0;
  this->Group.Together([&] {
    this->ForOwn(parts, [&](size_t, const Member &, Form &form) {
      if (this->Earth.Radius > 0)
        lead += LeadOfShells(*form.Points);
      else if (!form.Cells)
        form.Cells = MeasureCells(*form.Points);
    });
  });
  if (this->Earth.Radius == 0)
    return;
  const std::vector<int64_t> leads = this->Group.Gather(lead);
  this->OnShells = std::accumulate(leads.begin(), leads.end(), int64_t{0}) > 0;
  Strata strata;
  this->Group.Together([&] {
    this->ForOwn(parts, [&](size_t part, const Member &member, Form &form) {
      Geometry grid = this->All[part].Grid;
      grid.Domain = Moved(grid.Domain, {-member.Shift[0], -member.Shift[1], -member.Shift[2]});
      form.Cells = MeasureOnGlobe(*form.Points, grid, this->Earth, this->OnShells);
      strata.Add(StrataOf(*form.Points, *form.Cells));
    });
  });
  const std::vector<Strata> all = this->Group.Gather(strata);
  this->Group.Together([&] {
    for (const Strata &each : all)
      strata.Add(each);
    this->ForOwn(parts, [&](size_t, const Member &, Form &form) {
      NumberLevels(*form.Points, strata, *form.Cells);
    });
  });
}

// Points take their sizes from those of `cells`.
Samples Meshes::Collect(const Parts &parts, paraconv_centering centering, int dimension,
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
  Samples samples;
  this->Group.Together(
      [&] { samples = this->Collect(parts, PARACONV_CELLS, outline.Dimension, nullptr); });
  const auto isNone = [](double size) { return size == 0; };
  if (outline.Dimension > 0 &&
      this->Group.All(std::all_of(samples.Sizes.begin(), samples.Sizes.end(), isNone)))
    throw Failure(
        onGlobe
            ? "No cell covers an area of the globe, as in a vertical section. Set Units to World."
            : "No cell has a size: all are degenerate, or ghosts.");
  const Maker maker{this->Group, create, outline, this->Earth.Radius};
  // A point must not have shares of a cell's copies: columns that repeat, or pieces that overlap.
  const auto hasPieces = [&](size_t part) {
    return this->All[part].Members.size() > 1 && this->All[part].Kind() != GridKind::Unstructured;
  };
  if (!ofCells && outline.Dimension > 0 &&
      (onGlobe || std::any_of(parts.begin(), parts.end(), hasPieces)))
    maker.DropCopies(samples);
  double spacing = maker.MeanSpacing(samples);
  if (!ofCells)
    this->Group.Together(
        [&] { samples = this->Collect(parts, centering, outline.Dimension, &samples); });
  if (outline.Dimension == 0)
    spacing = maker.MeanSpacing(samples);
  if (onGlobe && outline.Dimension == 0 && !maker.HasColumns(samples))
    samples.Levels.clear();
  Mesh mesh{maker.Make(samples, ofCells || outline.Dimension == 0),
            {},
            outline.Extent,
            spacing,
            this->OnShells};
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
