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

paraconv::Message Make(int peer, bool incoming, int64_t size) {
  paraconv::Message message{peer, incoming, size, std::shared_ptr<char[]>(new char[size])};
  for (int64_t i = 0; i < size && !incoming; i++)
    message.Data[i] = Pattern(i);
  return message;
}

int Run(const paraconv::Ranks &ranks, int64_t bytes) {
  if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < 3 * bytes)
    return Skipped;
  const int peer = 1 - ranks.Rank();
  const bool receives = ranks.Rank() == 1;
  std::vector<paraconv::Message> messages{
      Make(peer, receives, bytes), Make(peer, !receives, 1 << 20), Make(peer, receives, 1000)};
  if (receives) // so that both ranks list a send first
    std::swap(messages[0], messages[1]);
  ranks.Exchange(messages);
  for (const paraconv::Message &message : messages)
    for (int64_t i = 0; i < message.Size && message.Incoming; i++)
      if (message.Data[i] != Pattern(i)) {
        std::cerr << "Byte " << i << " of " << message.Size << " is wrong.\n";
        return EXIT_FAILURE;
      }
  return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char **argv) {
  const vtkNew<vtkMPIController> controller;
  controller->Initialize(&argc, &argv);
  const int status =
      argc == 2 ? Run(paraconv::Ranks(controller), std::atoll(argv[1])) : EXIT_FAILURE;
  controller->Finalize();
  return status;
}
