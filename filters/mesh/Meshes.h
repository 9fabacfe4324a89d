// The blocks of an input as the library's meshes, which are kept for as long as the geometry stays.
#ifndef PARACONV_FILTERS_MESHES_H
#define PARACONV_FILTERS_MESHES_H

#include "blocks/Halo.h"
#include "blocks/Ranks.h"
#include "mesh/Globe.h"
#include "mesh/Samples.h"

namespace paraconv {

struct Mesh {
  MeshHandle Handle;
  std::vector<uint8_t> Hidden; // a flag for each of this rank's samples; empty if none is set
  Bounds Extent;               // of all ranks
  double Spacing = 0;          // of even cells of the same mean size
  bool OnShells = false;
  bool InUse = true;
};

using Parts = std::vector<size_t>;

// What a filter keeps from one update to the next.
struct MeshStore {
  std::vector<std::pair<const void *, vtkMTimeType>> Leaves; // that gave this rank's signature
  Planet Earth;
  uint64_t Own = 0, Signature = 0;
  std::vector<Parts> Groups;
  std::map<std::pair<paraconv_centering, Parts>, Mesh> Meshes;
};

// All but the accessors are collective.
class Meshes {
public:
  // `parts` has the lattices, and the unstructured blocks of each family as if they were one. With
  // a planet's radius, they lie on the globe.
  Meshes(const Ranks &ranks, std::vector<Lattice> parts, const std::vector<Block> *amr,
         const Local &local, Planet planet, MeshStore &store, int threads);

  const Lattice &Part(size_t part) const { return this->All[part]; }
  // The parts that are filtered together.
  const std::vector<Parts> &Groups() const { return this->Kept.Groups; }
  // This rank's blocks, in the order of a mesh's samples.
  std::vector<const Block *> BlocksOf(const Parts &parts, paraconv_centering centering) const;

  const Mesh &MeshOf(const Parts &parts, paraconv_centering centering, const CreateMesh &create);
  bool HasMeasured() const { return !this->Measured.empty(); }
  // Frees the meshes that this update has not asked for.
  void DropUnused();

private:
  struct Form {
    std::optional<Shape> Points;
    std::optional<Measures> Cells;
  };

  void Sign();
  void FindGroups();
  template <class Visit>
  void ForOwn(const Parts &parts, Visit visit);
  void Measure(const Parts &parts);
  Samples Collect(const Parts &parts, paraconv_centering centering, int dimension,
                  const Samples *cells);

  const Ranks &Group;
  std::vector<Lattice> All;
  const std::vector<Block> *Amr;
  const Local &Here;
  Planet Earth;
  MeshStore &Kept;
  int Threads;
  std::map<const Block *, Form> Forms;
  Parts Measured; // last
  bool OnShells = false;
};

} // namespace paraconv

#endif
