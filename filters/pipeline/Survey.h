// What the engine saw in the input arrays, and the warnings that follow from it on all ranks.
#ifndef PARACONV_FILTERS_SURVEY_H
#define PARACONV_FILTERS_SURVEY_H

#include "blocks/ArrayViews.h"

#include <map>
#include <set>
#include <string>

namespace paraconv {

// Of one array in one job.
struct Survey {
  std::string Label;
  std::array<double, 2> Range{};
  std::array<bool, 2> IsFill{}; // that end is a value with which files mark missing samples
  bool MetMarker = false;

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Label, this->Range, this->IsFill, this->MetMarker);
  }
};

// A fill value counts only where `job` has it in a sample that is not blanked.
Survey SurveyOf(std::string label, const paraconv_report &report, const paraconv_job &job,
                const paraconv_plan_options &options);

// One survey for each array, in the order in which they came.
class Surveys {
public:
  void Add(const Survey &more);
  const std::vector<Survey> &All() const { return this->List; }

private:
  std::vector<Survey> List;
  std::map<std::string, size_t> Places; // by label
};

// `whole` says that the surveys cover the input, and not a part that was asked for.
std::set<std::string> WarningsOf(const std::vector<Survey> &surveys,
                                 const paraconv_plan_options &options, bool whole);

} // namespace paraconv

#endif
