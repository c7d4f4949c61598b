#pragma once

#include <stdexcept>

#include "api/options.hpp"

namespace ordq::api {

/// Callers know the standard's exceptions only. A front end with words of its own for the options
/// catches this type, and words `cause` anew.
class BadInput : public std::invalid_argument {
 public:
  explicit BadInput(const InputError& error)
      : std::invalid_argument(error.report(as_field)), cause_(error) {}

  [[nodiscard]] const InputError& cause() const { return cause_; }

 private:
  InputError cause_;
};

template <class Work>
auto with_standard_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw BadInput(error);
  }
}

}  // namespace ordq::api
