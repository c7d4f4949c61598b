#pragma once

// A caller's columns as the tables that files become.

#include "api/ordq.hpp"
#include "data/unlabelled.hpp"

namespace ordq::api {

/// Of a column, as it is spelt or else in any case. Throws InputError unless there is just one.
int position_of(const std::string& name, const Names& names);

/// The labels follow the other columns. Columns without names are numbered from 1.
TableHeader header_of(const Data& data);

/// `labels` may be null. `listed` is the order in which columns without names are expected.
/// Throws InputError if a column that the plan uses is absent, or if lengths
/// differ.
Table table_of(const Data& data, const Names* labels, const ColumnPlan& plan,
               const Items& listed = {});

/// Throws InputError if the data lack it, or it has another number of rows.
ordq::Column extra_column_of(const Data& data, const ExtraColumn& extra, int rows);

}  // namespace ordq::api
