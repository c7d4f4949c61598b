#pragma once

#include <unordered_map>

#include "data/dataset.hpp"

namespace ordq {

/// Numbers the samples that the values of a column make, in any letter case, as they first appear.
class SampleNames {
 public:
  static constexpr int kMost = 100'000;

  /// The sample of each row, by its `group`. Throws InputError past the limit.
  Labels of(const Rows& rows);

  [[nodiscard]] const Names& names() const { return names_; }
  /// The order in which to print them: sorted if they are numbers or start with a year, and
  /// otherwise as they came, which keeps `Jan` before `Feb`.
  [[nodiscard]] Items order() const;

 private:
  std::unordered_map<std::string, int> by_spelling_;
  std::unordered_map<std::string, int> by_folded_;
  Names names_;
};

}  // namespace ordq
