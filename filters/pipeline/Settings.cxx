#include "pipeline/Settings.h"

#include "blocks/Failure.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace paraconv {
namespace {

constexpr size_t MostShown = 80; // characters of a value

std::string Shown(const std::string &value) {
  return value.size() > MostShown ? value.substr(0, MostShown) + "..." : value;
}

} // namespace

std::string Text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number + 0).ptr};
}

// Long weights go to every rank, so only their start and a hash are kept.
void Settings::Add(const std::string &property, const std::string &value) {
  this->Properties.push_back(property);
  this->Values.push_back(value.size() > MostShown
                             ? value.substr(0, MostShown + 1) +
                                   std::to_string(std::hash<std::string>()(value))
                             : value);
}

void Settings::AddNames(const std::string &property, std::vector<std::string> names) {
  std::sort(names.begin(), names.end());
  std::string text;
  for (const std::string &name : names)
    text += (text.empty() ? "" : ", ") + Quoted(name);
  this->Add(property, "[" + text + "]");
}

// A property is listed after those that decide whether it counts, so lists agree up to there.
void Settings::RequireSame(const std::vector<Settings> &all) {
  const Settings &first = all.front();
  for (size_t i = 0; i < first.Values.size(); i++)
    for (size_t rank = 1; rank < all.size(); rank++)
      if (const Settings &other = all[rank]; other.Values.at(i) != first.Values[i])
        throw Failure(first.Properties[i] + " differs between the ranks: it is " +
                      Shown(first.Values[i]) + " on rank 0 and " + Shown(other.Values[i]) +
                      " on rank " + std::to_string(rank) + ". Give every rank the same value.");
}

} // namespace paraconv
