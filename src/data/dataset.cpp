#include "data/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "data/annotations.hpp"
#include "data/classes.hpp"
#include "data/doubts.hpp"
#include "data/duplicates.hpp"
#include "data/feature_types.hpp"
#include "data/paths.hpp"
#include "data/text_corpus.hpp"
#include "table/cell_text.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

/// Groups are numbered as they first appear. `NA` may be a name, so only a row with an empty cell
/// is a group by itself.
void read_groups(const Column& column, const Items& rows, DatasetInfo& info) {
  std::unordered_map<std::string, int> numbers;
  for (const int row : rows) {
    const std::string name = casefold(column.text(row));
    const int next = count_of(info.group_names);
    info.groups.push_back(name.empty() ? next : numbers.try_emplace(name, next).first->second);
    if (info.groups.back() == next) info.group_names.emplace_back(trim(column.text(row)));
  }
}

Partition read_units(const Table& table, std::optional<int> column, const char* unit) {
  if (!column) return {};
  std::unordered_map<std::string, int> numbers;
  return units_in(table, table.columns[*column], unit, [&](const std::string& name, int /*row*/) {
    return numbers.try_emplace(name, count_of(numbers)).first->second;
  });
}

/// In single precision 0.7 is 0.69999999, which would fall below a cut at 0.7.
void restore_decimals(Column& label) {
  if (std::ranges::any_of(label.numbers, [](double value) {
        return std::abs(value) > 1e30 || std::abs(static_cast<float>(value) - value) > 0;
      }))
    return;
  for (double& value : label.numbers) {
    if (value != std::rint(value))
      value = parse_number(fmt::format("{}", static_cast<float>(value))).value_or(value);
  }
}

/// Returns the weights of the rows that it leaves.
Reals drop_weightless_rows(const Table& table, const Column& column, const Classes& classes,
                           Items& rows, Notices& notices) {
  Reals weights = weights_in(table, column, rows);
  Items kept;
  for (int i = 0; const int row : rows) {
    if (weights[i++] > 0) kept.push_back(row);
  }
  const std::vector<int> sizes = class_sizes(pick(classes.labels, kept), count_of(classes.names));
  if (const auto empty = std::ranges::find(sizes, 0); empty != sizes.end()) {
    const std::string which =
        kept.empty() ? "" : " of class " + ticked(classes.names[empty - sizes.begin()]);
    throw InputError(fmt::format("all weights{} in column {} are 0", which, ticked(column.name)),
                     {.file = table.file}, "give each class some rows with a positive weight");
  }
  if (const std::optional<Notice> doubt = warn_of_wild_weight(table, column.name, rows, weights))
    notices.push_back(*doubt);
  if (const auto dropped = std::erase(weights, 0.0); dropped > 0)
    notices.push_back(omission(
        fmt::format("{} of weight 0 left out", counted(static_cast<int>(dropped), "row"))));
  rows = std::move(kept);
  return weights;
}

Key hash_of(const Dataset& data) {
  Key hash = data.rows.hash(Key().with(data.info.labels, data.info.groups));
  if (!data.info.pools.empty() || !data.info.held_out.empty())
    hash = hash.with(data.info.pools, data.info.held_out);
  if (!data.info.weights.empty()) hash = hash.with(data.info.weights);
  if (!data.info.survey_strata.empty() || !data.info.clusters.empty())
    hash = hash.with("survey", data.info.survey_strata, data.info.clusters);
  for (const Feature& feature : data.features) hash = hash.with(feature.categories.size());
  return hash;
}

/// English text has about one distinct word or pair of words in every four bytes.
Index terms_per_text(const Documents& texts) {
  std::size_t bytes = 0;
  for (const std::string& text : texts) bytes += text.size();
  return texts.empty() ? 0 : 1 + static_cast<Index>(bytes / texts.size() / 4);
}

}  // namespace

void add_unseen(UnseenValues& unseen, int feature, const std::string& value) {
  constexpr int kMostExamples = 4;
  Names& examples = unseen[feature];
  if (count_of(examples) < kMostExamples && !position_in(examples, value))
    examples.push_back(value);
}

Key Rows::hash(Key key) const {
  key = key.with(std::span<const double>(values.data(), values.size()));
  for (const std::string& text : texts) key = key.with(text);
  for (int row = 0; row < count() && sparse.width > 0; ++row) key = hash(key, row);
  return key;
}

Key Rows::hash(Key key, int row) const {
  sparse.for_each(row, [&](int column, double value) { key = key.with(column, value); });
  const std::span<const double> all(values.data(), values.size());
  return key.with(all.subspan(row * values.cols(), values.cols()), texts.empty() ? "" : texts[row]);
}

Rows Dataset::rows_of(const Table& table, const Items& chosen) const {
  constexpr int kTile = 256;  // Keeps the rows being written in the cache.
  Rows result{.values = Matrix(chosen.size(), features.size())};
  for (int first = 0; first < count_of(chosen); first += kTile) {
    const int end = first + std::min(kTile, count_of(chosen) - first);
    for (int j = 0; j < count_of(features); ++j) {
      const Reals& numbers = table.columns[features[j].column].numbers;
      for (int i = first; i < end; ++i) result.values(i, j) = numbers[chosen[i]];
    }
  }
  result.source = {.file = table.file, .binary = table.binary};
  for (const int row : chosen) result.source.lines.push_back(table.lines[row]);
  for (const auto& [first, file] : table.later_files)
    result.source
        .later_files[static_cast<int>(std::ranges::lower_bound(chosen, first) - chosen.begin())] =
        file;
  result.sparse.append(table.sparse, chosen);
  if (text_column < 0) return result;
  result.text_aliases = table.columns[text_column].aliases;
  for (const int row : chosen) result.texts.push_back(table.columns[text_column].text(row));
  return result;
}

