#include "classify/trees/least_squares.hpp"

#include <algorithm>
#include <cmath>

#include "core/cancellation.hpp"

namespace ordq {
namespace {

/// The weights sum to this in fixed point, and so do the absolute weighted residuals.
constexpr double kFixedTotal = 0x1p30;
constexpr std::int64_t kResidualPlace = 0x1'0000'0000;

// NOLINTNEXTLINE(hicpp-signed-bitwise): C++20 defines the shift of a negative number.
int residual_in(std::int64_t sums) { return static_cast<int>(sums >> 32U); }
int weight_in(std::int64_t sums) { return static_cast<int>(sums); }

}  // namespace

LeastSquaresBoosting::LeastSquaresBoosting(const TrainingSet& set, const Vector& weights,
                                           ItemsView watched, Vector targets,
                                           const LeastSquaresOptions& options, const Key& seed)
    : binned_(set, weights, watched),
      options_(options),
      rng_(seed),
      weights_((kFixedTotal / weights.sum() * weights).array().ceil()),
      lambda_(static_cast<float>(kFixedTotal / weights.sum() * options.lambda)),
      min_leaf_(static_cast<float>(std::max(1.0, kFixedTotal / weights.sum() * options.min_leaf))),
      residuals_(std::move(targets)),
      item_sums_(weights.size()),
      sampled_(residuals_.size()),
      others_(residuals_.size()),
      going_right_(residuals_.size()),
      features_(all_items(count_of(binned_.columns()))),
      histograms_(options.max_depth + 1) {}

LeastSquaresBoosting::Branch LeastSquaresBoosting::sample_root() {
  const auto learnt = static_cast<int>(weights_.size());
  residual_unit_ = std::max(weights_.dot(residuals_.head(learnt).cwiseAbs()) / kFixedTotal, 1e-100);
  const double scale = 1 / residual_unit_;
  const auto bound = static_cast<std::uint64_t>(options_.item_share * 0x1p53);
  Rng rng(rng_.next());
  Sums total = 0;
  int sampled = 0;
  for (int i = 0; i < learnt; ++i) {
    const auto drawn = static_cast<int>(rng.next() >> 11U < bound);
    const Sums own = static_cast<Sums>(scale * weights_[i] * residuals_[i]) * kResidualPlace +
                     static_cast<Sums>(weights_[i]);
    item_sums_[i] = own;
    total += drawn * own;
    sampled_[sampled] = others_[i - sampled] = i;
    sampled += drawn;
  }
  for (int i = learnt; i < residuals_.size(); ++i) others_[i - sampled] = i;
  return {.node = 0,
          .depth = 0,
          .sums = total,
          .sampled = std::span(sampled_).first(sampled),
          .others = std::span(others_).first(residuals_.size() - sampled)};
}

bool LeastSquaresBoosting::may_split(const Branch& branch) const {
  return branch.depth < options_.max_depth &&
         static_cast<float>(weight_in(branch.sums)) >= 2 * min_leaf_;
}

void LeastSquaresBoosting::fill(Histogram& histogram, const Branch& branch) const {
  histogram.setZero(binned_.histogram_size());
  Sums* const sums = histogram.data();
  for (const int item : branch.sampled) {
    const Sums own = item_sums_[item];
#pragma GCC unroll 4
    for (const int bin : binned_.bins_of(item)) sums[bin] += own;
  }
}

// A side with the sums R and W gains R^2 / (W + lambda).
void LeastSquaresBoosting::improve(Split& best, int feature, const Histogram& histogram,
                                   Sums total) const {
  using Cuts = Eigen::Array<float, Eigen::Dynamic, 1, 0, BinnedItems::kMostBins>;
  const BinnedItems::Column& column = binned_.columns()[feature];
  const int cuts = count_of(column.thresholds);
  const auto bins = histogram.segment(column.first_bin, cuts + 1);
  const Sums usual = column.usual_bin < 0 ? 0 : total - bins.sum();
  Eigen::Array<Sums, Eigen::Dynamic, 1, 0, BinnedItems::kMostBins> lefts(cuts);
  Cuts residuals(cuts);
  Cuts weights(cuts);
  Sums left = 0;
  for (int bin = 0; bin < cuts; ++bin) {
    lefts[bin] = left += bin == column.usual_bin ? usual : bins[bin];
    residuals[bin] = static_cast<float>(residual_in(left));
    weights[bin] = static_cast<float>(weight_in(left));
  }
  const auto all_residuals = static_cast<float>(residual_in(total));
  const auto all_weights = static_cast<float>(weight_in(total));
  const auto first = std::ranges::lower_bound(weights, min_leaf_) - weights.begin();
  const auto end = std::ranges::partition_point(
                       weights, [&](float weight) { return all_weights - weight >= min_leaf_; }) -
                   weights.begin();
  if (first >= end) return;
  const auto r = residuals.segment(first, end - first);
  const auto w = weights.segment(first, end - first);
  const Cuts gains =
      r.square() / (w + lambda_) + (all_residuals - r).square() / (all_weights - w + lambda_);
  const float gain = gains.maxCoeff();
  if (gain <= best.gain) return;
  const auto bin = static_cast<int>(first + (std::ranges::find(gains, gain) - gains.begin()));
  best = {.gain = gain, .feature = feature, .last_left_bin = bin, .left = lefts[bin]};
}

LeastSquaresBoosting::Split LeastSquaresBoosting::best_split(const Branch& branch,
                                                             const Histogram& histogram) {
  const auto residual = static_cast<float>(residual_in(branch.sums));
  Split best{.gain = residual * residual / (static_cast<float>(weight_in(branch.sums)) + lambda_)};
  const int tried = std::max(1, static_cast<int>(options_.feature_share * count_of(features_)));
  for (int i = 0; i < std::min(tried, count_of(features_)); ++i) {
    rng_.shuffle_step(features_, i);
    improve(best, features_[i], histogram, branch.sums);
  }
  return best;
}

/// A stable partition without a branch. Returns the number of items that go left.
std::size_t LeastSquaresBoosting::partition(std::span<int> items, const Split& split) {
  const std::uint8_t* const bins = binned_.columns()[split.feature].bins.data();
  const int last_left = split.last_left_bin;
  int* const right = going_right_.data();
  std::size_t rights = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < items.size(); ++i) {
    const int item = items[i];
    items[i - rights] = right[rights] = item;
    rights += static_cast<std::size_t>(bins[item] > last_left);
  }
  std::copy_n(right, rights, items.last(rights).begin());
  return items.size() - rights;
}

