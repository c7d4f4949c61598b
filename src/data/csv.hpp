#pragma once

#include "data/csv_layout.hpp"
#include "data/table.hpp"

namespace ordq {

inline constexpr int kMostColumns = 100'000;
inline constexpr std::size_t kMostRecordBytes = std::size_t{64} << 20U;

/// What to make of a column's cells.
enum class CellUse : std::uint8_t {
  kSkip,
  kValues,
  kWords,  ///< Numbers stay text too, so that `1.10` and long identifiers keep their digits.
};

/// Reads a CSV file in two steps, so that the caller can choose the columns by name.
/// Both throw InputError with the file and the line.
class CsvReader {
 public:
  CsvReader(const std::string& path, const CsvOptions& options, const KnownColumn& known);

  [[nodiscard]] const CsvLayout& layout() const { return layout_; }

  /// `uses` has an entry for each name of the layout.
  Table read(const std::vector<CellUse>& uses);

 private:
  TextFile file_;
  CsvOptions options_;
  CsvLayout layout_;
};

}  // namespace ordq