Dataset Dataset::with_label(int label) const {
  Dataset own{
      .info = info, .features = features, .text_column = text_column, .rows = rows, .plan = plan};
  own.corpus = corpus;
  own.class_labels = own.info.classes = binary_classes(label_sets.names[label]);
  own.info.labels = label_sets.flags[label];
  own.info.hash = info.hash.with(own.info.labels);
  return own;
}

Dataset load_dataset(const DataSpec& spec, const Key& seed, const Places& places,
                     Notices& notices) {
  Dataset data = dataset_of(read_source(spec, seed, places, notices), spec, places, notices);
  if (spec.groups_duplicates) group_duplicates(data, seed, notices);
  return data;
}

Dataset dataset_of(SourceTable source, const DataSpec& spec, const Places& places,
                   Notices& notices) {
  const Table& table = source.table;
  const bool is_cut = spec.classes.bins || !spec.classes.cuts.empty();
  if (is_cut) decode_label(source.table.columns[source.roles.label], notices);
  if (table.binary) restore_decimals(source.table.columns[source.roles.label]);
  LabelSets sets;
  Classes classes;
  if (spec.has_several_labels()) {
    sets = label_sets_of(source, spec, places, notices);
    classes = {.names = binary_classes(sets.names.front()),
               .ordered = !spec.code.empty() && spec.classes.ordered.value_or(false),
               .labels = sets.flags.front()};
  } else {
    classes = classes_of(table, table.columns[source.roles.label], spec.classes, places, notices);
  }
  if (classes.labels.back() >= 0 && !table.binary && table.sparse.width == 0) refuse_totals(table);
  Items rows = all_items(table.rows());
  std::erase_if(rows, [&](int row) { return classes.labels[row] < 0; });
  sets.require_both_classes(rows, places.of("data.label"));
  Reals weights;
  if (source.roles.weight)
    weights =
        drop_weightless_rows(table, table.columns[*source.roles.weight], classes, rows, notices);

  Dataset data{.info = {.classes = std::move(classes.names),
                        .ordered = classes.ordered,
                        .class_aliases = std::move(classes.aliases),
                        .labels = pick(classes.labels, rows)}};
  sets.require_both_classes(rows, places.of("data.weight"));
  for (Labels& flags : sets.flags) flags = pick(flags, rows);
  if (spec.code.empty()) data.label_sets = std::move(sets);
  if (source.roles.group) read_groups(table.columns[*source.roles.group], rows, data.info);
  data.info.survey_strata = pick(read_units(table, source.roles.strata, "stratum"), rows);
  data.info.clusters = pick(read_units(table, source.roles.cluster, "cluster"), rows);
  if (source.roles.domain)
    data.info.in_target =
        domains_in(table, table.columns[*source.roles.domain], rows, spec, places);
  data.info.file_rows = rows;
  data.info.pools = pick(pools_of(source, places), rows);
  data.info.held_out = pick(held_out_of(source), rows);
  data.class_labels = data.info.classes;
  if (is_cut) {
    data.info.label_values = pick(table.columns[source.roles.label].numbers, rows);
    check_label_values(table, table.columns[source.roles.label], rows, notices);
  }
  if (!spec.label_map.empty()) {
    data.info.classes = names_from_label_map(
        locate(spec.label_map, spec.folder, places.of("data.label_map")), data.info.classes);
  }
  data.features = type_features(source, spec, places, notices);
  drop_row_numbers(table, !spec.features.empty(), data.features, notices);
  data.text_column = source.roles.text.value_or(-1);
  data.rows = data.rows_of(table, rows);
  if (data.text_column >= 0 && 2 * count_of(rows) <= table.rows()) {
    TextCorpus corpus;
    for (int row = 0; row < table.rows(); ++row)
      corpus.add(table.columns[data.text_column].text(row));
    data.corpus = std::move(corpus).beside(rows.size());
  }
  data.info.weights = std::move(weights);
  find_wild_values(data.rows, data.features, notices);
  if (spec.predictions.empty())
    std::ranges::move(note_blank_texts(count_blank_texts(data.rows)), std::back_inserter(notices));
  data.plan = std::move(source.plan);
  data.info.has_text = data.text_column >= 0;
  data.info.sparse_entries =
      (spec.terms.tfidf.value_or(true) ? terms_per_text(data.rows.texts) : 0) +
      (std::ssize(data.rows.sparse.values) + data.rows.count() - 1) / data.rows.count();
  if (const Index missing = data.rows.missing(); missing > 0) {
    notices.push_back(note(fmt::format("{} filled in with the training mean, or with no category",
                                       counted(missing, "missing value"))));
  }
  for (const Feature& feature : data.features) {
    data.info.width += std::max(1, count_of(feature.categories));
  }
  data.info.hash = hash_of(data);
  return data;
}

}  // namespace ordq
