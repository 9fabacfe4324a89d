// The properties that shape an update's results, as text, so that ranks can compare them.
#ifndef PARACONV_FILTERS_SETTINGS_H
#define PARACONV_FILTERS_SETTINGS_H

#include <string>
#include <vector>

namespace paraconv {

// The shortest text that reads back as the number, in any locale.
std::string Text(double number);

template <class Number, size_t Count>
std::string
Text(const Number (&numbers)[Count]) { // NOLINT(modernize-avoid-c-arrays): VTK's vectors
  std::string text;
  for (const Number number : numbers)
    text += (text.empty() ? "" : ", ") + Text(number);
  return "[" + text + "]";
}

class Settings {
public:
  void Add(const std::string &property, const std::string &value);
  void Add(const std::string &property, double value) { this->Add(property, Text(value)); }
  // Their order does not count.
  void AddNames(const std::string &property, std::vector<std::string> names);

  // Throws for the first property that differs. `all` has each rank's settings.
  static void RequireSame(const std::vector<Settings> &all);

  template <class Archive>
  void Visit(Archive &archive) {
    archive(this->Properties, this->Values);
  }

private:
  std::vector<std::string> Properties;
  std::vector<std::string> Values;
};

} // namespace paraconv

#endif
