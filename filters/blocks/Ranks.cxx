#include "blocks/Ranks.h"

#include <vtkMultiProcessController.h>
#if VTK_MODULE_ENABLE_VTK_ParallelMPI
#include <vtkMPIController.h>
#endif

#include <algorithm>
#include <cstdio>
#include <deque>

namespace paraconv {
namespace {

// Below 32,767, the least that MPI must allow, and none of VTK's or ParaView's.
constexpr int HaloTag = 28411;

using Controller = vtkMultiProcessController;
using Messages = std::vector<paraconv_message>;

// Makes a call of the transport's table from a function that returns success, as VTK's do.
template <auto Function, class... Arguments>
int Entry(void *controller, Arguments... arguments) noexcept {
  try {
    return Function(*static_cast<Controller *>(controller), arguments...) ? 0 : 1;
  } catch (const std::bad_alloc &) {
    return 2;
  }
}

bool Minimum(Controller &controller, int64_t *values, int32_t count) {
  const std::vector<long long> mine(values, values + count);
  std::vector<long long> least(count);
  const bool done = controller.AllReduce(mine.data(), least.data(), count, vtkCommunicator::MIN_OP);
  std::copy(least.begin(), least.end(), values);
  return done;
}

bool AllGather(Controller &controller, const void *mine, void *all, const int32_t *bytes,
               const int32_t *offsets) {
  const int ranks = controller.GetNumberOfProcesses();
  std::vector<vtkIdType> sizes(bytes, bytes + ranks);
  std::vector<vtkIdType> starts(offsets, offsets + ranks);
  return controller.AllGatherV(static_cast<const char *>(mine), static_cast<char *>(all),
                               sizes[controller.GetLocalProcessId()], sizes.data(), starts.data());
}

#if VTK_MODULE_ENABLE_VTK_ParallelMPI
// Posts every receive and send before it waits for any.
bool ExchangeAtOnce(vtkMPIController &controller, const Messages &messages) {
  std::deque<vtkMPICommunicator::Request> requests;
  bool done = true;
  for (const int incoming : {1, 0})
    for (const paraconv_message &message : messages) {
      auto *data = static_cast<char *>(message.data);
      if (message.incoming == incoming)
        done &= (incoming ? controller.NoBlockReceive(data, message.bytes, message.peer, HaloTag,
                                                      requests.emplace_back())
                          : controller.NoBlockSend(data, message.bytes, message.peer, HaloTag,
                                                   requests.emplace_back())) != 0;
    }
  for (vtkMPICommunicator::Request &request : requests)
    request.Wait();
  return done;
}
#endif

// For controllers that only block. All ranks follow one order of senders and receivers, so the
// first message that is left can always go.
bool ExchangeInOrder(Controller &controller, Messages messages) {
  const int self = controller.GetLocalProcessId();
  const auto route = [self](const paraconv_message &message) {
    return message.incoming ? std::pair(message.peer, self) : std::pair(self, message.peer);
  };
  std::stable_sort(messages.begin(), messages.end(),
                   [&](const auto &a, const auto &b) { return route(a) < route(b); });
  return std::all_of(messages.begin(), messages.end(), [&](const paraconv_message &message) {
    auto *data = static_cast<char *>(message.data);
    return message.incoming ? controller.Receive(data, message.bytes, message.peer, HaloTag)
                            : controller.Send(data, message.bytes, message.peer, HaloTag);
  });
}

bool Exchange(Controller &controller, const paraconv_message *messages, int64_t count) {
#if VTK_MODULE_ENABLE_VTK_ParallelMPI
  if (auto *mpi = vtkMPIController::SafeDownCast(&controller))
    return ExchangeAtOnce(*mpi, {messages, messages + count});
#endif
  return ExchangeInOrder(controller, {messages, messages + count});
}

} // namespace

Ranks::Ranks(vtkMultiProcessController *controller)
    : Table{sizeof(paraconv_transport),
            controller,
            controller ? controller->GetLocalProcessId() : 0,
            controller ? controller->GetNumberOfProcesses() : 1,
            Entry<Minimum>,
            Entry<AllGather>,
            Entry<Exchange>} {}

void Ranks::Together(const std::function<void()> &step) const {
  if (this->Count() == 1) {
    step();
    return;
  }
  paraconv_status status = PARACONV_OK;
  paraconv_error error{};
  int culprit = -1;
  try {
    step();
  } catch (const Cancelled &) {
    status = PARACONV_CANCELLED;
  } catch (const std::exception &exception) {
    const auto *failure = dynamic_cast<const Failure *>(&exception);
    status = PARACONV_INVALID;
    culprit = failure ? failure->Rank : -1;
    std::snprintf(error.message, sizeof error.message, "%s", MessageOf(exception));
  }
  Check(paraconv_agree(this->Transport(), status, culprit, &error), error);
}

bool Ranks::All(bool holds) const {
  int64_t least = holds;
  if (this->Count() > 1 && this->Table.minimum(this->Table.user, &least, 1) != 0)
    throw Failure("Communication between the ranks failed.");
  return least != 0;
}

std::string Ranks::Concatenate(const std::string &bytes) const {
  void *all = nullptr;
  int64_t total = 0;
  Call(paraconv_gather, this->Transport(), bytes.data(), static_cast<int64_t>(bytes.size()), &all,
       &total);
  const std::unique_ptr<void, Destroyer<paraconv_gather_free>> owner(all);
  std::string copy;
  this->Together([&] { copy.assign(static_cast<const char *>(all), total); });
  return copy;
}

} // namespace paraconv
