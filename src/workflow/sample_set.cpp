#include "workflow/sample_set.hpp"

#include <algorithm>
#include <limits>

#include "sampling/split.hpp"

#include "infer/named_samples.hpp"

namespace ordq {
namespace {

Key key_of_row(const Matrix& matrix, int row) {
  const auto values = matrix.row(row);
  return Key().with(std::span<const double>(span_of(values)));
}

/// Without its seed and its pool.
SampleSeries series_for(const Protocol& protocol, const SampleSpec& spec, Stage stage,
                        const GivenSamples& given, const SamplePool& pool) {
  const Origin origin = protocol.origin;
  const int classes = pool.strata.classes;
  if (!is_drawn(origin)) {
    SampleSeries series = series_of(origin == Origin::kGroups ? ListedSamples{.items = pool.groups}
                                                              : pool.listed.at(protocol.name),
                                    pool.strata.labels, classes);
    series.origin = origin;
    series.protocol = protocol.name;
    return series;
  }
  SampleSeries series{.classes = classes,
                      .size = spec.size,
                      .rules = spec.rules,
                      .origin = origin,
                      .count = spec.drawn(stage)};
  if (pool.levels.contains(origin)) *series.levels = pool.levels.at(origin);
  Matrix& shares = series.listed->shares;
  if (origin == Origin::kGiven) shares = given.shares;
  if (origin == Origin::kGrid)
    shares = grid_of_shares(classes, spec.grid_points, spec.grid_repeats);
  if (shares.rows() > 0) series.count = static_cast<int>(shares.rows());
  return series;
}

Key key_of_listed(const ListedSamples& listed, int sample) {
  if (!listed.gold.empty())
    return Key().with(ItemsView(listed.items[sample]), ItemsView(listed.gold[sample]));
  if (!listed.items.empty()) return Key().with(ItemsView(listed.items[sample]));
  return listed.shares.rows() > 0 ? key_of_row(listed.shares, sample) : Key();
}

Key with_levels(Key key, const ShiftLevels& levels) {
  if (levels.amounts.empty()) return key;
  for (const Partition& strata : levels.strata) key = key.with(ItemsView(strata));
  return key.with(std::span<const double>(levels.amounts), levels.with_prior_shift);
}

}  // namespace

template <class KeyOf>
void SampleSet::add(SampleSeries series, int block_size, const Key& key, const KeyOf& key_of) {
  for (int first = 0; first < series.count; first += block_size) {
    SampleBlock block{.series = count_of(series_),
                      .first_in_series = first,
                      .first = count(),
                      .count = std::min(block_size, series.count - first),
                      .key = key.with(first)};
    for (int i = 0; i < block.count; ++i) block.key = block.key.with(key_of(first + i));
    blocks_.push_back(block);
    key_ = key_.with(block.key);
  }
  series_.push_back(std::move(series));
}

SampleSet::SampleSet(const SampleSpec& spec, Stage stage, const GivenSamples& given,
                     const SamplePool& pool, const Key& seed, const Key& split)
    : gold_(spec.gold),
      pool_(pool.strata),
      survey_strata_(pool.survey_strata),
      clusters_(pool.clusters),
      group_names_(pool.names),
      members_(items_by_label(pool.strata.labels, pool.strata.classes)) {
  for (const Protocol& protocol : spec.protocols) {
    const Origin origin = protocol.origin;
    if (std::ranges::any_of(series_, std::bind_front(&Protocol::chooses_from, protocol))) continue;
    SampleSeries series = series_for(protocol, spec, stage, given, pool);
    series.seed = origin == Origin::kUniform ? seed : seed.with(static_cast<int>(origin));
    series.pool_sizes = pool.strata.sizes();
    add(series, kBlockSamples,
        with_levels(split.with(series.seed, series.size, series.rules.key(), gold_),
                    *series.levels),
        [&](int sample) {
          const Key items = key_of_listed(*series.listed, sample);
          return origin == Origin::kGroups ? items.with(group_names_[sample]) : items;
        });
  }
}

SampleSet::SampleSet(Stage stage, const GivenSamples& given, int classes, Index numbers_per_item,
                     const Key& split)
    : in_files_(true) {
  const SampleSeries series{.classes = classes,
                            .size = given.sizes.empty() ? 0 : std::ranges::max(given.sizes),
                            .origin = Origin::kGiven,
                            .count = count_of(given.hashes),
                            .listed = std::make_shared<ListedSamples>(
                                ListedSamples{.shares = given.shares, .sizes = given.sizes})};
  int block_size = kBlockSamples;
  while (block_size > 1 && numbers_per_item * series.size * block_size > kMostNumbersOfFiles)
    block_size = block_size > 10 ? 10 : block_size / 2;
  // The outcome of a test is the estimate, so true shares that come later need no new work.
  add(series, block_size, split.with("files", name_of(stage)), [&](int sample) {
    return given.hashes[sample].with(stage == Stage::kTest ? Key()
                                                           : key_of_row(given.shares, sample));
  });
}

SampleSet::SampleSet(std::vector<Items> samples, const Labels& labels, int classes,
                     const Key& key) {
  const SampleSeries series = series_of({.items = std::move(samples)}, labels, classes);
  add(series, kBlockSamples, key,
      [&](int sample) { return key_of_listed(*series.listed, sample); });
}

std::vector<int> SampleSet::sizes(int block) const {
  const SampleBlock& part = blocks_[block];
  return column_of<std::vector<int>>(all_items(part.count), [&](int sample) {
    return series_[part.series].size_of(part.first_in_series + sample);
  });
}

Matrix SampleSet::shares(int block) const {
  const SampleBlock& part = blocks_[block];
  const SampleSeries& series = series_[part.series];
  if (!pool_.weights.empty()) {
    Matrix weighted(part.count, series.classes);
    for (int row = 0; const Items& items : draw(block)) {
      const Strata sample{.classes = series.classes,
                          .labels = pick(labels(block, row), items),
                          .weights = pick(pool_.weights, items)};
      weighted.row(row++) = sample.shares();
    }
    return weighted;
  }
  if (!in_files_) return series.shares(part.first_in_series, part.count);
  if (knows_shares()) return series.listed->shares.middleRows(part.first, part.count);
  return Matrix::Constant(part.count, series.classes, std::numeric_limits<double>::quiet_NaN());
}

Matrix SampleSet::shares() const {
  Matrix all(count(), series_.front().classes);
  for (int block = 0; const SampleBlock& part : blocks_)
    all.middleRows(part.first, part.count) = shares(block++);
  return all;
}

std::vector<Items> SampleSet::draw(int block) const {
  const SampleBlock& part = blocks_[block];
  if (in_files_) return column_of<std::vector<Items>>(sizes(block), all_items);
  return series_[part.series].draw(part.first_in_series, part.count, members_);
}

std::vector<SampleKey> SampleSet::keys(int block, Questions questions) const {
  const SampleBlock& part = blocks_[block];
  const bool are_groups = series_[part.series].origin == Origin::kGroups;
  const auto names = column_of<Names>(all_items(part.count), [&](int row) {
    const int sample = part.first_in_series + row;
    return are_groups ? group_names_[sample] : std::to_string(sample);
  });
  return questions.pools() ? keys_of_names(names, std::move(questions))
                           : in_given_order(names).keys;
}

std::vector<Items> SampleSet::gold_rows(int block) const {
  const SampleBlock& part = blocks_[block];
  const SampleSeries& series = series_[part.series];
  return column_of<std::vector<Items>>(all_items(part.count), [&](int row) {
    const int sample = part.first_in_series + row;
    if (!series.listed->gold.empty()) return series.listed->gold[sample];
    return choose_at_random(gold_, series.size_of(sample), series.seed.with("gold", sample));
  });
}

const Labels& SampleSet::labels(int block, int row) const {
  const SampleBlock& part = blocks_[block];
  const SampleSeries& series = series_[part.series];
  if (series.origin != Origin::kConcept) return pool_.labels;
  return series.levels->strata[series.levels->partition_of(part.first_in_series + row)];
}

AttributeTexts SampleSet::attributes() const {
  AttributeTexts all;
  for (int first = 0; const SampleSeries& series : series_) {
    for (const auto& [name, texts] : series.attributes())
      std::ranges::copy(texts, all.try_emplace(name, count()).first->second.begin() + first);
    first += series.count;
  }
  return all;
}

SampleSet SampleSet::undivided() const {
  SampleSet whole = *this;
  whole.key_ = key_.with("undivided");
  whole.blocks_.clear();
  for (const SampleBlock& part : blocks_) {
    if (part.first_in_series == 0)
      whole.blocks_.push_back({.series = part.series, .first = part.first});
    SampleBlock& joined = whole.blocks_.back();
    joined.count += part.count;
    joined.key = joined.key.with(part.key);
  }
  return whole;
}

Items SampleSet::chosen_by(const Protocol& protocol) const {
  if (series_.empty()) return {};
  int first = 0;
  auto series = series_.begin();
  for (; !in_files() && !protocol.chooses_from(*series); ++series) first += series->count;
  Items chosen = protocol.members(*series);
  for (int& sample : chosen) sample += first;
  return chosen;
}

}  // namespace ordq
