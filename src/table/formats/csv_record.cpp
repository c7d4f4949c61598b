#include "table/formats/csv_record.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace ordq {
namespace {

std::size_t skip_spaces(std::string_view text, std::size_t i) {
  while (i < text.size() && text[i] == ' ') ++i;
  return i;
}

std::size_t field_end(std::string_view text, std::size_t i, char separator) {
  while (i < text.size() && text[i] != separator && text[i] != '\n' && text[i] != '\r') ++i;
  return i;
}

/// Where spaces part the fields, those at the end of a line start no further one.
void drop_end_of_spaces(std::string_view line, char separator,
                        std::vector<std::string_view>& fields) {
  if (separator == ' ' && fields.size() > 1 && line.ends_with(' ')) fields.pop_back();
}

std::size_t bytes_of_line_break(std::string_view rest) { return rest.starts_with("\r\n") ? 2 : 1; }

int line_breaks(std::string_view text) {
  int breaks = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i + 1).starts_with('\n'))) ++breaks;
  }
  return breaks;
}

}  // namespace

int CsvRecord::filled_fields() const {
  return static_cast<int>(std::ssize(fields_) - std::ranges::count(fields_, std::string_view()));
}

bool CsvRecord::take_quoted(std::string_view text) {
  const std::size_t first = bytes_ + 1;
  std::size_t close = text.find('"', first);
  bool escaped = false;
  while (close != std::string_view::npos && text.substr(close + 1).starts_with('"')) {
    escaped = true;
    close = text.find('"', close + 2);
  }
  if (close == std::string_view::npos) return false;
  std::string_view field = text.substr(first, close - first);
  lines_ += line_breaks(field);
  if (escaped) {
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t i = 0; i < field.size(); i += field[i] == '"' ? 2 : 1) plain += field[i];
    field = plain;
  }
  fields_.push_back(trim(field));
  bytes_ = close + 1;
  return true;
}

CsvRecord::Status CsvRecord::parse(std::string_view text, char separator, bool last) {
  fields_.clear();
  unescaped_.clear();
  lines_ = 1;
  for (bytes_ = 0;; ++bytes_) {
    if (fields_.size() > kMostColumns) return Status::kTooWide;
    bytes_ = skip_spaces(text, bytes_);
    if (bytes_ < text.size() && text[bytes_] == '"') {
      if (!take_quoted(text)) return last ? Status::kOpenQuote : Status::kCutShort;
      if (separator != ' ') bytes_ = skip_spaces(text, bytes_);
      if (field_end(text, bytes_, separator) != bytes_) return Status::kStrayQuote;
    } else {
      const std::size_t end = field_end(text, bytes_, separator);
      fields_.push_back(trim(text.substr(bytes_, end - bytes_)));
      bytes_ = end;
    }
    if (bytes_ == text.size() || text[bytes_] != separator) break;
  }
  drop_end_of_spaces(text.substr(0, bytes_), separator, fields_);
  if (!last && bytes_ + 2 > text.size()) return Status::kCutShort;  // A CR may await its LF.
  bytes_ = std::min(text.size(), bytes_ + bytes_of_line_break(text.substr(bytes_)));
  return Status::kComplete;
}

Names entries_of_list(std::string_view list) {
  CsvRecord record;
  const bool is_record = record.parse(list, ',', true) == CsvRecord::Status::kComplete &&
                         record.bytes() == list.size();
  Names entries =
      is_record ? Names(record.fields().begin(), record.fields().end()) : parts_of(list, ',');
  std::erase(entries, "");
  return entries;
}

}  // namespace ordq
