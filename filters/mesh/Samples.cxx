#include "mesh/Samples.h"

#include "mesh/Spacing.h"

#include <numeric>

namespace paraconv {

MeshHandle Maker::Make(Samples &samples, bool repeatsAreCopies) const {
  const Point low = this->Whole.Extent.Low, high = this->Whole.Extent.High;
  const size_t count = samples.Sizes.size();
  const size_t shown =
      std::find(samples.Hidden.begin(), samples.Hidden.end(), 0) - samples.Hidden.begin();
  const Point anywhere = shown < count ? samples.Positions[shown]
                         : this->Radius > 0 || low[0] > high[0]
                             ? Point{{std::max(this->Radius, 1.0)}}
                             : 0.5 * (low + high);
  for (size_t i = 0; i < count; i++) {
    if (!samples.Hidden[i])
      continue;
    samples.Positions[i] = anywhere;
    if (!samples.Levels.empty())
      samples.Levels[i] = samples.Levels[shown % count];
  }
  paraconv_mesh_options options{};
  options.struct_size = sizeof options;
  options.count = static_cast<int64_t>(count);
  options.positions = count ? samples.Positions.front().data() : nullptr;
  options.sizes = samples.Sizes.data();
  options.levels = samples.Levels.empty() ? nullptr : samples.Levels.data();
  options.dimensions = this->Whole.Dimension;
  options.repeats_are_copies = repeatsAreCopies;
  options.on_globe = this->Radius > 0;
  for (int axis = 0; axis < 3 && low[axis] <= high[axis]; axis++)
    options.bounds[2 * axis] = low[axis], options.bounds[2 * axis + 1] = high[axis];
  return MeshHandle(this->Create(options));
}

void Maker::DropCopies(Samples &samples) const {
  const MeshHandle mesh = this->Make(samples, true);
  this->Group.Together([&] {
    std::vector<uint8_t> distinct(samples.Sizes.size());
    Call(paraconv_mesh_distinct, mesh.get(), distinct.data());
    for (size_t i = 0; i < distinct.size(); i++)
      samples.Sizes[i] *= distinct[i];
  });
}

double Maker::MeanSpacing(const Samples &samples) const {
  std::array<double, 2> own{}, all{}; // size and count
  for (const double size : samples.Sizes)
    own[0] += size, own[1] += size > 0;
  for (const std::array<double, 2> &each : this->Group.Gather(own))
    all[0] += each[0], all[1] += each[1];
  if (this->Whole.Dimension > 0)
    return std::pow(all[0] / all[1], 1.0 / this->Whole.Dimension);
  Point extents = this->Whole.Extent.High - this->Whole.Extent.Low;
  if (this->Radius > 0) // a surface
    *std::min_element(extents.begin(), extents.end()) = 0;
  return TypicalSpacing(extents, static_cast<int64_t>(all[1]), 0);
}

// It counts the places, rounded to 50 m on the Earth, without the heights and with them.
bool Maker::HasColumns(const Samples &samples) const {
  std::array<double, 2> counts{};
  for (const bool withHeights : {false, true}) {
    Samples places;
    this->Group.Together([&] {
      places = {samples.Positions, samples.Sizes, {}, samples.Hidden};
      for (size_t i = 0; i < places.Sizes.size(); i++)
        for (double &x : places.Positions[i])
          x = std::rint(x / this->Radius * 0x1p17) +
              (withHeights ? std::atan(1e-3 * samples.Levels[i]) / 4 : 0);
    });
    this->DropCopies(places);
    for (const double count :
         this->Group.Gather(std::accumulate(places.Sizes.begin(), places.Sizes.end(), 0.0)))
      counts[withHeights] += count;
  }
  return counts[1] >= 1.5 * counts[0];
}

} // namespace paraconv
