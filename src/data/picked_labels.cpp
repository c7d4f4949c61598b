#include "data/picked_labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

constexpr const char* kPickAgain =
    "give the data that it was picked from, with their rows unchanged";

/// What is left of a text whatever a spreadsheet does to its case, its quotes and its encoding.
std::string essence_of(std::string_view text) {
  std::string ascii(text);
  std::erase_if(ascii, [](unsigned char letter) { return letter > 127; });
  ascii = canonical_name(ascii);
  std::erase_if(ascii, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  const std::optional<int> truth = truth_value(ascii);
  return truth ? std::to_string(*truth) : ascii;
}

/// Nothing if that cannot be told, as for a date, which a spreadsheet writes in its own way.
std::optional<bool> is_copy(const std::string& copy, const std::string& text) {
  if (is_missing(trim(text)) || is_date(text)) return std::nullopt;
  const std::optional<double> first = number_with_any_mark(copy);
  const std::optional<double> second = number_with_any_mark(text);
  if (first && second) return std::abs(*first - *second) <= 1e-5 * std::abs(*second);
  return casefold(copy) == casefold(text) || essence_of(copy) == essence_of(text);
}

/// A spreadsheet may keep only three digits of a number.
std::optional<bool> is_copy(const std::string& copy, const Feature& feature, double value) {
  if (std::isnan(value)) return std::nullopt;
  const std::optional<double> number = number_with_any_mark(copy);
  if (!feature.categories.empty()) {
    const std::string& category = feature.categories[static_cast<int>(value)];
    if (is_copy(copy, alias_of(feature.aliases, category)).value_or(false)) return true;
    // The copy may be the value label of a code.
    return parse_number(category) && !number ? std::nullopt : is_copy(copy, category);
  }
  if (!number) return std::nullopt;
  return std::abs(*number - value) <= 0.01 * std::abs(value) + 1e-9;
}

/// Each round gives an estimate: the labels of earlier rounds as they are, and its own as a draw
/// from the rest. These are their weights, by the precisions that simple random draws would have
/// (Farquhar et al., 2021).
Vector round_weights(const Vector& labels, double rows) {
  Vector precisions = labels;
  double left = std::max(rows, labels.sum() + 1);
  for (Index round = 0; round < labels.size(); left -= labels[round++])
    precisions[round] /= left * (left - labels[round]);
  return precisions / precisions.sum();
}

double rows_represented(const PickedFile& file) {
  double sum = 0;
  for (const int position : file.labelled) sum += file.weight(position);
  return sum;
}

/// Calls `visit` with each column's name and a test of whether a text is a copy of a row's cell.
void for_each_column(const Dataset& layout, const Rows& rows, const auto& visit) {
  for (Index j = 0; const Feature& feature : layout.features) {
    visit(feature.name, [&](const std::string& copy, int row) {
      return is_copy(copy, feature, rows.values(row, j));
    });
    ++j;
  }
  for (const Column& extra : rows.extras) {
    visit(extra.name, [&](const std::string& copy, int row) {
      return extra.is_word(row) ? is_copy(copy, extra.text(row))
                                : is_copy(copy, Feature{}, extra.numbers[row]);
    });
  }
  if (layout.text_column < 0) return;
  visit(layout.plan.header.names[layout.text_column],
        [&](const std::string& copy, int row) { return is_copy(copy, rows.texts[row]); });
}

}  // namespace

PickedLabels::PickedLabels(const Names& paths, const Names& classes) {
  std::map<std::int64_t, int> rounds_of_row;
  double data_rows = 0;
  for (const std::string& path : paths) {
    Round round{.file = PickedFile::read(path, classes)};
    for (int position = 0; const std::int64_t row : round.file.rows) round.by_row[row] = position++;
    for (const Round& earlier : rounds_) {
      if (std::ranges::equal(earlier.by_row, round.by_row, {},
                             &decltype(by_row_)::value_type::first,
                             &decltype(by_row_)::value_type::first))
        throw InputError("the file has the same rows as " + earlier.file.table.file, {.file = path},
                         "give each pick once, with all its labels in one file");
    }
    for (const int position : round.file.labelled) ++rounds_of_row[round.file.rows[position]];
    data_rows = std::max(data_rows, rows_represented(round.file));
    rounds_.push_back(std::move(round));
  }
  // Files that share a labelled row were picked without knowing of each other.
  const bool are_rounds =
      std::ranges::all_of(rounds_of_row, [](const auto& row) { return row.second == 1; });
  const Vector shares =
      round_weights(vector_of(column_of<Reals>(
                        rounds_, [](const Round& own) { return own.file.labelled.size(); })),
                    data_rows);
  labels_.columns.resize(1);
  labels_.columns[0].name = "gold";
  for (Index number = 0; number < shares.size(); ++number) {
    const PickedFile& file = rounds_[number].file;
    const Column& gold = file.table.columns[2];
    const double later = are_rounds ? shares.tail(shares.size() - number - 1).sum() : 0;
    Items added;
    for (const int position : file.labelled) {
      const auto [entry, is_new] = by_row_.try_emplace(file.rows[position], count_of(weights_));
      if (is_new) {
        weights_.push_back(later);
        added.push_back(position);
      } else if (canonical_name(labels_.columns[0].text(entry->second)) !=
                 canonical_name(gold.text(position))) {
        throw InputError("the row has another label in " + labels_.place(entry->second).file,
                         file.table.place(position), "decide on one");
      }
      weights_[entry->second] += shares[number] * file.weight(position);
    }
    Table part = file.table.subset(added);
    part.columns = {part.columns[2]};
    labels_.append(part);
  }
}

