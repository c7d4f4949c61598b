#include "workflow/sample_set.hpp"

#include <algorithm>
#include <limits>

namespace ordq {
namespace {

Key key_of_row(const Matrix& matrix, int row) {
  const auto values = matrix.row(row);
  return Key().with(std::span<const double>(span_of(values)));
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
                     std::vector<Items> members, const Key& seed, const Key& split)
    : members_(std::move(members)) {
  std::vector<int> pool_sizes;
  pool_sizes.reserve(members_.size());
  for (const Items& own : members_) pool_sizes.push_back(count_of(own));
  for (const Protocol& protocol : spec.protocols) {
    const Origin origin = protocol.origin;
    if (std::ranges::count(series_, origin, &SampleSeries::origin) > 0) continue;
    const bool listed = origin == Origin::kListed;
    const SampleSeries series{
        .classes = count_of(members_),
        .size = spec.size,
        .min_per_class = spec.min_per_class,
        .seed = origin == Origin::kUniform ? seed : seed.with(static_cast<int>(origin)),
        .origin = origin,
        .count = listed ? static_cast<int>(given.shares.rows()) : spec.drawn(stage),
        .pool_sizes = pool_sizes,
        .listed = listed ? std::make_shared<Matrix>(given.shares) : nullptr};
    add(series, kBlockSamples, split.with(series.seed, spec.size, spec.min_per_class),
        [&](int sample) { return listed ? key_of_row(given.shares, sample) : Key(); });
  }
}

SampleSet::SampleSet(Stage stage, const GivenSamples& given, int classes, Index numbers_per_item,
                     const Key& split) {
  constexpr Index kMostNumbers = 2'000'000;
  int block_size = kBlockSamples;
  while (block_size > 1 && numbers_per_item * given.size * block_size > kMostNumbers)
    block_size = block_size > 10 ? 10 : block_size / 2;
  const SampleSeries series{.classes = classes,
                            .size = given.size,
                            .origin = Origin::kListed,
                            .count = count_of(given.hashes),
                            .listed = std::make_shared<Matrix>(given.shares)};
  // The outcome of a test is the estimate, so true shares that come later need no new work.
  add(series, block_size, split.with("files", name_of(stage)), [&](int sample) {
    return given.hashes[sample].with(stage == Stage::kTest ? Key()
                                                           : key_of_row(given.shares, sample));
  });
}

SampleSet::SampleSet(std::vector<Items> samples, const Labels& labels, int classes, const Key& key)
    : given_items_(std::move(samples)) {
  Matrix shares(count_of(given_items_), classes);
  int largest = 0;
  for (Index row = 0; const Items& items : given_items_) {
    shares.row(row++) = as_vector(class_sizes(pick(labels, items), classes)) / count_of(items);
    largest = std::max(largest, count_of(items));
  }
  add({.classes = classes,
       .size = largest,
       .origin = Origin::kListed,
       .count = count_of(given_items_),
       .listed = std::make_shared<Matrix>(std::move(shares))},
      kBlockSamples, key, [&](int sample) { return Key().with(ItemsView(given_items_[sample])); });
}

Matrix SampleSet::shares(int block) const {
  const SampleBlock& part = blocks_[block];
  const SampleSeries& series = series_[part.series];
  if (!members_.empty()) return series.shares(part.first_in_series, part.count);
  if (knows_shares()) return series.listed->middleRows(part.first, part.count);
  return Matrix::Constant(part.count, series.classes, std::numeric_limits<double>::quiet_NaN());
}

std::vector<Items> SampleSet::draw(int block) const {
  const SampleBlock& part = blocks_[block];
  if (in_files()) return std::vector<Items>(part.count, all_items(sample_size()));
  if (!given_items_.empty())
    return {given_items_.begin() + part.first, given_items_.begin() + part.first + part.count};
  return series_[part.series].draw(part.first_in_series, part.count, members_);
}

Items SampleSet::chosen_by(const Protocol& protocol) const {
  int first = 0;
  auto series = series_.begin();
  for (; !in_files() && series->origin != protocol.origin; ++series) first += series->count;
  Items chosen = protocol.members(*series);
  for (int& sample : chosen) sample += first;
  return chosen;
}

}  // namespace ordq
