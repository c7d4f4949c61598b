#include "classify/linear/softmax_dual.hpp"

#include <algorithm>
#include <cmath>

#include "core/cancellation.hpp"
#include "core/random.hpp"

namespace ordq {
namespace {

/// At the optimum W = sum_i x_i a_i', with a_i = C weight_i (y_i - p_i), where y_i is the one-hot
/// label and p_i the posterior. The p_i are the dual variables, and a step optimises one of them.
///
/// A free intercept requires sum_i a_i = 0, which the method of multipliers enforces: the intercept
/// is the weight of a constant feature, whose penalty is centred anew after each pass.
class SoftmaxDual {
 public:
  SoftmaxDual(const TrainingSet& set, Vector costs)
      : labels_(set.strata.labels),
        classes_(set.strata.classes),
        panels_((classes_ + kPanel - 1) / kPanel),
        costs_(std::move(costs)),
        squares_(count_of(labels_)),
        weights_(set.features.width() * panels_),
        duals_(Matrix::Zero(count_of(labels_), 2 * classes_)),
        intercepts_(Vector::Zero(classes_)),
        imbalance_(intercepts_),
        scores_(intercepts_),
        posteriors_(intercepts_),
        slopes_(intercepts_),
        step_(intercepts_),
        damping_(intercepts_),
        row_(Eigen::ArrayXf::Zero(panels_ * kPanel)) {
    const SparseRows& sparse = set.features.sparse();
    for (const int item : set.items)
      starts_.push_back(starts_.back() + sparse.starts[item + 1] - sparse.starts[item]);
    entries_.reserve(starts_.back());
    for (Index i = 0; const int item : set.items) {
      double square = 0;
      sparse.for_each(item, [&](int column, double value) {
        entries_.push_back({.column = column, .value = static_cast<float>(value)});
        square += value * value;
      });
      duals_(i, labels_[i]) = 1;
      squares_[i++] = square;
    }
    // A larger constant balances the a_i sooner, but couples the items.
    constant_square_ = 0.07 * squares_.mean() + 0.1 / costs_(labels_).mean();
  }

  /// Whether the optimum was reached.
  bool ascend() {
    constexpr int kMostPasses = 200;
    constexpr double kGainTolerance = 1e-9;  // Relative to the items' total cost.
    constexpr double kInterceptTolerance = 5e-5;
    const double total_cost = costs_(labels_).sum();
    Items order = all_items(count_of(labels_));
    Rng rng(std::uint64_t{0});
    for (int pass = 0; pass < kMostPasses; ++pass) {
      throw_if_cancelled();
      rng.shuffle(order);
      double gain = 0;
      for (std::size_t i = 0; i < order.size(); ++i) {
        __builtin_prefetch(&starts_[order[std::min(i + 4, order.size() - 1)]]);
        prefetch(order[std::min(i + 2, order.size() - 1)]);
        gain += visit(order[i], order[std::min(i + 1, order.size() - 1)], pass == 0);
      }
      intercepts_ += constant_square_ * imbalance_;
      if (pass > 0 && gain < kGainTolerance * total_cost &&
          constant_square_ * imbalance_.cwiseAbs().maxCoeff() < kInterceptTolerance)
        return true;
    }
    return false;
  }

  /// A row for each class: its weights, and then its intercept.
  [[nodiscard]] Matrix coefficients() const {
    const Index width = std::ssize(weights_) / panels_;
    Matrix result(classes_, width + 1);
    for (Index j = 0; j < width; ++j) {
      for (Index k = 0; k < classes_; ++k)
        result(k, j) = weights_[j * panels_ + k / kPanel].values[k % kPanel];
    }
    result.col(width) = intercepts_;
    return result;
  }

 private:
  // The passes are bound by the cache, so features and weights are in single precision.
  static constexpr Index kPanel = 8;
  using Panel = Eigen::Array<float, kPanel, 1>;
  struct alignas(sizeof(Panel)) WeightPanel {  // None straddles two cache lines.
    Panel values = Panel::Zero();
  };
  struct Entry {
    int column;
    float value;
  };

  [[nodiscard]] std::span<const Entry> entries_of(int item) const {
    return std::span(entries_).subspan(starts_[item], starts_[item + 1] - starts_[item]);
  }

  [[gnu::always_inline]] void prefetch(int item) const {
    const std::span own = entries_of(item);
    for (std::size_t i = 0; i < own.size(); i += 64 / sizeof(Entry)) __builtin_prefetch(&own[i]);
    __builtin_prefetch(&duals_(item, 0));
    __builtin_prefetch(&duals_(item, 2 * classes_ - 1));
  }

  /// They arrive during the Newton steps for the item before.
  [[gnu::always_inline]] void prefetch_weights(int item) const {
    constexpr std::size_t kCachedBytes = 1'000'000;
    if (weights_.size() * sizeof(Panel) < kCachedBytes) return;
    for (const Entry& entry : entries_of(item))
      __builtin_prefetch(&weights_[entry.column * panels_]);
  }

  /// row = W' x
  void gather(std::span<const Entry> entries) {
    for (Index panel = 0, stride = panels_; panel < stride; ++panel) {
      const WeightPanel* weights = &weights_[panel];
      Panel sum = Panel::Zero();
      for (const Entry& entry : entries) sum += entry.value * weights[entry.column * stride].values;
      row_.segment<kPanel>(panel * kPanel) = sum;
    }
  }

