#pragma once

#include "classify/trees/binned.hpp"
#include "classify/trees/booster.hpp"
#include "core/random.hpp"

namespace ordq {

struct LeastSquaresOptions {
  int max_depth;
  double eta;            ///< The learning rate.
  double lambda;         ///< The L2 penalty on the leaves' values; positive.
  double min_leaf;       ///< The least weight of a leaf's items.
  double item_share;     ///< Of the items, for each tree.
  double feature_share;  ///< Of the features, for each node.
};

/// Stochastic gradient boosting of a weighted squared error, with XGBoost's gains and leaf values
/// (Chen and Guestrin, 2016). It grows each tree from histograms of integers, which are exact, so
/// that of a node's larger child follows by subtraction.
class LeastSquaresBoosting {
 public:
  /// `weights` has an entry for each of the set's items. `targets` has those, and then one for each
  /// of the `watched` items, which the trees do not learn from.
  LeastSquaresBoosting(const TrainingSet& set, const Vector& weights, ItemsView watched,
                       Vector targets, const LeastSquaresOptions& options, const Key& seed);

  void add_round();
  /// The targets less the outputs of all trees so far.
  [[nodiscard]] const Vector& residuals() const { return residuals_; }
  [[nodiscard]] Booster trees(int rounds) const;

 private:
  /// 2^32 times a weighted residual, plus a weight, both in fixed point. One addition sums both.
  using Sums = std::int64_t;
  using Histogram = Eigen::Array<Sums, Eigen::Dynamic, 1>;

  struct Branch {
    int node;
    int depth;
    Sums sums;
    std::span<int> sampled;
    std::span<int> others;  ///< The items that this tree only predicts.
  };
  struct Split {
    float gain;
    int feature = -1;
    int last_left_bin = 0;
    Sums left = 0;
  };

  Branch sample_root();
  [[nodiscard]] bool may_split(const Branch& branch) const;
  void fill(Histogram& histogram, const Branch& branch) const;
  void improve(Split& best, int feature, const Histogram& histogram, Sums total) const;
  Split best_split(const Branch& branch, const Histogram& histogram);
  std::size_t partition(std::span<int> items, const Split& split);
  /// The branch's histogram is at `level`, and those above it are free.
  void grow(const Branch& branch, int level);

  BinnedItems binned_;
  LeastSquaresOptions options_;
  Rng rng_;
  Vector weights_;  ///< In fixed point, as are the next two.
  float lambda_;
  float min_leaf_;
  Vector residuals_;
  double residual_unit_ = 0;
  std::vector<Sums> item_sums_;
  Items sampled_;
  Items others_;
  Items going_right_;
  Items features_;
  std::vector<Histogram> histograms_;
  std::vector<std::vector<Booster::Node>> trees_;
};

}  // namespace ordq
