#pragma once

// Data that can be read, and would mislead.

#include "data/dataset.hpp"

namespace ordq {

/// A feature that numbers the rows is left out if its name agrees, unless the user has listed it.
/// Any other gets a warning.
void drop_row_numbers(const Table& table, bool are_listed, std::vector<Feature>& features,
                      Notices& notices);

/// Warns of values that lie far from all others of their feature, such as 999999 for a missing one.
/// Sets each numeric feature's range to that of the others.
void find_wild_values(const Rows& rows, std::vector<Feature>& features, Notices& notices);

/// Gathers what is doubtful in the rows of samples, part by part.
class SampleDoubts {
 public:
  /// Keeps a reference to the features, with their ranges in the labelled rows.
  explicit SampleDoubts(const std::vector<Feature>& features) : features_(features) {}

  void add(const Rows& rows);
  [[nodiscard]] Notices notices() const;

 private:
  const std::vector<Feature>& features_;
  std::int64_t blank_texts_ = 0;
  struct Wild {
    double value;
    Place place;
    std::int64_t count;
  };
  std::map<int, Wild> wild_;  ///< The first of each feature.
};

/// Nothing if no text is blank.
Notices note_blank_texts(std::int64_t count);
std::int64_t count_blank_texts(const Rows& rows);

}  // namespace ordq
