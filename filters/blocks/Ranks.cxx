#include "blocks/Ranks.h"

#include "blocks/Failure.h"

#include <vtkMultiProcessController.h>
#if VTK_MODULE_ENABLE_VTK_ParallelMPI
#include <vtkMPIController.h>
#endif

#include <algorithm>
#include <climits>
#include <deque>
#include <numeric>

namespace paraconv {
namespace {

// Below 32,767, the least that MPI must allow, and none of VTK's or ParaView's.
constexpr int HaloTag = 28411;

// MPI counts in int, so a longer message travels in parts.
constexpr int64_t PartBytes = int64_t{1} << 30;

enum class Outcome { Done, Cancelled, Failed };

struct Verdict {
  Outcome Result = Outcome::Done;
  int Culprit = -1;
  std::string Text;
};

Verdict Attempt(const std::function<void()> &step) {
  try {
    step();
    return {};
  } catch (const Cancelled &) {
    return {Outcome::Cancelled, -1, ""};
  } catch (const Failure &failure) {
    return {Outcome::Failed, failure.Rank, failure.what()};
  } catch (const std::exception &exception) {
    return {Outcome::Failed, -1, MessageOf(exception)};
  }
}

#if VTK_MODULE_ENABLE_VTK_ParallelMPI
// Posts every receive and send before it waits for any.
void ExchangeAtOnce(vtkMPIController &controller, const std::vector<Message> &messages) {
  std::deque<vtkMPICommunicator::Request> requests;
  for (const bool incoming : {true, false})
    for (const Message &message : messages)
      for (int64_t at = 0; message.Incoming == incoming && at < message.Size; at += PartBytes) {
        char *data = message.Data.get() + at;
        const int size = static_cast<int>(std::min(PartBytes, message.Size - at));
        if (incoming)
          controller.NoBlockReceive(data, size, message.Peer, HaloTag, requests.emplace_back());
        else
          controller.NoBlockSend(data, size, message.Peer, HaloTag, requests.emplace_back());
      }
  for (vtkMPICommunicator::Request &request : requests)
    request.Wait();
}
#endif

// For controllers that only block. All ranks follow one order of senders and receivers, so the
// first message that is left can always go.
void ExchangeInOrder(vtkMultiProcessController &controller, std::vector<Message> messages) {
  const int self = controller.GetLocalProcessId();
  const auto route = [self](const Message &message) {
    return message.Incoming ? std::pair(message.Peer, self) : std::pair(self, message.Peer);
  };
  std::stable_sort(messages.begin(), messages.end(),
                   [&](const Message &a, const Message &b) { return route(a) < route(b); });
  for (const Message &message : messages) {
    if (message.Incoming)
      controller.Receive(message.Data.get(), message.Size, message.Peer, HaloTag);
    else
      controller.Send(message.Data.get(), message.Size, message.Peer, HaloTag);
  }
}

} // namespace

Ranks::Ranks(vtkMultiProcessController *controller) : Controller(controller) {
  if (controller) {
    this->Self = controller->GetLocalProcessId();
    this->Size = controller->GetNumberOfProcesses();
  }
}

void Ranks::Together(const std::function<void()> &step) const {
  if (this->Size == 1) {
    step();
    return;
  }
  Verdict verdict = Attempt(step);
  const bool failed = verdict.Result == Outcome::Failed;
  const std::array<int, 2> mine{failed ? this->Self : this->Size,
                                verdict.Result == Outcome::Cancelled ? 0 : 1};
  std::array<int, 2> least{};
  this->Controller->AllReduce(mine.data(), least.data(), 2, vtkCommunicator::MIN_OP);
  const auto [firstFailed, carryOn] = least;
  if (firstFailed < this->Size) {
    const int culprit = verdict.Culprit < 0 ? this->Self : verdict.Culprit;
    const std::string text = "On rank " + std::to_string(culprit) + ": " + verdict.Text;
    throw Failure(this->Concatenate(this->Self == firstFailed ? text : ""));
  }
  if (!carryOn)
    throw Cancelled();
}

std::string Ranks::Concatenate(const std::string &bytes) const {
  const auto size = static_cast<vtkIdType>(bytes.size());
  std::vector<vtkIdType> sizes(this->Size);
  std::vector<vtkIdType> offsets(this->Size);
  this->Controller->AllGather(&size, sizes.data(), 1);
  std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), vtkIdType{0});
  const vtkIdType total = offsets.back() + sizes.back();
  if (total > INT_MAX)
    throw Failure("The ranks' descriptions of their blocks pass the limit of 2 GiB.");
  std::string all(total, '\0');
  this->Controller->AllGatherV(bytes.data(), all.data(), size, sizes.data(), offsets.data());
  return all;
}

void Ranks::Exchange(const std::vector<Message> &messages) const {
  if (messages.empty())
    return;
#if VTK_MODULE_ENABLE_VTK_ParallelMPI
  if (auto *mpi = vtkMPIController::SafeDownCast(this->Controller)) {
    ExchangeAtOnce(*mpi, messages);
    return;
  }
#endif
  ExchangeInOrder(*this->Controller, messages);
}

} // namespace paraconv
