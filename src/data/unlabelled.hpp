#pragma once

#include "data/dataset.hpp"
#include "table/known_values.hpp"

namespace ordq {

/// A column that is wanted besides the features.
struct ExtraColumn {
  std::string option;  ///< The one that names it.
  std::string name;
  std::string other_name{};  ///< It serves in a file without a column of the first name.
  CellUse use = CellUse::kWords;
};

struct UnlabelledOptions {
  std::vector<ExtraColumn> extras{};  ///< They go into `Rows::extras`, under the names that served.
  bool ignores_others = false;        ///< Otherwise a column that the data set lacks is an error.
};

/// Reads further files into the features of a data set. Threads may share it.
class UnlabelledReader {
 public:
  /// Keeps a reference to `data`.
  UnlabelledReader(const Dataset& data, DataSpec spec, const UnlabelledOptions& options = {});

  /// A category that the data set lacks reads as missing. Throws InputError with file and line.
  [[nodiscard]] Rows read(const std::string& path, Notices& notices) const;

  /// The same part by part, so that memory does not grow with a CSV file.
  void read_parts(const std::string& path, Notices& notices,
                  const std::function<void(const Rows&)>& take) const;

  /// The rows at these ascending positions, with all of the file's columns.
  [[nodiscard]] Table read_whole_rows(const std::string& path,
                                      std::span<const std::int64_t> rows) const;

  /// The rows of a table at hand, whose columns are those of `plan()`.
  [[nodiscard]] Rows rows_of(Table table, Notices& notices) const;
  [[nodiscard]] const ColumnPlan& plan() const { return plan_; }

 private:
  /// Returns its position in the plan.
  int plan_column(const std::string& name, const ExtraColumn& extra);
  void recode(Column& column, std::size_t feature, UnseenValues& unseen) const;

  const Dataset& data_;
  DataSpec spec_;
  ColumnPlan plan_;
  std::vector<std::pair<int, int>> extras_;  ///< The positions of both names of each.
  std::vector<KnownValues> categories_;      ///< Of each feature.
};

/// "3 missing or unseen values filled in with ...", for a note.
std::string filled_in(std::int64_t missing);

}  // namespace ordq
