#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/message.hpp"
#include "core/text.hpp"

namespace ordq {

/// A spot in the user's input. Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string file{};
  std::int64_t line = 0;
  int column = 0;
  int width = 0;
  std::string excerpt{};  ///< The line's text, shown with a mark under the spot.
};

/// Where each key of a job stands, by its dotted path.
class Places {
 public:
  void set(const std::string& path, Place place) { places_[path] = std::move(place); }
  /// An absent key gives the place of its table, and the empty path that of the file.
  [[nodiscard]] Place of(std::string path) const;

 private:
  std::map<std::string, Place> places_;
};

/// One fault in the input: its cause, where it is, and how to mend it.
struct Problem {
  Message cause;
  Place place{};
  Message fix{};
};

/// Bad input or usage. `what()` is its report in the words of a job.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::vector<Problem>& problems);
  InputError(Message cause, Place place, Message fix);

  [[nodiscard]] const std::vector<Problem>& problems() const { return problems_; }
  /// Each problem starts with `error:`.
  [[nodiscard]] std::string report(const Wording& wording) const;

 private:
  std::vector<Problem> problems_;
};

/// Collects problems, so that one attempt reports them all.
class Problems {
 public:
  /// Ignores a problem that it already holds.
  void add(Message cause, Place place, Message fix);
  void throw_if_any() const;

 private:
  std::vector<Problem> problems_;
};

/// The text of `errno`.
std::string system_error_text();

}  // namespace ordq
