#pragma once

// Data that can be read, and would mislead.

#include "data/dataset.hpp"
#include "data/label_scale.hpp"

namespace ordq {

/// A feature that numbers the rows is left out. If the user has listed it, or it is the only one,
/// it gets a warning.
void drop_row_numbers(const Table& table, bool are_listed, std::vector<Feature>& features,
                      Notices& notices);

/// Warns of values that lie far from all others of their feature, such as 999999 for a missing one.
/// Sets each numeric feature's range, which includes them, as the model learns what they mean.
void find_wild_values(const Rows& rows, std::vector<Feature>& features, Notices& notices);

/// For a label that cuts or bins divide. Throws InputError at a code such as -999 far from the
/// other numbers of these rows, and warns of any other number that stands apart.
void check_label_values(const Table& table, const Column& column, const Items& rows,
                        Notices& notices);

/// A warning if a weight is a code such as 999, far from the others. Those are of these rows.
std::optional<Notice> warn_of_wild_weight(const Table& table, const std::string& column,
                                          const Items& rows, const Reals& weights);

/// The first of these gold numbers that stands for a missing value or is a slip, to judge by the
/// labelled rows' numbers, or if those are unknown by the cuts. NaN is no number.
std::optional<int> first_implausible_gold(const Reals& numbers, const LabelScale& scale,
                                          const Reals& cuts);

/// Gathers what is doubtful in the rows of samples, part by part.
class SampleDoubts {
 public:
  void add(const Rows& rows);
  void add_weights(const Table& table, const std::string& column, const Reals& weights);
  [[nodiscard]] Notices notices() const;

 private:
  std::int64_t blank_texts_ = 0;
  std::optional<Notice> wild_weight_;
};

/// Nothing if no text is blank.
Notices note_blank_texts(std::int64_t count);
std::int64_t count_blank_texts(const Rows& rows);

}  // namespace ordq
