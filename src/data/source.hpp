#pragma once

// From a job's files to a table.

#include "core/key.hpp"
#include "data/column_roles.hpp"

namespace ordq {

/// How the columns of the first labelled file are read. Further files must be like it.
struct ColumnPlan {
  TableHeader header{};
  std::vector<CellUse> uses{};
  int label = 0;
  bool ignores_others = false;  ///< Whether a further file may have columns that this one lacks.
  /// A further file may lack such a column if it has the one that this maps it to.
  std::map<int, int> alternatives{};

  [[nodiscard]] const std::string& file() const { return header.place.file; }
};

struct SourceTable {
  Table table;
  ColumnRoles roles;
  ColumnPlan plan{};
  Partition pools{};  ///< If the pools are three files: 0, 1 or 2 for each row.
};

/// The names that `spec` gives a role, for `FileRequest::wanted`.
Names named_columns(const DataSpec& spec);

/// The roles and the plan for a table with this header. The table itself is still empty.
SourceTable plan_source(const TableHeader& header, const DataSpec& spec, const Places& places,
                        Notices& notices);

/// Reads or generates the labelled rows. Those of several files follow one another.
SourceTable read_source(const DataSpec& spec, const Key& seed, const Places& places,
                        Notices& notices);

/// Reads a file whose columns are the plan's, in any order; those that the plan skips may be
/// absent. The table has them in the plan's order. Throws InputError for any other difference.
Table read_alike(const std::string& path, const ColumnPlan& plan, const DataSpec& spec);
/// The reader that `read_alike` takes. With `only_planned`, it may ignore all other columns.
std::unique_ptr<TableReader> open_alike(const std::string& path, const ColumnPlan& plan,
                                        const DataSpec& spec, bool only_planned = false);
/// As `read_alike` part by part, as `TableReader::read_parts`.
void read_parts_alike(const std::string& path, const ColumnPlan& plan, const DataSpec& spec,
                      const std::function<void(Table)>& take);

}  // namespace ordq
