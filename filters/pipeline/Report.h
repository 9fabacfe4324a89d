// What one rank did in an update: its line of ConvolutionReport, and its warnings.
#ifndef PARACONV_FILTERS_REPORT_H
#define PARACONV_FILTERS_REPORT_H

#include "blocks/Ranks.h"
#include "pipeline/Survey.h"

#include <array>
#include <chrono>
#include <set>
#include <string>

namespace paraconv {

// Numbers for the output's field data.
struct Series {
  std::string Name;
  std::vector<double> Values;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Name, this->Values);
  }
};

class Report {
public:
  using Clock = std::chrono::steady_clock;

  void Warn(const std::string &warning) { this->WarningSet.insert(warning); }
  void Note(const std::string &note) { this->Notes.insert(note); }
  void AddJob(const paraconv_report &job, const paraconv_plan_info &plan);
  void AddSurvey(const Survey &survey) { this->Seen.Add(survey); }
  void AddSeries(Series series) { this->AllSeries.push_back(std::move(series)); }
  // Collective: exchanges the halos, and notes the bytes and the time.
  void Exchange(const Ranks &ranks, paraconv_halos *halos);

  std::string Line(int rank) const;
  const std::set<std::string> &Warnings() const { return this->WarningSet; }
  const std::vector<Survey> &Surveys() const { return this->Seen.All(); }
  const std::vector<Series> &Numbers() const { return this->AllSeries; }

private:
  Clock::time_point Start = Clock::now();
  Clock::duration ExchangeTime{};
  std::set<std::string> WarningSet;
  paraconv::Surveys Seen;
  std::vector<Series> AllSeries;
  std::set<std::string> Devices;
  std::set<std::string> Methods;
  std::set<std::string> Notes;
  std::array<int64_t, 3> Taps{};
  std::array<int64_t, 3> HaloDepth{};
  std::array<double, 3> Width{};
  int32_t Threads = 0;
  int64_t Tiles = 0;
  int64_t Uploaded = 0;
  int64_t Received = 0;
  int64_t Sent = 0;
};

} // namespace paraconv

#endif
