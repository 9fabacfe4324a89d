// Messages that cross arrive whole and in order. The argument is the bytes of the first one.
#include "blocks/Ranks.h"

#include <vtkMPIController.h>
#include <vtkNew.h>

#include <cstdlib>
#include <iostream>

#include <unistd.h>

namespace {

constexpr int Skipped = 77;

// A prime period, so that a part in the wrong place shows.
char Pattern(int64_t index) { return static_cast<char>(index % 251); }

// Bytes from one rank to the other.
paraconv_transfer Route(int from, int64_t bytes) {
  return {0, from, 1 - from, {{0, 0, 0}, {bytes, 1, 1}}};
}

int Run(const paraconv::Ranks &ranks, int64_t bytes) {
  if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < 4 * bytes)
    return Skipped;
  std::vector<paraconv_transfer> transfers{Route(0, bytes), Route(1, 1 << 20), Route(0, 1000)};
  if (ranks.Rank() == 1) // so that both ranks list a send first
    std::swap(transfers[0], transfers[1]);
  std::vector<char> pattern(transfers[0].box.end[0]);
  for (size_t i = 0; i < pattern.size(); i++)
    pattern[i] = Pattern(static_cast<int64_t>(i));
  const paraconv_view own = paraconv_dense_view(pattern.data(), PARACONV_INT8, transfers[0].box, 1);
  const paraconv_field source{&own, 1};

  paraconv_halos *halos = nullptr;
  paraconv::Call(paraconv_halos_create, ranks.Rank(), &halos);
  const paraconv::HaloBuffers owner(halos);
  std::vector<paraconv_view> received(transfers.size());
  for (size_t i = 0; i < transfers.size(); i++)
    paraconv::Call(paraconv_halos_add, halos, &transfers[i], &source, PARACONV_INT8, 1,
                   &received[i]);
  std::array<int64_t, 2> moved{};
  paraconv::Call(paraconv_halos_exchange, ranks.Transport(), halos, moved.data());
  for (const paraconv_view &view : received)
    for (int64_t i = 0; i < view.box.end[0]; i++)
      if (static_cast<const char *>(view.data)[i] != Pattern(i)) {
        std::cerr << "Byte " << i << " of " << view.box.end[0] << " is wrong.\n";
        return EXIT_FAILURE;
      }
  return moved[ranks.Rank()] == bytes + 1000 && moved[1 - ranks.Rank()] == 1 << 20 ? EXIT_SUCCESS
                                                                                   : EXIT_FAILURE;
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the test, as it should.
int main(int argc, char **argv) {
  const vtkNew<vtkMPIController> controller;
  controller->Initialize(&argc, &argv);
  const int status =
      argc == 2 ? Run(paraconv::Ranks(controller), std::atoll(argv[1])) : EXIT_FAILURE;
  controller->Finalize();
  return status;
}
