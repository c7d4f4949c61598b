#pragma once

#include "data/doubts.hpp"
#include "infer/grouping.hpp"
#include "infer/row_roles.hpp"

namespace ordq {

/// The columns of the data that the questions name. They are expected in `Rows::extras`, and after
/// them those of `PickedLabels::annotate`.
std::vector<ExtraColumn> extra_columns(const Questions& questions);

/// Where the gold labels stand in `Rows::extras`, if there are any.
int gold_position(const Questions& questions);

/// Reads the roles of rows from those columns, part by part. It keeps references to the questions
/// and the scale, and throws InputError at a bad cell.
class RoleReader {
 public:
  RoleReader(const Questions& questions, KnownValues classes, const LabelScale& scale);

  /// Unless columns divide the rows, they are all of the sample `source`.
  RowRoles read(const Rows& rows, int source, const Rereading& reread);

  [[nodiscard]] Grouping& grouping() { return grouping_; }
  [[nodiscard]] const Grouping& grouping() const { return grouping_; }
  [[nodiscard]] const Names& strata() const { return strata_; }
  [[nodiscard]] std::int64_t clusters() const { return std::ssize(clusters_); }
  [[nodiscard]] std::int64_t weightless_rows() const { return weightless_rows_; }

 private:
  [[nodiscard]] const Column& column(const Rows& rows, std::string_view option) const;
  void read_design(const Rows& rows, RowRoles& roles);

  const Questions& questions_;
  KnownValues classes_;
  const LabelScale& scale_;
  std::vector<ExtraColumn> extras_;
  bool divides_;
  Grouping grouping_;
  std::int64_t weightless_rows_ = 0;
  Names strata_;
  std::unordered_map<std::string, int> stratum_numbers_;
  std::unordered_map<std::uint64_t, int> clusters_;  ///< By the hash of their stratum and name.
};

}  // namespace ordq
