#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace ordq {

inline constexpr int kMostColumns = 100'000;

/// One record of a CSV file (RFC 4180, with any line ending and spaces around the fields).
class CsvRecord {
 public:
  enum class Status : std::uint8_t {
    kComplete,
    kCutShort,    ///< More of the file is needed.
    kOpenQuote,   ///< The file ends within quotes.
    kStrayQuote,  ///< Text follows a closing quote.
    kTooWide,     ///< It has more than `kMostColumns` fields.
  };

  /// Splits off the record at the start of `text`. `last` says that the file ends with `text`.
  Status parse(std::string_view text, char separator, bool last);

  /// Trimmed and unquoted. They point into the text or into this record.
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  [[nodiscard]] int filled_fields() const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// The lines that the record takes; quoted fields may hold line breaks.
  [[nodiscard]] int lines() const { return lines_; }

 private:
  /// Reads the field whose opening quote is at `bytes_`; false if the quote is not closed.
  bool take_quoted(std::string_view text);

  std::vector<std::string_view> fields_;
  std::deque<std::string> unescaped_;
  std::size_t bytes_ = 0;
  int lines_ = 0;
};

/// The entries of a list such as `a,"b, c"`, without empty ones. Quotes that CSV does not allow
/// are text.
std::vector<std::string> entries_of_list(std::string_view list);

}  // namespace ordq