  /// W += x row'
  void scatter(std::span<const Entry> entries) {
    for (Index panel = 0, stride = panels_; panel < stride; ++panel) {
      WeightPanel* weights = &weights_[panel];
      const Panel change = row_.segment<kPanel>(panel * kPanel);
      for (const Entry& entry : entries)
        weights[entry.column * stride].values += entry.value * change;
    }
  }

  void set_posteriors(double* logits) {
    const double most = *std::max_element(logits, logits + classes_);
    double sum = 0;
    for (Index k = 0; k < classes_; ++k) sum += posteriors_[k] = std::exp(logits[k] -= most);
    posteriors_ *= 1 / sum;
  }

  /// Newton's method for u = scores - q (softmax(u) - before). The Jacobian I + q (diag(p) - p p')
  /// is inverted by Sherman and Morrison's formula. It ends after a short step.
  void solve(double* logits, const double* before, double q) {
    constexpr int kMostSteps = 30;
    constexpr double kLongestStep = 1.5;  // Longer ones may cycle.
    double length = kLongestStep;
    for (int step = 0; step < kMostSteps && length > 1; ++step) {
      double sum = 0;
      double mass = 0;
      for (Index k = 0; k < classes_; ++k) {
        step_[k] = scores_[k] - logits[k] - q * (posteriors_[k] - before[k]);
        damping_[k] = 1 / (1 + q * posteriors_[k]);
        sum += posteriors_[k] * damping_[k] * step_[k];
        mass += posteriors_[k] * damping_[k];
      }
      length = 0;
      for (Index k = 0; k < classes_; ++k) {
        step_[k] = (step_[k] - sum / mass) * damping_[k];
        length = std::max(length, std::abs(step_[k]));
      }
      const double share = kLongestStep / std::max(length, kLongestStep);
      for (Index k = 0; k < classes_; ++k) logits[k] += share * step_[k];
      set_posteriors(logits);
    }
  }

  /// Returns about twice the gain of the dual objective.
  double visit(int item, int next, bool is_first) {
    constexpr double kOverRelaxation = 1.3;
    double* before = &duals_(item, 0);
    double* logits = before + classes_;
    const double cost = costs_[labels_[item]];
    gather(entries_of(item));
    prefetch_weights(next);
    for (Index k = 0; k < classes_; ++k) {
      scores_[k] = intercepts_[k] + row_[k];
      posteriors_[k] = before[k];
    }
    if (is_first) {  // The one-hot label has no logits.
      std::ranges::copy(scores_, logits);
      set_posteriors(logits);
    }
    for (Index k = 0; k < classes_; ++k) slopes_[k] = scores_[k] - logits[k];
    solve(logits, before, cost * (squares_[item] + constant_square_) / kOverRelaxation);
    double gain = 0;
    for (Index k = 0; k < classes_; ++k) {
      const double change = cost * (std::exchange(before[k], posteriors_[k]) - posteriors_[k]);
      row_[k] = static_cast<float>(change);
      gain -= change * slopes_[k];
      imbalance_[k] += change;
      intercepts_[k] += constant_square_ * change;
    }
    scatter(entries_of(item));
    return gain;
  }

  const Labels& labels_;
  Index classes_;
  Index panels_;
  Vector costs_;    ///< C times the weight of each class.
  Vector squares_;  ///< |x|^2 of each item.
  double constant_square_ = 0;
  std::vector<std::int64_t> starts_{0};
  std::vector<Entry> entries_;
  std::vector<WeightPanel> weights_;  ///< For each feature, the classes in whole panels.
  Matrix duals_;                      ///< For each item, p and then its logits.
  Vector intercepts_;
  Vector imbalance_;  ///< sum_i a_i
  // These are for the item being visited.
  Vector scores_;
  Vector posteriors_;
  Vector slopes_;  ///< Of the dual objective, before the step.
  Vector step_;
  Vector damping_;
  Eigen::ArrayXf row_;
};

}  // namespace

std::optional<Matrix> fit_softmax_by_dual(const TrainingSet& set, const Vector& class_weights,
                                          double c) {
  constexpr Index kFewFeatures = 1500;  // For these, L-BFGS has the Hessian as a preconditioner.
  constexpr double kMostCurvature = 32;
  const SparseRows& sparse = set.features.sparse();
  if (sparse.width <= kFewFeatures) return std::nullopt;
  const double mean_square =
      Vector::Map(sparse.values.data(), std::ssize(sparse.values)).squaredNorm() /
      static_cast<double>(set.features.items());
  if (c * mean_square > kMostCurvature) return std::nullopt;
  // Two classes have one output w. As the two outputs -w/2 and w/2, it has half the penalty.
  const bool binary = set.strata.classes == 2;
  SoftmaxDual dual(set, (binary ? c / 2 : c) * class_weights);
  if (!dual.ascend()) return std::nullopt;
  const Matrix fit = dual.coefficients();
  return binary ? Matrix(fit.row(1) - fit.row(0)) : fit;
}

}  // namespace ordq