double PickedLabels::skipped_share() const {
  double most = 0;
  for (const Round& round : rounds_) most = std::max(most, round.file.skipped_share);
  return most;
}

std::pair<Column, Reals> PickedLabels::at(std::int64_t first, int count) const {
  Column labels{
      .name = "gold", .numbers = Reals(count, NAN), .words = Labels(count, 0), .spellings = {""}};
  Reals weights(count);
  for (auto row = by_row_.lower_bound(first); row != by_row_.end() && row->first < first + count;
       ++row) {
    labels.words[row->first - first] = count_of(labels.spellings);
    labels.spellings.push_back(labels_.columns.front().text(row->second));
    weights[row->first - first] = weights_[row->second];
  }
  return {std::move(labels), std::move(weights)};
}

void PickedLabels::annotate(const Dataset& layout, Rows& rows) {
  auto [labels, weights] = at(rows_seen_, rows.count());
  compare(layout, rows);
  rows.extras.push_back({.numbers = std::move(weights)});
  rows.extras.push_back(std::move(labels));
}

void PickedLabels::compare(const Dataset& layout, const Rows& rows) {
  has_columns_ = layout.text_column >= 0 || !layout.features.empty();
  const std::int64_t first = std::exchange(rows_seen_, rows_seen_ + rows.count());
  for (Round& round : rounds_) {
    const Table& table = round.file.table;
    const auto begin = round.by_row.lower_bound(first);
    const auto end = round.by_row.lower_bound(rows_seen_);
    if (begin == end) continue;
    const Names names = names_of(table.columns);
    const auto compare_column = [&](const std::string& name, const auto& agrees) {
      const std::optional<int> column = position_in(names, picked_name(name), casefold);
      for (auto row = begin; column && row != end; ++row) {
        const std::optional<bool> is_same =
            agrees(table.columns[*column].text(row->second), static_cast<int>(row->first - first));
        if (!is_same) continue;
        Agreement& agreement = round.by_column[*column];
        ++agreement.compared;
        if (!*is_same && agreement.differing++ == 0) agreement.example = row->second;
      }
    };
    for_each_column(layout, rows, compare_column);
  }
}

// A spreadsheet may spoil a few cells, or all of a column that it takes for dates.
void PickedLabels::require_same_cells(const Round& round, const std::string& data_name) {
  const auto differs = [](const auto& column) {
    return column.second.differing > std::max(0.05 * column.second.compared, 1.0);
  };
  const auto differing = std::ranges::count_if(round.by_column, differs);
  if (differing == 0 || 3 * differing < std::ssize(round.by_column)) return;
  const auto& [column, agreement] = *std::ranges::find_if(round.by_column, differs);
  throw InputError(
      fmt::format("the file was picked from other data: its column {} differs from {} in {} of {}",
                  ticked(round.file.table.columns[column].name), data_name, agreement.differing,
                  counted(agreement.compared, "row")),
      round.file.table.place(agreement.example), kPickAgain);
}

void PickedLabels::require_same_rows(const Round& round, const std::string& data_name,
                                     double open) const {
  const Table& table = round.file.table;
  const auto [last, position] = *round.by_row.rbegin();
  if (last >= rows_seen_)
    throw InputError(
        fmt::format("the file was picked from other data: it has row {}, and {} has {}", last + 1,
                    data_name, counted(rows_seen_, "row")),
        table.place(position), kPickAgain);
  if (round.file.lacks_rows(open))
    throw InputError(
        fmt::format(
            "the file's rows stand for about {}, and {} has {}",
            fmt::group_digits(std::llround(vector_of(round.file.inverse_probabilities).sum())),
            data_name, counted(rows_seen_, "row")),
        {.file = table.file},
        "delete no rows from it, even without a label, and add none to the data; give the files of "
        "all rounds in their order, and any weights with which they were picked");
}

void PickedLabels::finish(const std::string& data_name, std::int64_t weightless_rows,
                          Notices& notices) const {
  auto open = static_cast<double>(rows_seen_ - weightless_rows);
  for (const Round& round : rounds_) {
    require_same_rows(round, data_name, open);
    require_same_cells(round, data_name);
    open -= count_of(round.file.labelled);
    if (round.by_column.empty() && has_columns_)
      notices.push_back(warning(round.file.table.file +
                                " has none of the columns that are used, so "
                                "it is not checked that it was picked from " +
                                data_name));
    const PickedFile& file = round.file;
    if (count_of(file.labelled) == file.table.rows()) continue;
    const std::string text = fmt::format("{} has labels in {} of its {}", file.table.file,
                                         file.labelled.size(), counted(file.table.rows(), "row"));
    notices.push_back(file.labelled.empty() ? warning(text) : note(text));
  }
}

}  // namespace ordq
