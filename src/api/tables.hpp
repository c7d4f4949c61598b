#pragma once

// Converts a caller's columns to the `Table` that a file reader would give.

#include "api/ordq.hpp"
#include "data/unlabelled.hpp"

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

/// A column that a question names, from `about` or else from `items`. Throws InputError if both
/// lack it, or it has another number of rows.
ordq::Column extra_column_of(const Data& about, const Data& items, const ExtraColumn& extra,
                             int rows);

}  // namespace ordq::api