void LeastSquaresBoosting::grow(const Branch& branch, int level) {
  std::vector<Booster::Node>& tree = trees_.back();
  const Split split = may_split(branch) ? best_split(branch, histograms_[level]) : Split{.gain = 0};
  if (split.feature < 0) {
    // In single precision, a leaf takes half the room in a model file.
    const double value =
        static_cast<float>(options_.eta * residual_unit_ * residual_in(branch.sums) /
                           (weight_in(branch.sums) + double{lambda_}));
    tree[branch.node] = {.value = value, .left = branch.node};
    for (const std::span<int> items : {branch.sampled, branch.others}) {
      for (const int item : items) residuals_[item] -= value;
    }
    return;
  }
  const int left = count_of(tree);
  tree.resize(left + 2);
  tree[branch.node] = {.value = binned_.columns()[split.feature].thresholds[split.last_left_bin],
                       .feature = split.feature,
                       .left = left};
  const std::size_t sampled = partition(branch.sampled, split);
  const std::size_t others = partition(branch.others, split);
  Branch smaller{.node = left,
                 .depth = branch.depth + 1,
                 .sums = split.left,
                 .sampled = branch.sampled.first(sampled),
                 .others = branch.others.first(others)};
  Branch larger{.node = left + 1,
                .depth = branch.depth + 1,
                .sums = branch.sums - split.left,
                .sampled = branch.sampled.subspan(sampled),
                .others = branch.others.subspan(others)};
  if (smaller.sampled.size() > larger.sampled.size()) std::swap(smaller, larger);
  if (may_split(smaller) || may_split(larger)) {
    fill(histograms_[level + 1], smaller);
    histograms_[level] -= histograms_[level + 1];
  }
  grow(smaller, level + 1);
  grow(larger, level);
}

void LeastSquaresBoosting::add_round() {
  throw_if_cancelled();
  const Branch root = sample_root();
  fill(histograms_.front(), root);
  trees_.emplace_back(1);
  grow(root, 0);
}

Booster LeastSquaresBoosting::trees(int rounds) const {
  Booster booster(1);
  for (const std::vector<Booster::Node>& tree : std::span(trees_).first(rounds)) booster.add(tree);
  return booster;
}

}  // namespace ordq
