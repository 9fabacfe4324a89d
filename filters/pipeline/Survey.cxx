#include "pipeline/Survey.h"

#include "pipeline/Settings.h"

#include <cfloat>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace paraconv {
namespace {

bool Matches(double value, double marker) {
  return std::abs(value - marker) <= 1e-6 * std::abs(marker);
}

// A marker that was typed but not switched on counts too.
bool IsFillValue(double value, const paraconv_plan_options &options) {
  const double size = std::abs(value);
  bool is = std::isfinite(size) && size > 9e19 && size < 2e38 &&
            Matches(size, std::pow(10, std::round(std::log10(size))));
  for (const double usual : {9.96921e36, 9.99e33, double{FLT_MAX}, DBL_MAX})
    is |= Matches(size, usual);
  return is || value == -9999 || value == -99999 ||
         (value != 0 && Matches(value, options.missing_marker));
}

template <class Value>
Value At(const paraconv_view &view, int64_t x, int64_t y, int64_t z, int64_t component) {
  const int64_t *begin = view.box.begin;
  return static_cast<const Value *>(
      view.data)[(x - begin[0]) * view.stride[0] + (y - begin[1]) * view.stride[1] +
                 (z - begin[2]) * view.stride[2] + component * view.component_stride];
}

bool Shows(const paraconv_view &input, const paraconv_view &blank, const Box &box, double value,
           uint32_t blankBits) {
  bool shows = false;
  ForEachRow(box, [&](int64_t y, int64_t z) {
    for (int64_t x = box.begin[0]; x < box.end[0] && !shows; x++)
      for (int64_t c = 0; c < input.components && !(At<uint8_t>(blank, x, y, z, 0) & blankBits);
           c++)
        shows |= value == (input.type == PARACONV_FLOAT32 ? At<float>(input, x, y, z, c)
                                                          : At<double>(input, x, y, z, c));
  });
  return shows;
}

bool IsShown(const paraconv_job &job, double value, uint32_t blankBits) {
  bool shown = job.blank.count == 0;
  for (const paraconv_view *input = job.input.views; input < job.input.views + job.input.count;
       input++)
    for (const paraconv_view *blank = job.blank.views;
         !shown && blank < job.blank.views + job.blank.count; blank++)
      if (const Box box = Intersection(job.box, Intersection(input->box, blank->box));
          !IsEmpty(box))
        shown = Shows(*input, *blank, box, value, blankBits);
  return shown;
}

// Digits enough for a marker to match.
std::string Digits(double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::setprecision(7) << value;
  return text.str();
}

} // namespace

Survey SurveyOf(std::string label, const paraconv_report &report, const paraconv_job &job,
                const paraconv_plan_options &options) {
  Survey survey{
      std::move(label), {report.input_range[0], report.input_range[1]}, {}, report.met_marker != 0};
  const bool real =
      options.input_type == PARACONV_FLOAT32 || options.input_type == PARACONV_FLOAT64;
  for (int end = 0; end < 2 && real; end++)
    survey.IsFill[end] = IsFillValue(survey.Range[end], options) &&
                         IsShown(job, survey.Range[end], options.blank_bits);
  return survey;
}

void Surveys::Add(const Survey &more) {
  const auto [place, isNew] = this->Places.try_emplace(more.Label, this->List.size());
  if (isNew)
    this->List.push_back(more);
  Survey *known = &this->List[place->second];
  known->MetMarker |= more.MetMarker;
  for (int end = 0; end < 2; end++) {
    if (more.Range[end] == known->Range[end])
      known->IsFill[end] |= more.IsFill[end];
    else if ((more.Range[end] > known->Range[end]) == (end == 1))
      known->Range[end] = more.Range[end], known->IsFill[end] = more.IsFill[end];
  }
}

std::set<std::string> WarningsOf(const std::vector<Survey> &surveys,
                                 const paraconv_plan_options &options, bool whole) {
  std::set<std::string> warnings;
  std::string filled;
  bool metMarker = false;
  for (const Survey &survey : surveys) {
    metMarker |= survey.MetMarker;
    for (int end = 0; end < 2; end++) {
      // Its other end is ordinary, or of the other sign.
      const double value = survey.Range[end], other = survey.Range[1 - end];
      if (survey.IsFill[end] && other / value < 0.1)
        filled +=
            (filled.empty() ? "The " : ", and the ") + survey.Label + " holds " + Digits(value);
    }
  }
  if (!filled.empty())
    warnings.insert(filled + ". That looks like a fill value, but it is filtered as data. " +
                    (options.iterations
                         ? "Replace it first: apply Convolution with it as Missing Marker, and "
                           "Missing Values set to Fill."
                         : "To leave it out, switch Use Missing Marker on with it as Missing "
                           "Marker, or Use Valid Range, and set Missing Values to Ignore."));
  else if (options.use_missing_marker && !metMarker && whole && !surveys.empty())
    warnings.insert("Missing Marker is " + Text(options.missing_marker) +
                    ", which matches no sample. Give the value as the Information panel shows it, "
                    "or switch Use Missing Marker off.");
  return warnings;
}

} // namespace paraconv
