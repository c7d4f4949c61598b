#pragma once

// From a job's files to a table.

#include "core/key.hpp"
#include "data/column_roles.hpp"
#include "data/csv.hpp"

namespace ordq {

/// How the columns of the first labelled file are read. Further files must be like it.
struct ColumnPlan {
  std::string file{};
  Names names{};
  std::vector<CellUse> uses{};
  int label = 0;
};

struct SourceTable {
  Table table;
  ColumnRoles roles;
  ColumnPlan plan{};
};

/// Reads or generates the labelled rows. Those of a folder's numbered files follow one another.
SourceTable read_source(const DataSpec& spec, const Key& seed, const Places& places,
                        Notices& notices);

/// Reads a file whose columns are the plan's, in any order; those that the plan skips may be
/// absent. The table has them in the plan's order. Throws InputError for any other difference.
Table read_alike(const std::string& path, const ColumnPlan& plan, const CsvOptions& options);

}  // namespace ordq
