// Weka's attribute-relation file format, as OpenML serves it: with dense or sparse rows.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "table/cell_text.hpp"
#include "table/formats/column_builder.hpp"
#include "table/formats/lines.hpp"
#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

/// The words and marks of one line, up to any comment.
class ArffTokens {
 public:
  explicit ArffTokens(const Lines& lines) : lines_(lines), rest_(lines.text()) {}

  bool at_end() {
    rest_ = trim(rest_);
    return rest_.empty() || rest_.front() == '%';
  }

  /// Takes the mark if it comes next.
  bool take(char mark) {
    if (at_end() || rest_.front() != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char mark) {
    if (!take(mark)) refuse(fmt::format("`{}`", mark));
  }
  void expect_end() {
    if (!at_end()) refuse("the end of the line");
  }

  bool at_quote() { return !at_end() && (rest_.front() == '\'' || rest_.front() == '"'); }

  std::string word() {
    if (at_quote()) return quoted();
    const std::size_t length = std::ranges::find_if(rest_,
                                                    [](char c) {
                                                      return c == ',' || c == ' ' || c == '\t' ||
                                                             c == '{' || c == '}' || c == '%';
                                                    }) -
                               rest_.begin();
    if (length == 0) refuse("a name or a value");
    std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length);
    return text;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) {
    lines_.refuse(
        at_end() ? fmt::format("the line ends where {} belongs", wanted)
                 : fmt::format("{} stands where {} belongs", ticked(rest_), wanted),
        "check that the line is whole, and put quotes around a value with a space or a comma");
  }

  std::string quoted() {
    std::string text;
    for (std::size_t i = 1; i < rest_.size(); ++i) {
      char letter = rest_[i];
      if (letter == rest_.front()) {
        rest_.remove_prefix(i + 1);
        return text;
      }
      if (letter == '\\' && i + 1 < rest_.size()) {
        const std::size_t control = std::string_view("nrt").find(rest_[++i]);
        letter = control == std::string_view::npos ? rest_[i] : "\n\r\t"[control];
      }
      text += letter;
    }
    lines_.refuse("a quote is never closed", "close it on the same line");
  }

  const Lines& lines_;
  std::string_view rest_;
};

struct Attribute {
  bool numeric = false;
  std::set<std::string> values{};  ///< Those of a nominal one.
  std::string omitted{};           ///< What a sparse row means by leaving it out.
};

class ArffReader final : public TableReader {
 public:
  explicit ArffReader(const FileRequest& request)
      : lines_(request), known_(request.known.name), header_{.place = {.file = request.path}} {
    while (lines_.next()) {
      ArffTokens tokens(lines_);
      if (tokens.at_end()) continue;
      const std::string keyword = casefold(tokens.word());
      if (keyword == "@data" && !attributes_.empty()) {
        tokens.expect_end();
        return;
      }
      if (keyword == "@attribute") {
        add_attribute(tokens);
      } else if (keyword != "@relation") {
        lines_.refuse(fmt::format("the line starts with {}", ticked(keyword)),
                      "an ARFF file has `@relation`, `@attribute` lines, and then `@data`");
      }
    }
    lines_.refuse("the file ends before `@data`",
                  "copy it again, and check that it is an ARFF file");
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    TableBuilder builder(header_, uses, '.');
    builder.watch_spellings_of(known_);
    Notices notices;
    while (lines_.next()) {
      ArffTokens tokens(lines_);
      if (tokens.at_end()) continue;
      const bool sparse = tokens.take('{');
      const Names cells = sparse ? sparse_row(tokens) : dense_row(tokens);
      tokens.expect_end();
      builder.add_row({cells.begin(), cells.end()}, lines_.place().line);
      if (lines_.ended() || sparse) continue;
      notices.push_back(
          warning(fmt::format("{}:{} has no line break, so its last value, {}, may be cut short",
                              lines_.place().file, lines_.place().line, ticked(cells.back()))));
    }
    Table table = builder.take();
    table.notices = std::move(notices);
    for (const int column : header_.categorical) table.columns[column].declared = true;
    for (const int column : header_.textual) {
      table.columns[column].declared = true;
      if (uses[column] == CellUse::kWords) table.columns[column].type = ColumnType::kText;
    }
    return table;
  }

