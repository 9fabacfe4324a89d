#include "pipeline/Sweep.h"

#include <atomic>
#include <cmath>

namespace paraconv {
namespace {

double PositionOf(const Geometry &grid, int axis, int64_t point) {
  const std::vector<double> &coordinates = grid.Coordinates[axis];
  return coordinates.empty()
             ? (grid.OriginIndex[axis] + static_cast<double>(point)) * grid.Spacing[axis]
             : coordinates[point - grid.Domain.begin[axis]];
}

} // namespace

void Scales::Add(const Scales &more) {
  this->Spacing = std::max(this->Spacing, more.Spacing);
  this->Length = std::max(this->Length, more.Length);
}

// Crop must leave something of the shortest axis.
Scales ScalesOf(const FilterSpec &spec, const Geometry &grid) {
  Scales scales;
  for (int axis = 0; axis < 3; axis++) {
    if (Size(grid.Domain, axis) == 1 || axis == spec.Options.profile_axis - 1)
      continue;
    double length = 0, step = 0;
    for (int64_t i = grid.Domain.begin[axis]; i + 1 < grid.Domain.end[axis]; i++) {
      const double next = !spec.WorldUnits ? 1
                          : grid.Coordinates[axis].empty()
                              ? std::abs(grid.Spacing[axis])
                              : std::abs(PositionOf(grid, axis, i + 1) - PositionOf(grid, axis, i));
      length += next, step = std::max(step, next);
    }
    length += step;
    const bool shorter = spec.HasCrop() && scales.Length > 0 && length < scales.Length;
    scales.Length = shorter || scales.Length == 0 ? length
                    : spec.HasCrop()              ? scales.Length
                                                  : std::max(scales.Length, length);
    scales.Spacing = std::max(scales.Spacing, step);
  }
  return scales;
}

std::vector<double> DefaultWidths(const Scales &scales) {
  std::vector<double> widths(PARACONV_MAX_DEFAULT_WIDTHS);
  widths.resize(paraconv_sweep_widths(scales.Spacing, scales.Length, widths.data()));
  if (widths.empty())
    throw Failure("The input has no extent to choose widths from. Give Widths.");
  return widths;
}

void GiveVersions(Views &views) {
  static std::atomic<uint64_t> last;
  for (paraconv_view &view : views)
    if (!view.version)
      view.version = last += 2; // those of arrays are odd
}

Tallies::Tallies(const FilterSpec &spec, const Geometry *profiled)
    : Widths(spec.Widths), Axis(profiled ? spec.Options.profile_axis - 1 : -1),
      OutputCount(spec.Tasks.at(0).Outputs.size()) {
  if (profiled) {
    const Box samples = SamplesOf(profiled->Domain, spec.Tasks[0].Centering, profiled->Domain);
    const int64_t beyond = Size(profiled->Domain, this->Axis) - Size(samples, this->Axis);
    this->Begin = samples.begin[this->Axis];
    double most = 0; // of the axis's direction, so that positions rise as the world's axis does
    for (int world = 0; world < 3; world++)
      if (const double part = profiled->Direction[3 * world + this->Axis];
          std::abs(part) > std::abs(most))
        most = part;
    for (int64_t i = this->Begin; i < samples.end[this->Axis]; i++)
      this->Positions.push_back(
          (PositionOf(*profiled, this->Axis, i) + PositionOf(*profiled, this->Axis, i + beyond)) /
          std::copysign(2, most));
  }
  this->All.resize(this->PlaceOf(this->Widths.size(), 0, 0));
}

Tallies::Room Tallies::Offer(const Task &task, paraconv_job &job) const {
  Room room;
  if (this->Axis >= 0) {
    room.FirstPlane = job.box.begin[this->Axis] - this->Begin;
    room.Planes = IsEmpty(job.box) ? 0 : Size(job.box, this->Axis);
  }
  room.Found.resize(room.Planes * this->OutputCount);
  for (const Output &output : task.Outputs) {
    room.Places.push_back(room.Found.data() + room.Outputs.size() * room.Planes);
    room.Outputs.push_back({output.Port.c_str(), {}});
  }
  job.outputs = room.Outputs.data();
  job.output_count = static_cast<int64_t>(room.Outputs.size());
  job.tallies = room.Places.data();
  return room;
}

void Tallies::Add(size_t width, const Room &room) {
  for (size_t output = 0; output < this->OutputCount; output++)
    for (size_t plane = 0; plane < room.Planes; plane++)
      paraconv_tally_add(&this->All.at(this->PlaceOf(width, room.FirstPlane + plane, output)),
                         &room.Places[output][plane]);
}

// Up a tree, as a long profile from each of many ranks would not fit one of them.
void Tallies::Join(const Ranks &ranks) {
  const Box bytes{{}, {static_cast<int64_t>(this->All.size() * sizeof(paraconv_tally)), 1, 1}};
  const paraconv_view own = paraconv_dense_view(this->All.data(), PARACONV_UINT8, bytes, 1);
  const paraconv_field source{&own, 1};
  for (int step = 1; step < ranks.Count(); step *= 2) {
    const int to = ranks.Rank() - ranks.Rank() % (2 * step), from = to + step;
    const paraconv_transfer transfer{0, from, to, bytes};
    paraconv_view received{};
    HaloBuffers halos;
    ranks.Together([&] {
      halos = NewHalos(ranks.Rank());
      if (from < ranks.Count() && (ranks.Rank() == from || ranks.Rank() == to))
        Call(paraconv_halos_add, halos.get(), &transfer, &source, PARACONV_UINT8, 1, &received);
    });
    Call(paraconv_halos_exchange, ranks.Transport(), halos.get(), nullptr);
    for (size_t i = 0; i < this->All.size() && received.data; i++)
      paraconv_tally_add(&this->All[i], static_cast<const paraconv_tally *>(received.data) + i);
  }
}

} // namespace paraconv
