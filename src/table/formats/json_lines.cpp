// JSON Lines: an object on each line. A first pass finds the columns, and a second reads them.

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "table/formats/column_builder.hpp"
#include "table/formats/lines.hpp"
#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

namespace ondemand = simdjson::ondemand;

/// A place within the objects, such as `user.age` or `choices[0].text`.
struct JsonField {
  /// The member that came next when last seen. Most lines have their keys in the same order.
  struct Successor {
    const JsonField* parent = nullptr;  ///< `a.b` may be a key, and also `b` within `a`.
    std::string key{};
    JsonField* field = nullptr;
  };

  std::string name{};
  int depth = 0;
  bool in_list = false;
  bool is_wanted = false;
  Successor first_member{};
  Successor next_sibling{};
  std::map<int, JsonField*> items{};  ///< Those of a list that are visited, by their index.

  std::int64_t values = 0;  ///< Objects do not count.
  bool has_text = false;
  bool has_other = false;  ///< Than text and null.
  bool is_vector = false;  ///< A wanted list of fractions. Its items take its place.

  int column = -1;  ///< Set if it is read.
  std::string list_text{};
};

/// As Python's `json.dumps` spells it, so that equal lists are one category in every format.
std::string list_spelling(std::string_view raw) {
  constexpr std::size_t kLongestCategory = 4096;  // This also bounds the recursion of `dump`.
  if (raw.size() > kLongestCategory) return std::string(raw);
  const auto list = nlohmann::ordered_json::parse(raw, nullptr, false);
  if (list.is_discarded()) return std::string(raw);
  std::string text;
  for (const char letter : list.dump(0, ' ', true)) {
    if (letter != '\n') text += letter;
    if (letter == '\n' && text.back() == ',') text += ' ';
  }
  return text;
}

