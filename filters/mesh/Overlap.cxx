#include "mesh/Overlap.h"

#include "mesh/Signature.h"

#include <vtkGenericCell.h>

#include <mutex>
#include <set>

namespace paraconv {
namespace {

constexpr size_t ProbesOfAPart = 64;

struct Probe {
  int Height; // minus its dimension, so that the highest come first
  uint64_t Hash;
  size_t Part;
  Point At;
  double Level;

  bool operator<(const Probe &other) const {
    return std::tie(this->Part, this->Height, this->Hash) <
           std::tie(other.Part, other.Height, other.Hash);
  }
};

// Leaves each part's first ones, of its highest dimension.
void KeepFirst(std::vector<Probe> &probes) {
  const std::set<Probe> sorted(probes.begin(), probes.end());
  probes.clear();
  size_t first = 0;
  for (const Probe &probe : sorted) {
    if (probes.empty() || probes[first].Part != probe.Part)
      first = probes.size();
    if (first == probes.size() ||
        (probes.size() - first < ProbesOfAPart && probes[first].Height == probe.Height))
      probes.push_back(probe);
  }
}

bool IsOnGlobe(const MeasuredBlock &block) { return !block.Cells->Vertices.empty(); }

const std::vector<Point> &PointsOf(const MeasuredBlock &block) {
  return IsOnGlobe(block) ? block.Cells->Vertices : block.Form->Points;
}

void AddProbes(const MeasuredBlock &block, std::vector<Probe> &probes) {
  std::set<Probe> own;
  const auto offer = [&](Point at, int dimension, paraconv_centering centering, size_t i) {
    const std::vector<double> &levels = block.Cells->Levels[centering];
    const Probe probe{-dimension, HashOf(&at, sizeof at), block.Part, at,
                      levels.empty() ? 0 : levels[i]};
    if ((own.size() < ProbesOfAPart || probe < *own.rbegin()) && own.insert(probe).second &&
        own.size() > ProbesOfAPart)
      own.erase(std::prev(own.end()));
  };
  const Measures &cells = *block.Cells;
  for (size_t i = 0; i < cells.Sizes.size(); i++)
    if (cells.Sizes[i] > 0 && cells.Dimensions[i] > 0)
      offer(cells.Centres[i], cells.Dimensions[i], PARACONV_CELLS, i);
  for (size_t i = 0; i < block.Form->Points.size() && (own.empty() || own.begin()->Height == 0);
       i++)
    if (!block.Form->HidesPoint(static_cast<int64_t>(i)))
      offer(PointsOf(block)[i], 0, PARACONV_POINTS, i);
  probes.insert(probes.end(), own.begin(), own.end());
}

using Pair = std::array<size_t, 2>; // the later part first

// The probes, sorted by x, that lie within the bounds along it.
auto Between(const std::vector<Probe> &probes, const Bounds &bounds, double margin) {
  const auto before = [&](double x) {
    return std::partition_point(probes.begin(), probes.end(),
                                [x](const Probe &probe) { return probe.At[0] < x; });
  };
  return std::pair(before(bounds.Low[0] - margin), before(bounds.High[0] + margin));
}

bool Contains(const Shape &shape, const Cell &cell, Point point, double margin) {
  const vtkNew<vtkGenericCell> whole;
  shape.Grid->GetCell(cell.Index, whole);
  std::vector<double> weights(cell.Count);
  Point nearest{}, parametric{};
  int part = 0;
  double square = 0;
  return whole->EvaluatePosition(point.data(), nearest.data(), part, parametric.data(), square,
                                 weights.data()) == 1 &&
         square <= margin * margin;
}

// Within this part of a cell's least side, a point lies in a surface or on a line.
constexpr double Margin = 1e-2;

void FindOverlaps(const MeasuredBlock &block, const std::vector<Probe> &all,
                  std::set<Pair> &pairs) {
  const Shape &shape = *block.Form;
  Bounds extent = IsOnGlobe(block) ? Bounds() : block.Cells->Extent;
  for (const Point vertex : block.Cells->Vertices)
    extent.Add(vertex);
  const double slack = (IsOnGlobe(block) ? 0.1 : 1e-6) * Length(extent.High - extent.Low);
  const int dimension = block.Cells->Dimension();
  std::vector<Probe> near;
  for (auto [probe, end] = Between(all, extent, slack); probe < end; ++probe)
    if (probe->Part != block.Part && probe->Height == -dimension && extent.Holds(probe->At, slack))
      near.push_back(*probe);
  std::mutex lock;
  const auto note = [&](const Probe &probe) {
    const std::lock_guard guard(lock);
    pairs.insert({std::max(probe.Part, block.Part), std::min(probe.Part, block.Part)});
  };
  if (!shape.Grid) // a hyper tree grid fills its bounds
    std::for_each(near.begin(), near.end(), note);
  if (near.empty() || dimension == 0)
    return;
  ForRuns(shape.Threads, shape.Info.Counts[PARACONV_CELLS], [&](int64_t begin, int64_t end) {
    shape.ForCells(begin, end, [&](const Cell &cell) {
      const double size = block.Cells->Sizes[cell.Index];
      if (size == 0 || block.Cells->Dimensions[cell.Index] != dimension)
        return;
      Bounds bounds;
      for (const vtkIdType id : cell)
        bounds.Add(PointsOf(block)[id]);
      const double side = size / std::pow(Length(bounds.High - bounds.Low), dimension - 1);
      if (IsOnGlobe(block)) // a circle that the cell holds stands for it
        bounds = {block.Cells->Centres[cell.Index], block.Cells->Centres[cell.Index]};
      const double margin = (IsOnGlobe(block) ? 0.45 : Margin) * side;
      for (auto [probe, last] = Between(near, bounds, margin); probe < last; ++probe)
        if (IsOnGlobe(block)
                ? Length(probe->At - bounds.Low) < margin &&
                      probe->Level == block.Cells->Levels[PARACONV_CELLS][cell.Index]
                : bounds.Holds(probe->At, margin) && Contains(shape, cell, probe->At, margin))
          note(*probe);
    });
  });
}

// Points fill no space, so only copies of a cloud overlap.
void FindCopiedClouds(const std::vector<Probe> &probes, std::set<Pair> &pairs) {
  std::map<size_t, uint64_t> hashes;
  for (const Probe &probe : probes)
    if (probe.Height == 0)
      hashes[probe.Part] += probe.Hash;
  std::multimap<uint64_t, size_t> earlier;
  for (const auto &[part, hash] : hashes) {
    for (auto [other, end] = earlier.equal_range(hash); other != end; ++other)
      pairs.insert({part, other->second});
    earlier.emplace(hash, part);
  }
}

} // namespace

std::vector<int> GroupsOfParts(const Ranks &ranks, size_t parts,
                               const std::vector<MeasuredBlock> &blocks) {
  std::vector<Probe> own;
  ranks.Together([&] {
    for (const MeasuredBlock &block : blocks)
      AddProbes(block, own);
    KeepFirst(own);
  });
  const auto allProbes = ranks.Gather(std::move(own));
  std::set<Pair> pairs;
  std::vector<Pair> found;
  ranks.Together([&] {
    std::vector<Probe> probes;
    for (const std::vector<Probe> &each : allProbes)
      probes.insert(probes.end(), each.begin(), each.end());
    KeepFirst(probes);
    FindCopiedClouds(probes, pairs);
    std::sort(probes.begin(), probes.end(),
              [](const Probe &a, const Probe &b) { return a.At[0] < b.At[0]; });
    for (const MeasuredBlock &block : blocks)
      FindOverlaps(block, probes, pairs);
    found.assign(pairs.begin(), pairs.end());
  });
  const auto allPairs = ranks.Gather(std::move(found));
  std::vector<int> groups;
  ranks.Together([&] {
    for (const std::vector<Pair> &each : allPairs)
      pairs.insert(each.begin(), each.end());
    for (size_t part = 0; part < parts; part++) {
      std::set<int> taken;
      for (auto pair = pairs.lower_bound({part, 0}); pair != pairs.end() && (*pair)[0] == part;
           ++pair)
        taken.insert(groups[(*pair)[1]]);
      for (groups.push_back(0); taken.count(groups.back());)
        groups.back()++;
    }
  });
  return groups;
}

} // namespace paraconv
