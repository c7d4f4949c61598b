#include "infer/evidence.hpp"

#include "core/random.hpp"

namespace ordq {

void Evidence::add(const ScoredRows& rows, ItemsView items, const RowRoles& roles) {
  const ItemRows& represented = *rows.represented;
  is_weighted_ = !roles.weights.empty();
  Matrix stored = layout_.keeps_rows ? represented.packed(items) : Matrix();
  if (layout_.keeps_rows && is_weighted_) stored = side_by_side(stored, vector_of(roles.weights));
  Vector gold_row(2 + layout_.scores);
  for (int row = 0; row < count_of(items); ++row) {
    const int item = items[row];
    const int sample = roles.samples[row];
    if (sample >= count_of(sums_))
      sums_.resize(sample + 1, {.members = represented.members(),
                                .represented = Vector::Zero(represented.width()),
                                .scores = Vector::Zero(rows.scores.cols()),
                                .cells = Vector::Zero(layout_.cells)});
    const double weight = roles.weight(row);
    if (weight == 0) continue;
    SampleSums& sums = sums_[sample];
    ++sums.items;
    sums.weight += weight;
    sums.squared_weight += weight * weight;
    represented.add_row(item, sums.represented, weight);
    sums.scores += weight * rows.scores.row(item);
    sums.loss += weight * rows.losses[item];
    sums.squared_loss += weight * rows.losses[item] * rows.losses[item];
    for (const double cell : rows.cells.row(item))
      sums.cells[static_cast<Index>(cell)] += weight / static_cast<double>(rows.cells.cols());
    if (layout_.keeps_rows) rows_.add(sample, std::span(&stored(row, 0), stored.cols()));
    if (roles.gold.empty() || roles.gold[row] < 0) continue;
    ++sums.gold;
    gold_row << roles.gold[row], weight, rows.scores.row(item).head(layout_.scores).transpose();
    gold_rows_.add(sample, span_of(gold_row));
  }
}

Evidence::WeightedRows Evidence::split_off_weights(Matrix stored) const {
  if (!is_weighted_) return {.packed = std::move(stored), .weights = {}};
  const auto weights = stored.col(stored.cols() - 1);
  return {.packed = stored.leftCols(stored.cols() - 1),
          .weights = {weights.begin(), weights.end()}};
}

// Knuth's selection sampling.
Evidence::WeightedRows Evidence::rows(int sample, std::int64_t most, const Key& seed) const {
  std::int64_t left = sums_[sample].items;
  std::int64_t wanted = std::min(left, most);
  Matrix chosen;
  Rng rng(seed);
  rows_.for_each_part(sample, [&](const Matrix& part) {
    if (chosen.size() == 0) chosen.resize(wanted, part.cols());
    for (const auto row : part.rowwise()) {
      if (rng.uniform() * static_cast<double>(left--) < static_cast<double>(wanted))
        chosen.row(chosen.rows() - wanted--) = row;
    }
  });
  return split_off_weights(std::move(chosen));
}

void Evidence::for_each_part(int sample,
                             const std::function<void(const WeightedRows&)>& visit) const {
  rows_.for_each_part(sample, [&](Matrix part) { visit(split_off_weights(std::move(part))); });
}

void Evidence::for_each_gold_part(int sample,
                                  const std::function<void(const GoldPart&)>& visit) const {
  gold_rows_.for_each_part(sample, [&](const Matrix& part) {
    const Eigen::VectorXi labels = part.col(0).cast<int>();
    visit({.labels = {labels.begin(), labels.end()},
           .weights = part.col(1),
           .scores = part.rightCols(layout_.scores)});
  });
}

}  // namespace ordq