 private:
  void add_attribute(ArffTokens& tokens) {
    header_.names.push_back(tokens.word());
    require_column_limit(count_of(header_.names), lines_.place());
    if (!is_text(header_.names.back()))
      lines_.refuse("the name is not UTF-8 text", name_the_encoding());
    Attribute& attribute = attributes_.emplace_back();
    if (tokens.take('{')) {
      attribute.omitted = tokens.word();
      attribute.values.insert(attribute.omitted);
      for (tokens.take(','); !tokens.take('}'); tokens.take(','))
        attribute.values.insert(tokens.word());
      header_.categorical.push_back(count_of(attributes_) - 1);
      return;
    }
    const std::string type = casefold(tokens.word());
    attribute.numeric = type == "numeric" || type == "real" || type == "integer";
    if (attribute.numeric) attribute.omitted = "0";
    if (type == "string" || type == "date") header_.textual.push_back(count_of(attributes_) - 1);
    if (type == "date") header_.dates.push_back(count_of(attributes_) - 1);
    if (attribute.numeric || type == "string" || type == "date") return;
    lines_.refuse(fmt::format("{} is no type that ordq reads", ticked(type)),
                  "give `numeric`, `string`, `date`, or values in braces");
  }

  std::string value(ArffTokens& tokens, std::size_t column) const {
    const Attribute& attribute = attributes_[column];
    const bool is_quoted = tokens.at_quote();
    std::string text = tokens.word();
    // Some writers quote every field. Where no value can be `?`, it can only be a missing one.
    const bool may_be_value =
        !attribute.numeric && (attribute.values.empty() || attribute.values.contains("?"));
    if (text == "?" && !(is_quoted && may_be_value)) return "";
    if (attribute.numeric ? parse_number(text) || is_missing(text)
                          : attribute.values.empty() || attribute.values.contains(text))
      return text;
    lines_.refuse(
        fmt::format("{} is no value of the attribute {}", ticked(text),
                    ticked(header_.names[column])),
        attribute.numeric ? "give a number, or `?`" : "give one of its declared values, or `?`");
  }

  Names dense_row(ArffTokens& tokens) const {
    Names cells;
    cells.reserve(attributes_.size());
    do {
      if (tokens.at_end()) break;
      cells.push_back(value(tokens, cells.size()));
      tokens.take(',');  // White space alone may part the values.
    } while (cells.size() < attributes_.size());
    if (cells.size() == attributes_.size() && tokens.at_end()) return cells;
    lines_.refuse(
        fmt::format("the row has {} values than the header's {}",
                    cells.size() < attributes_.size() ? "fewer" : "more",
                    counted(count_of(attributes_), "attribute")),
        "give one value for each attribute and no weight, and quote one with a space or a comma");
  }

  Names sparse_row(ArffTokens& tokens) const {
    Names cells;
    for (const Attribute& attribute : attributes_) cells.push_back(attribute.omitted);
    std::set<std::size_t> given;
    while (!tokens.take('}')) {
      if (!given.empty()) tokens.expect(',');
      const std::string word = tokens.word();
      std::size_t column = cells.size();
      const char* end = std::to_address(word.end());
      if (std::from_chars(word.data(), end, column).ptr != end || column >= cells.size() ||
          !given.insert(column).second) {
        lines_.refuse(fmt::format("{} is no attribute's number, or stands twice", ticked(word)),
                      fmt::format("write `{{number value, ...}}` with numbers from 0 to {}",
                                  cells.size() - 1));
      }
      cells[column] = value(tokens, column);
    }
    return cells;
  }

  Lines lines_;
  std::string known_;
  TableHeader header_;
  std::vector<Attribute> attributes_;
};

}  // namespace

Format arff_format() {
  return {.name = "arff", .extensions = {".arff"}, .open = open_with<ArffReader>};
}

}  // namespace ordq::formats
