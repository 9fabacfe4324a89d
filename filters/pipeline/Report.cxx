#include "pipeline/Report.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include <unistd.h>

namespace paraconv {
namespace {

std::string Joined(const std::set<std::string> &parts, const char *separator) {
  std::string text;
  for (const std::string &part : parts)
    text += (text.empty() ? "" : separator) + part;
  return text.empty() ? "none" : text;
}

std::string Triple(const std::array<int64_t, 3> &sizes) {
  return std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]) + "x" + std::to_string(sizes[2]);
}

double Milliseconds(Report::Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

} // namespace

void Report::AddJob(const paraconv_report &job, const paraconv_plan_info &plan) {
  this->Sent += job.bytes_sent;
  this->Received += job.bytes_received;
  if (!job.device[0]) // this rank only lent its samples
    return;
  const std::string device = job.gpu < 0 ? "CPU" : "GPU " + std::to_string(job.gpu);
  this->Devices.insert(device + " (" + job.device + ")");
  this->Methods.insert(job.method);
  if (job.notes[0])
    this->Notes.insert(job.notes);
  for (int axis = 0; axis < 3; axis++) {
    this->Taps[axis] = std::max(this->Taps[axis], plan.taps[axis]);
    this->Width[axis] = std::max(this->Width[axis], plan.effective_width[axis]);
    this->HaloDepth[axis] =
        std::max({this->HaloDepth[axis], plan.halo_below[axis], plan.halo_above[axis]});
  }
  this->Threads = std::max(this->Threads, job.threads);
  this->Tiles += job.tiles;
  this->Uploaded += job.bytes_uploaded;
}

void Report::Exchange(const Ranks &ranks, paraconv_halos *halos) {
  const auto start = Clock::now();
  std::array<int64_t, 2> bytes{};
  Call(paraconv_halos_exchange, ranks.Transport(), halos, bytes.data());
  this->Sent += bytes[0];
  this->Received += bytes[1];
  this->ExchangeTime += Clock::now() - start;
}

std::string Report::Line(int rank) const {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::ostringstream line;
  line.imbue(std::locale::classic());
  line << std::fixed << std::setprecision(3) << "rank " << rank << "; host " << host.data()
       << "; device " << Joined(this->Devices, " and ") << "; threads " << this->Threads
       << "; method " << Joined(this->Methods, " and ") << "; taps " << Triple(this->Taps)
       << "; tiles " << this->Tiles << "; halo " << Triple(this->HaloDepth) << "; received "
       << this->Received << " bytes; sent " << this->Sent << " bytes; exchange "
       << Milliseconds(this->ExchangeTime) << " ms; uploaded " << this->Uploaded << " bytes; time "
       << Milliseconds(Clock::now() - this->Start) << " ms";
  if (this->Width != std::array<double, 3>{})
    line << std::defaultfloat << std::setprecision(4) << "; effective width " << this->Width[0]
         << "x" << this->Width[1] << "x" << this->Width[2];
  if (this->Devices.empty())
    line << "; notes This rank has nothing to filter.";
  else if (!this->Notes.empty())
    line << "; notes " << Joined(this->Notes, " ");
  return line.str();
}

} // namespace paraconv
