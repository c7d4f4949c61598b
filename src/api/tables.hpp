#pragma once

// Converts a caller's columns to the `Table` that a file reader would give.

#include "api/ordq.hpp"
#include "data/unlabelled.hpp"
#include "infer/quantifier.hpp"

namespace ordq::api {

/// A column's position, by its exact name or else in any letter case. Throws InputError unless
/// exactly one name matches.
int position_of(const std::string& name, const Names& names);

/// The data's columns, and last one for the labels. Columns without names are numbered from 1.
TableHeader header_of(const Data& data);

/// `labels` may be null. `order` is that in which columns without names are expected.
/// Throws InputError if a column that the plan uses is absent, or if lengths differ.
Table table_of(const Data& data, const Names* labels, const ColumnPlan& plan,
               const Items& order = {});

/// Adds the columns that questions name, from `about` or else from `items`. Throws InputError if
/// both lack one, or it has another number of rows.
void add_extras(const std::vector<ExtraColumn>& extras, const Data& about, const Data& items,
                Rows& rows);

/// Reads a caller's columns as a model takes them. It keeps a reference to the preprocessor.
class DataReader {
 public:
  explicit DataReader(const Preprocessor& preprocessor);

  /// `outputs` holds just the items or, with `of_members`, the output of each ensemble member.
  [[nodiscard]] std::vector<Rows> rows_of(const std::vector<const Data*>& outputs,
                                          bool of_members) const;
  /// The items with their `extras`, as `add_extras` finds them, in parts that fit the cache.
  void read_parts(const Data& items, const std::vector<ExtraColumn>& extras, const Data& about,
                  const std::function<void(const Rows&)>& take) const;

 private:
  [[nodiscard]] Table table_from(const Data& data) const;

  const Preprocessor& preprocessor_;
  UnlabelledReader reader_;
};

}  // namespace ordq::api
