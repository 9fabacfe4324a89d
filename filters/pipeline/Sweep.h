// The widths of a sweep, and the tallies that its jobs give.
#ifndef PARACONV_FILTERS_SWEEP_H
#define PARACONV_FILTERS_SWEEP_H

#include "blocks/ArrayViews.h"
#include "blocks/Ranks.h"
#include "pipeline/FilterSpec.h"

namespace paraconv {

// Of a grid or a mesh, in the kernel's units.
struct Scales {
  double Spacing = 0;
  double Length = 0; // that the widest kernel is measured against

  void Add(const Scales &more);
};

Scales ScalesOf(const FilterSpec &spec, const Geometry &grid);

// From two spacings on, in steps of half an octave.
std::vector<double> DefaultWidths(const Scales &scales);

// Lets halos and copies stay on the device too, from one width to the next.
void GiveVersions(Views &views);

class Tallies {
public:
  Tallies() = default;
  // `profiled` is the grid, where the spec has a profile axis.
  Tallies(const FilterSpec &spec, const Geometry *profiled);

  // A job's place for them, and the list that points there.
  struct Room {
    std::vector<paraconv_output> Outputs;
    std::vector<paraconv_tally> Found;
    std::vector<paraconv_tally *> Places;
    size_t FirstPlane = 0, Planes = 1;
  };
  Room Offer(const Task &task, paraconv_job &job) const;
  void Add(size_t width, const Room &room);
  // Collective: rank 0 gets those of all.
  void Join(const Ranks &ranks);

  const paraconv_tally &At(size_t width, size_t plane, size_t output) const {
    return this->All[this->PlaceOf(width, plane, output)];
  }
  size_t PlaneCount() const { return std::max<size_t>(this->Positions.size(), 1); }

  std::vector<double> Widths;
  std::vector<double> Positions; // of the planes; none without a profile

private:
  size_t PlaceOf(size_t width, size_t plane, size_t output) const {
    return (width * this->PlaneCount() + plane) * this->OutputCount + output;
  }

  int Axis = -1;
  int64_t Begin = 0;
  size_t OutputCount = 0;
  std::vector<paraconv_tally> All;
};

} // namespace paraconv

#endif
