#pragma once

#include <unordered_map>

#include "data/dataset.hpp"

namespace ordq {

/// Reads further files into the features of a data set. Threads may share it.
class UnlabelledReader {
 public:
  /// Keeps a reference to `data`.
  UnlabelledReader(const Dataset& data, const DataSpec& spec);

  /// A category that the data set lacks reads as missing. Throws InputError with file and line.
  [[nodiscard]] Rows read(const std::string& path, Notices& notices) const;

 private:
  void recode(Column& column, std::size_t feature) const;

  const Dataset& data_;
  DataSpec spec_;
  ColumnPlan plan_;
  std::vector<std::unordered_map<std::string, int>>
      codes_;  ///< By feature and category, also folded.
};

}  // namespace ordq
