#pragma once

#include <unordered_map>

#include "data/dataset.hpp"

namespace ordq {

struct UnlabelledOptions {
  std::string by{};             ///< A column whose values go into `Rows::groups`.
  bool ignores_others = false;  ///< Otherwise a column that the data set lacks is an error.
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

  /// The same from a table at hand, whose columns are those of `plan()`.
  [[nodiscard]] Rows rows_of(Table table, Notices& notices) const;
  [[nodiscard]] const ColumnPlan& plan() const { return plan_; }

 private:
  void recode(Column& column, std::size_t feature) const;

  const Dataset& data_;
  DataSpec spec_;
  ColumnPlan plan_;
  int by_ = -1;
  /// By feature and category, also folded.
  std::vector<std::unordered_map<std::string, int>> codes_;
};

/// "3 missing or unseen values filled in with ...", for a note.
std::string filled_in(std::int64_t missing);

}  // namespace ordq