/// As a CSV file would have it. Python also writes `NaN` and `Infinity`.
std::string_view scalar_spelling(ondemand::value& value, std::string_view token) {
  if (token.starts_with('"')) {
    std::string_view text;
    // Half of a surrogate pair, at the end of a text that was cut short, stays escaped.
    return trim(value.get(text) == simdjson::SUCCESS ? text : token.substr(1, token.size() - 2));
  }
  if (token.starts_with('-') || (token.front() >= '0' && token.front() <= '9'))
    return token.ends_with(".0") ? token.substr(0, token.size() - 2) : token;
  if (token == "null" || token == "NaN") return "";
  if (token == "true") return "True";
  if (token == "false") return "False";
  if (token == "Infinity") return token;
  throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

class JsonLinesReader final : public TableReader {
 public:
  explicit JsonLinesReader(const FileRequest& request)
      : request_(request), header_{.place = {.file = request.path}} {
    refuse_pipe(request.path, "jsonl");
    for (const std::string& name : request.wanted) wanted_.insert(casefold(name));
    unseen_ = wanted_;
    std::int64_t rows = 0;
    for (Lines lines(request); lines.next();) {
      visit_line(lines);
      ++rows;
      if (request.only_wanted && unseen_.empty()) break;
    }
    if (rows == 0)
      throw InputError("the file is empty", header_.place, "give a line for each item");
    list_columns(rows);
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    Table whole;
    read_in_parts(uses, std::numeric_limits<std::size_t>::max(),
                  [&](Table table) { whole = std::move(table); });
    return whole;
  }

  void read_parts(const std::vector<CellUse>& uses,
                  const std::function<void(Table)>& take) override {
    read_in_parts(uses, std::size_t{1} << 20U, take);
  }

 private:
  void list_columns(std::int64_t rows) {
    // A map with keys of each line's own would give a table whose size is quadratic in the file's.
    constexpr std::size_t kManyFields = 1000;
    constexpr std::int64_t kRowsPerRareKey = 100;
    Names rare;
    for (JsonField& field : fields_) {
      if (field.values == 0 || field.is_vector) continue;
      if (field.in_list && !field.is_wanted) {
        header_.within_lists.push_back(field.name);
      } else if (!field.is_wanted && fields_.size() > kManyFields &&
                 field.values * kRowsPerRareKey < rows) {
        rare.push_back(field.name);
      } else {
        if (field.has_text && !field.has_other) header_.textual.push_back(count_of(columns_));
        header_.names.push_back(field.name);
        columns_.push_back(&field);
      }
    }
    require_column_limit(count_of(columns_), header_.place);
    if (!rare.empty() && request_.earlier == nullptr)
      notices_.push_back(
          omission(fmt::format("keys that under 1% of the lines have are left out: {}, such as {}",
                               counted(count_of(rare), "key"), ticked(rare.back()))));
  }

  void read_in_parts(const std::vector<CellUse>& uses, std::size_t part_bytes,
                     const std::function<void(Table)>& take) {
    is_reading_ = true;
    for (int j = 0; j < count_of(uses); ++j)
      columns_[j]->column = uses[j] == CellUse::kSkip ? -1 : j;
    TableBuilder builder(header_, uses, '.');
    builder.watch_spellings_of(request_.known.name);
    std::size_t bytes = 0;
    const auto hand_over = [&] {
      Table part = builder.take();
      for (const int j : header_.textual) {
        if (uses[j] == CellUse::kWords) part.columns[j].type = ColumnType::kText;
      }
      part.notices = std::exchange(notices_, {});
      take(std::move(part));
      bytes = 0;
    };
    for (Lines lines(request_); lines.next(); bytes += lines.text().size() + uses.size()) {
      if (bytes > part_bytes) hand_over();
      cells_.assign(uses.size(), {});
      visit_line(lines);
      builder.add_row(cells_, lines.place().line);
    }
    hand_over();
  }

  void visit_line(const Lines& lines) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";  // Joined files have several.
    std::string_view text = lines.text();
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    padded_line_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    try {
      ondemand::document line =
          parser_.iterate(padded_line_.data(), text.size(), padded_line_.size());
      visit_object(line.get_object(), root_);
      if (line.current_location().error() == simdjson::SUCCESS)
        throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      if (error.error() == simdjson::UTF8_ERROR)
        lines.refuse("the file is not UTF-8 text", name_the_encoding());
      if (error.error() == simdjson::DEPTH_ERROR)
        lines.refuse(fmt::format("the object is more than {} levels deep", kMostLevels),
                     "keep only the fields that are needed");
      lines.refuse("the line is not a JSON object", "give each item one, on a line of its own");
    }
  }

  void visit_object(ondemand::object object, JsonField& field) {
    JsonField::Successor* expected = &field.first_member;
    for (ondemand::field member : object) {
      const std::string_view key = member.unescaped_key();
      if (expected->parent != &field || expected->key != key) {
        const std::string prefix = &field == &root_ ? "" : field.name + '.';
        *expected = {&field, std::string(key),
                     &field_named(prefix + std::string(trim(key)), field)};
      }
      JsonField& own = *expected->field;
      visit_value(member.value(), own);
      expected = &own.next_sibling;
    }
  }

  void visit_value(ondemand::value value, JsonField& field) {
    if (&field == &ignored_) return;
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) return visit_object(value.get_object(), field);
    if (!is_reading_) note_value(token, field);
    if (token.starts_with('[')) return visit_list(value.get_array(), field);
    if (field.column >= 0) cells_[field.column] = scalar_spelling(value, trim(token));
  }

  void note_value(std::string_view token, JsonField& field) {
    if (field.values++ == 0 && field.is_wanted) unseen_.erase(casefold(field.name));
    field.has_text |= token.starts_with('"');
    field.has_other |= !token.starts_with('"') && !token.starts_with("null");
  }

  void visit_list(ondemand::array list, JsonField& field) {
    if (field.column >= 0) {
      cells_[field.column] = field.list_text = list_spelling(trim(list.raw_json().value()));
      list.reset().value();
    } else if (!is_reading_) {
      choose_items(list.raw_json(), field);
      list.reset().value();
    }
    auto next = field.items.begin();
    for (int index = 0; ondemand::value item : list) {
      if (next == field.items.end()) break;
      if (index++ == next->first) visit_value(item, *next++->second);
    }
  }

  /// Those that wanted names reach into, and the first one, whose names are suggested.
  void choose_items(std::string_view raw, JsonField& field) {
    const auto choose = [&](int index) -> JsonField& {
      JsonField*& item = field.items[index];
      if (item == nullptr)
        item = &field_named(fmt::format("{}[{}]", field.name, index), field, true);
      return *item;
    };
    if (field.is_wanted && request_.earlier == nullptr && field.name != request_.known.name &&
        raw.find_first_of("\"[{", 1) == std::string_view::npos &&
        raw.find('.') != std::string_view::npos) {
      field.is_vector = true;
      const auto commas = std::ranges::count(raw, ',');
      require_column_limit(commas, header_.place);
      for (int index = 0; index <= commas; ++index) choose(index).is_wanted = true;
    }
    if (!field.items.empty()) return;
    choose(0);
    const std::string start = casefold(field.name) + '[';
    for (auto name = wanted_.lower_bound(start); name != wanted_.end() && name->starts_with(start);
         ++name) {
      int index = 0;
      std::from_chars(name->data() + start.size(), name->data() + name->size(), index);
      choose(std::max(index, 0));
    }
  }

  JsonField& field_named(const std::string& name, const JsonField& parent, bool is_item = false) {
    if (is_reading_ && !by_name_.contains(name)) return ignored_;
    if (parent.depth == kMostLevels) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    if (!is_text(name)) throw simdjson::simdjson_error(simdjson::UTF8_ERROR);
    JsonField*& field = by_name_[name];
    if (field == nullptr)
      field = &fields_.emplace_back(JsonField{.name = name,
                                              .depth = parent.depth + 1,
                                              .in_list = parent.in_list || is_item,
                                              .is_wanted = wanted_.contains(casefold(name))});
    return *field;
  }

  static constexpr int kMostLevels = 100;

  FileRequest request_;
  TableHeader header_;
  Notices notices_;
  std::set<std::string> wanted_;  ///< Folded.
  std::set<std::string> unseen_;  ///< Those of them that no line has had yet.

  JsonField root_;
  JsonField ignored_;             ///< Stands for all that the first pass did not reach.
  std::deque<JsonField> fields_;  ///< In the order of their first lines.
  std::unordered_map<std::string, JsonField*> by_name_;
  std::vector<JsonField*> columns_;

  ondemand::parser parser_;
  std::string padded_line_;
  bool is_reading_ = false;  ///< False in the first pass.
  std::vector<std::string_view> cells_;
};

}  // namespace

Format jsonl_format() {
  return {.name = "jsonl", .extensions = {".jsonl", ".ndjson"}, .open = open_with<JsonLinesReader>};
}

}  // namespace ordq::formats
