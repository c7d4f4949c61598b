// The format of SVMlight and LIBSVM: `label [qid:N] index:value ... [# comment]`.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "table/cell_text.hpp"
#include "table/formats/column_builder.hpp"
#include "table/formats/lines.hpp"
#include "table/formats/list.hpp"

namespace ordq::formats {
namespace {

constexpr const char* kSvmlightFix = "write each item as `label index:value index:value ...`";

/// Removes the first word from `text` and returns it; empty at the end.
std::string_view pop_word(std::string_view& text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  const auto* first = std::ranges::find_if_not(text, is_space);
  const std::string_view word(first, std::find_if(first, text.end(), is_space));
  text = {word.end(), text.end()};
  return word;
}

/// Few features, or mostly filled ones, become columns named by their indices, as a CSV file would
/// have them. Others stay sparse.
class SvmlightReader final : public TableReader {
 public:
  explicit SvmlightReader(const FileRequest& request)
      : header_{.names = {"label"}, .place = {.file = request.path}} {
    for (Lines lines(request); lines.next();) add_line(lines);
    header_.first_index = std::ranges::count(entries_.columns, 0) > 0 ? 0 : 1;
    if (request.earlier != nullptr) {
      follow(*request.earlier);
      return;
    }
    constexpr Index kFewFeatures = 1000;
    const bool filled = 4 * std::ssize(entries_.values) >= entries_.width * count_of(labels_);
    header_.sparse = entries_.width > (filled ? kMostColumns : kFewFeatures + 1);
    if (has_queries()) {
      header_.names.emplace_back("qid");
      header_.auxiliary = {1};
    }
    for (Index index = *header_.first_index; index < entries_.width && !header_.sparse; ++index)
      header_.names.push_back(std::to_string(index));
  }

  [[nodiscard]] const TableHeader& header() const override { return header_; }

  Table read(const std::vector<CellUse>& uses) override {
    const int leading = count_of(header_.names) > 1 && header_.names[1] == "qid" ? 2 : 1;
    std::vector<CellUse> leading_uses = uses;
    std::fill(leading_uses.begin() + leading, leading_uses.end(), CellUse::kSkip);
    TableBuilder builder(header_, leading_uses, '.');
    for (std::size_t row = 0; row < labels_.size(); ++row)
      builder.add_row({labels_[row], queries_[row]}, lines_[row]);
    Table table = builder.take();
    table.notices = notices_;
    if (header_.sparse) table.sparse = std::move(entries_);
    if (header_.sparse || count_of(header_.names) == leading) return table;

    // An index that the first file lacks has no column, as no classifier has learnt anything of it.
    const int first_index = *header_.first_index;
    const std::span<Column> features = std::span(table.columns).subspan(leading);
    for (Column& column : features) column.numbers.resize(labels_.size());
    for (int row = 0; row < table.rows(); ++row) {
      entries_.for_each(row, [&](int index, double value) {
        if (index >= first_index && index - first_index < std::ssize(features))
          features[index - first_index].numbers[row] = value;
      });
    }
    return table;
  }

 private:
  [[nodiscard]] bool has_queries() const {
    return std::ranges::any_of(queries_, [](const std::string& query) { return !query.empty(); });
  }

  /// scikit-learn counts indices from 0 and LIBSVM from 1, so two files may be a column apart.
  void follow(const TableHeader& earlier) {
    const std::string fix = "write all files with one program";
    if (!earlier.first_index)
      throw InputError(fmt::format("this is svmlight, and {} is not", earlier.place.file),
                       header_.place, fix);
    // The earlier names may end with a column to group by, which is no feature.
    if (std::ranges::count(earlier.auxiliary, 1) > 0 ||
        (has_queries() && std::ranges::count(earlier.names, "qid", casefold) > 0))
      header_.names.emplace_back("qid");
    for (int index = *earlier.first_index; const std::string& name : earlier.names) {
      if (earlier.sparse || name != std::to_string(index)) continue;
      header_.names.push_back(name);
      ++index;
    }
    if (header_.first_index != earlier.first_index) {
      const std::string doubt =
          fmt::format("only one of {} and {} has the index 0, so their features may be shifted",
                      earlier.place.file, header_.place.file);
      const bool longer =
          !earlier.sparse && std::to_string(entries_.width - 2) == header_.names.back();
      if (!earlier.sparse && (header_.first_index == 0 || longer))
        throw InputError(doubt, header_.place, fix);
      notices_.push_back(warning(doubt));
    }
    header_.sparse = earlier.sparse;
    header_.first_index = earlier.first_index;
  }

  void add_line(const Lines& lines) {
    std::string_view rest = lines.text().substr(0, lines.text().find('#'));
    const std::string_view label = pop_word(rest);
    if (label.empty()) return;
    lines.require_ending();
    if (!parse_number(label))
      lines.refuse(fmt::format("the label {} is not a number", ticked(label)), kSvmlightFix);
    labels_.emplace_back(label);
    lines_.push_back(lines.place().line);
    std::string& query = queries_.emplace_back();
    std::vector<std::pair<int, double>> pairs;
    for (std::string_view word = pop_word(rest); !word.empty(); word = pop_word(rest)) {
      if (word.starts_with("qid:") && pairs.empty() && query.empty()) {
        query = word.substr(4);
        continue;
      }
      int index = -1;
      const char* colon = std::from_chars(word.begin(), word.end(), index).ptr;
      const std::string_view after(colon, word.end());
      const std::optional<double> value =
          after.starts_with(':') ? parse_number(after.substr(1)) : std::nullopt;
      if (index < 0 || !value)
        lines.refuse(fmt::format("{} is not an index and a number", ticked(word)), kSvmlightFix);
      pairs.emplace_back(index, *value);
    }
    std::ranges::sort(pairs);
    for (int previous = -1; const auto& [index, value] : pairs) {
      if (std::exchange(previous, index) == index)
        lines.refuse(fmt::format("the index {} stands twice", index), kSvmlightFix);
      entries_.add(index, value);
      entries_.width = std::max(entries_.width, Index{index} + 1);
    }
    entries_.end_row();
  }

  TableHeader header_;
  Notices notices_;
  Names labels_;
  Names queries_;
  std::vector<std::int64_t> lines_;
  SparseRows entries_{.width = 1};
};

}  // namespace

Format svmlight_format() {
  return {.name = "svmlight",
          .extensions = {".svm", ".svmlight", ".libsvm"},
          .open = open_with<SvmlightReader>,
          .label = "label"};
}

}  // namespace ordq::formats
