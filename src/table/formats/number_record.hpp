#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "table/text_file.hpp"

namespace ordq {

/// The quick way through a numeric CSV file: a line of bare numbers, with points if any mark.
/// `CsvRecord` and `parse_number` make the same of such a line, and they read all others.
class NumberRecord {
 public:
  NumberRecord(std::size_t fields, char separator)
      : separator_(separator), numbers_(fields), spellings_(fields) {}

  /// False unless the file's text starts with such a line, whole and with all its fields.
  bool parse(const TextFile& file);

  [[nodiscard]] std::span<const double> numbers() const { return numbers_; }
  /// The text of a field, but empty for one of digits alone, without a leading 0.
  [[nodiscard]] std::string_view spelling(std::size_t field) const { return spellings_[field]; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  char separator_;
  std::vector<double> numbers_;
  std::vector<std::string_view> spellings_;
  std::size_t bytes_ = 0;
};

}  // namespace ordq
