#include "workflow/fit/gold_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/annotations.hpp"
#include "data/text_corpus.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

/// The gold rows of all parts, with their positions in the data.
struct GoldTable {
  Table table{};
  Items rows{};
  Reals weights{};

  void add(const Table& part, const Items& chosen, int first_row, const Reals& of_part) {
    if (table.columns.empty()) table = part.subset({});
    table.append(part.subset(chosen));
    for (const int row : chosen) rows.push_back(first_row + row);
    std::ranges::copy(pick(of_part, chosen), std::back_inserter(weights));
  }
};

/// 0 for a row with a label, and -1 for the others.
Labels presence_in(const Column& label, const DataSpec& spec) {
  if (label.words.empty()) {
    Labels all_present(label.numbers.size(), 0);
    return all_present;
  }
  return map_distinct_cells(label, [&](int row) {
    const std::string text = label.text(row);
    const bool is_blank =
        spec.multi_label.empty()
            ? label.means_missing(trim(text)) && !position_in(spec.classes.classes, text, casefold)
            : trim(text).empty();
    return is_blank ? -1 : 0;
  });
}

/// A label for each class of the rule that no cell has.
Names absent_labels(Column label, const ClassRule& rule) {
  Names labels = rule.classes;
  if (!rule.cuts.empty())
    labels = {fmt::format("{}", std::nextafter(rule.cuts.front(), -HUGE_VAL))};
  for (const double cut : rule.cuts) labels.push_back(fmt::format("{}", cut));
  if (labels.empty()) return {};
  Notices ignored;
  if (!rule.cuts.empty()) decode_label(label, ignored);
  const auto class_of_number = [&](double number) {
    return std::ranges::upper_bound(rule.cuts, number) - rule.cuts.begin();
  };
  const Labels seen = rule.cuts.empty() ? KnownValues(labels).of_rows(
                                              label, [](int) { return KnownValues::kUnknown; })
                                        : column_of<Labels>(label.numbers, class_of_number);
  Names absent;
  for (int i = 0; i < count_of(labels); ++i) {
    if (std::ranges::count(seen, i) == 0) absent.push_back(labels[i]);
  }
  return absent;
}

Column column_of_labels(const ColumnPlan& plan, Names labels, const std::string& file) {
  const Array array{.shape = {std::ssize(labels)}, .values = std::move(labels)};
  return column_of_array(plan.header.names[plan.label], array, 0, plan.uses[plan.label], file);
}

// No classifier can be fitted without a row of each class. Such a row shapes only the scores; it is
// no gold row, so the estimate does not count it.
void add_absent_classes(const ColumnPlan& plan, const ClassRule& rule, GoldTable& gold) {
  for (const std::string& label : absent_labels(gold.table.columns[plan.label], rule)) {
    Table row = gold.table.subset({0});
    row.columns[plan.label] = column_of_labels(plan, {label}, row.file);
    gold.add(row, {0}, -1 - count_of(gold.rows), gold.weights.empty() ? Reals{} : Reals{1});
  }
}

void require_enough_labels(const GoldTable& gold, const ColumnPlan& plan, const DataSpec& spec) {
  constexpr int kFewestLabels = 10;
  const Place place{.file = plan.file()};
  if (count_of(gold.rows) < kFewestLabels)
    throw InputError(fmt::format("there are {}, and without a model ordq needs {}",
                                 counted(count_of(gold.rows), "gold label"), kFewestLabels),
                     place, "label more rows; `ordq pick` chooses them");
  const Names found = categories_of(gold.table.columns[plan.label]).names;
  if (found.size() == 1 && spec.classes.classes.empty() && spec.classes.cuts.empty())
    throw InputError("all gold labels are " + ticked(found.front()), place,
                     "name the other classes too, with " + option("classes"));
}

}  // namespace

Dataset gold_rows_of(const TableHeader& header, const PartReader& read, const DataSpec& spec,
                     const Questions& questions, Notices& notices) {
  SourceTable source = plan_source(header, spec, {}, notices);
  const int label = source.plan.label;
  const PickedLabels picked(questions.gold_file, spec.classes.classes);
  // A faulty label is reported at its place in the picked file.
  if (!spec.classes.classes.empty() && !spec.has_several_labels())
    gold_labels_in(picked.labels(), picked.labels().columns.front(), spec.classes.classes);
  ColumnPlan plan = source.plan;
  plan.ignores_others = true;
  if (!questions.gold_file.empty()) plan.uses[label] = CellUse::kSkip;
  std::optional<int> probability;
  if (!questions.gold_probability.empty()) {
    probability = position_in(header.names, questions.gold_probability, casefold);
    if (!probability)
      throw InputError("the file lacks the column " + ticked(questions.gold_probability),
                       header.place,
                       suggest(questions.gold_probability, header.names, "its columns are"));
    plan.uses[*probability] = CellUse::kValues;
  }
  GoldTable gold;
  TextCorpus corpus;
  int first_row = 0;
  read(plan, [&](Table part) {
    Reals weights;
    if (!questions.gold_file.empty()) {
      auto [labels, of_picked] = picked.at(first_row, part.rows());
      part.columns[label] = std::move(labels);
      weights = std::move(of_picked);
    }
    for (int row = 0; source.roles.text && spec.predictions.empty() && row < part.rows(); ++row)
      corpus.add(part.columns[*source.roles.text].text(row));
    const Labels present = presence_in(part.columns[label], spec);
    if (probability) weights = gold_weights_in(part, part.columns[*probability], present);
    Items chosen = all_items(part.rows());
    std::erase_if(chosen, [&](int row) { return present[row] < 0; });
    gold.add(part, chosen, std::exchange(first_row, first_row + part.rows()), weights);
  });
  require_enough_labels(gold, source.plan, spec);
  if (Column& labels = gold.table.columns[label]; !questions.gold_file.empty()) {
    labels = column_of_labels(
        source.plan,
        column_of<Names>(all_items(gold.table.rows()), [&](int row) { return labels.text(row); }),
        questions.gold_file.front());
  }
  if (!spec.has_several_labels()) add_absent_classes(source.plan, spec.classes, gold);
  source.table = std::move(gold.table);
  Dataset data = dataset_of(std::move(source), spec, {}, notices);
  data.corpus = std::move(corpus).beside(gold.rows.size());
  DatasetInfo& info = data.info;
  if (!gold.weights.empty()) {
    info.weights.resize(info.file_rows.size(), 1);
    for (int i = 0; const int row : info.file_rows) info.weights[i++] *= gold.weights[row];
  }
  info.file_rows = pick(gold.rows, info.file_rows);
  return data;
}

}  // namespace ordq
