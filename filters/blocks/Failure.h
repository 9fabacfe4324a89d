// How an update ends early. vtkParaConvFilter catches these; none leaves the module.
#ifndef PARACONV_FILTERS_FAILURE_H
#define PARACONV_FILTERS_FAILURE_H

#include <paraconv.h>

#include <new>
#include <stdexcept>
#include <string>

namespace paraconv {

struct Failure : std::runtime_error {
  // `rank` is the one at fault, where that is not the one that noticed.
  explicit Failure(const std::string &message, int rank = -1)
      : std::runtime_error(message), Rank(rank) {}
  int Rank;
};

struct Cancelled : std::exception {};

inline const char *MessageOf(const std::exception &exception) {
  return dynamic_cast<const std::bad_alloc *>(&exception) ? "Out of host memory."
                                                          : exception.what();
}

inline void Check(paraconv_status status, const paraconv_error &error) {
  if (status == PARACONV_CANCELLED)
    throw Cancelled();
  if (status != PARACONV_OK)
    throw Failure(error.message);
}

// Calls a function of the C interface, which takes its paraconv_error last, and throws if it fails.
template <class Function, class... Arguments>
void Call(Function function, Arguments... arguments) {
  paraconv_error error{};
  Check(function(arguments..., &error), error);
}

// Frees a handle of the C interface.
template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle *handle) const {
    Destroy(handle);
  }
};

// The value of an enumerated property, which must lie between 0 and `last`.
template <class Enumeration>
Enumeration Enumerated(const char *property, int value, Enumeration last) {
  if (value < 0 || value > static_cast<int>(last))
    throw Failure(std::string(property) + " has the unknown value " + std::to_string(value) +
                  "; it takes 0 to " + std::to_string(static_cast<int>(last)) + ".");
  return static_cast<Enumeration>(value);
}

inline std::string Quoted(const std::string &name) { return "'" + name + "'"; }

} // namespace paraconv

#endif
