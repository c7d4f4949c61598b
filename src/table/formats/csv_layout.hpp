#pragma once

#include <cstdint>
#include <optional>

#include "core/text.hpp"
#include "table/text_file.hpp"

namespace ordq {

/// What the user says about a file of text or a workbook; the rest is found out.
struct CsvOptions {
  bool header = true;
  std::optional<char> separator{};
  std::optional<char> decimal{};
  std::string encoding{};
  std::string sheet{};
};

/// How the table lies in a CSV file.
struct CsvLayout {
  char separator = ',';
  Names names{};                      ///< Without a header, the column numbers from 1.
  std::size_t data_offset = 0;        ///< The bytes before the first row.
  std::int64_t first_line = 1;        ///< The line at that offset.
  std::int64_t header_line = 0;       ///< 0 without a header.
  int title_lines = 0;                ///< Lines with text that stand above the table.
  std::int64_t last_header_line = 0;  ///< Of further header rows, which are skipped; or 0.
};

/// A column that the file must have.
struct KnownColumn {
  std::string name;
  bool may_stand_alone = false;  ///< Whether the file may have no other.
};

/// Looks at the start of the file. The header is the line that names the known column, and
/// the separator is the one that gives most lines the same number of fields.
CsvLayout find_layout(const TextFile& file, const CsvOptions& options, const KnownColumn& known);

}  // namespace ordq
