#include "classify/linear/softmax_loss.hpp"

#include <algorithm>
#include <cmath>

#include "classify/linear/curvature.hpp"
#include "classify/linear/softmax_dual.hpp"
#include "core/spare_cores.hpp"
#include "numeric/kernels.hpp"
#include "numeric/lbfgs.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

/// The preconditioner is the Hessian's diagonal block for each output. It absorbs the scales and
/// correlations of the features, and the rarity of classes.
class SoftmaxLoss final : public PreconditionedObjective {
 public:
  explicit SoftmaxLoss(const TrainingSet& set)
      : strata_(set.strata),
        outputs_(strata_.classes == 2 ? 1 : strata_.classes),
        design_(set.features, set.items),
        residuals_(design_.rows(), padded_width(outputs_)),
        blocks_(design_, outputs_) {}

  [[nodiscard]] const Design& design() const { return design_; }
  void set_weights(const Vector& item_weights) { item_weights_ = item_weights; }
  void set_c(double c) {
    penalty_.setConstant(design_.columns(), 1 / c);
    penalty_[design_.intercept()] = 0;
  }

  /// The best point that ignores the features.
  [[nodiscard]] Vector start() const {
    Vector masses = Vector::Zero(strata_.classes);
    for (Index i = 0; const int label : strata_.labels) masses[label] += item_weights_[i++];
    const Vector logs = masses.array().log();
    Vector x = Vector::Zero(design_.columns() * outputs_);
    x.segment(design_.intercept() * outputs_, outputs_) =
        logs.tail(outputs_).array() - (outputs_ == 1 ? logs[0] : logs.mean());
    return x;
  }

  [[nodiscard]] Matrix coefficients(const Vector& x) const {
    return design_.coefficients(weights_in(x));
  }

  double evaluate(const Vector& x, Vector& gradient) override {
    blocks_.count_step();
    weights_.setZero(design_.columns(), residuals_.cols());
    weights_.leftCols(outputs_) = weights_in(x);
    slopes_ = penalty_.asDiagonal() * weights_;
    double value = slopes_.cwiseProduct(weights_).sum() / 2;
    const Index stripe_rows = rows_of_stripe();
    in_blocks(static_cast<int>((design_.rows() - 1) / stripe_rows) + 1, [&](int stripe) -> Merge {
      const Index first = stripe * stripe_rows;
      const Index end = std::min(first + stripe_rows, design_.rows());
      if (stripe == 0) {  // No merge precedes it.
        add_loss(first, end, value, slopes_);
        return [] {};
      }
      double own = 0;
      Matrix slopes = Matrix::Zero(slopes_.rows(), slopes_.cols());
      add_loss(first, end, own, slopes);
      return [&, own, own_slopes = std::move(slopes)] {
        value += own;
        slopes_ += own_slopes;
      };
    });
    gradient.resize(x.size());
    Matrix::Map(gradient.data(), design_.columns(), outputs_) = slopes_.leftCols(outputs_);
    return value;
  }

  // A residual is r = weight (s - y), so the curvature weight s (1 - s) is |r| (1 - |r| / weight).
  int update_curvature() override {
    Vector floor = penalty_;
    floor[design_.intercept()] = 1e-8;
    Eigen::MatrixXd curvatures = residuals_.leftCols(outputs_).cwiseAbs();
    const Eigen::ArrayXd inverses = item_weights_.cwiseMax(1e-100).cwiseInverse();
    for (auto own : curvatures.colwise()) own.array() *= (1 - own.array() * inverses).max(0);
    return blocks_.update(curvatures, floor);
  }

  [[nodiscard]] Vector precondition(const Vector& vector) const override {
    Vector result(vector.size());
    Eigen::Map<Matrix> weights(result.data(), design_.columns(), outputs_);
    for (Index k = 0; k < outputs_; ++k)
      weights.col(k) = blocks_[k].solve(weights_in(vector).col(k));
    // Adding one vector to all outputs changes no posterior, so at the optimum they sum to 0.
    if (outputs_ > 1) weights.colwise() -= weights.rowwise().mean().eval();
    return result;
  }

 private:
  /// So many rows are worth a thread of their own, and their own sum of slopes.
  [[nodiscard]] Index rows_of_stripe() const {
    constexpr double kLeastProducts = 2e7;
    constexpr double kLeastEntriesPerColumn = 100;
    const double entries =
        std::max(kLeastProducts / static_cast<double>(residuals_.cols()),
                 kLeastEntriesPerColumn * static_cast<double>(design_.columns()));
    const auto rows = static_cast<Index>(entries / design_.entries_per_row());
    return (rows / design_.block_rows() + 1) * design_.block_rows();
  }

  /// Adds the loss and the slopes of the rows from `first` to `end`, and sets their residuals.
  void add_loss(Index first, Index end, double& value, Matrix& slopes) {
    Vector scratch(strata_.classes * kernels::kMostLossRows);
    for (; first < end; first += design_.block_rows()) {
      const Index count = std::min(design_.block_rows(), end - first);
      auto block = residuals_.middleRows(first, count);
      std::fill_n(block.data(), block.size(), 0);
      design_.apply(first, weights_, block);
      value += kernels::cross_entropy({.values = block.data(),
                                       .rows = count,
                                       .stride = block.cols(),
                                       .outputs = outputs_,
                                       .classes = strata_.classes,
                                       .labels = &strata_.labels[first],
                                       .weights = &item_weights_[first],
                                       .scratch = scratch.data()});
      design_.apply_transposed(first, block, slopes);
    }
  }

  /// A point is a matrix with a row for each column of the design, and a column per output.
  [[nodiscard]] Eigen::Map<const Matrix> weights_in(const Vector& x) const {
    return {x.data(), design_.columns(), outputs_};
  }

  const Strata& strata_;
  Index outputs_;
  Design design_;
  Vector item_weights_;
  Vector penalty_;  ///< For each column of the design.
  // These hold the last point, with padded outputs.
  Matrix weights_;
  Matrix slopes_;
  Matrix residuals_;  ///< The loss's derivatives by each item's outputs.
  OutputCurvatures blocks_;
};

// Among many dense features a weak penalty lets rare ones separate classes, and the loss is then
// far from quadratic. Warm starts along a fixed path of C get near the optimum in far fewer steps.
// Without rare features a short path suffices.
Vector start_along_path(SoftmaxLoss& loss, Index dense_features, double c) {
  constexpr Index kFewFeatures = 32;
  constexpr double kRoughTolerance = 1e-3;
  Vector x = loss.start();
  const int stride = loss.design().has_rare_features() ? 1 : 4;
  for (int rung = -4; rung <= 12 && dense_features > kFewFeatures; rung += stride) {
    const double lower_c = std::pow(10, rung / 2.0);
    if (1.5 * lower_c > c) break;
    loss.set_c(lower_c);
    x = minimise_lbfgs(loss, std::move(x), kRoughTolerance);
  }
  return x;
}

/// True of TF-IDF. The terms of large values, such as timestamps, may cancel, and need all digits.
bool tolerates_rounded_weights(const Features& features) {
  const auto is_small = [](double value) { return std::abs(value) <= 1; };
  return features.values().cols() == 0 && std::ranges::all_of(features.sparse().values, is_small);
}

}  // namespace

std::vector<Matrix> fit_softmax_in_turn(const TrainingSet& set, std::span<const Vector> weightings,
                                        double c, double tolerance) {
  SoftmaxLoss loss(set);
  Vector x;
  std::vector<Matrix> fits;
  for (const Vector& item_weights : weightings) {
    loss.set_weights(item_weights);
    if (fits.empty()) x = start_along_path(loss, set.features.values().cols(), c);
    loss.set_c(c);
    x = minimise_lbfgs(loss, std::move(x), tolerance);
    fits.push_back(loss.coefficients(x));
  }
  return fits;
}

Matrix fit_softmax(const TrainingSet& set, const Vector& class_weights, double c) {
  const bool rounds = tolerates_rounded_weights(set.features);
  std::optional<Matrix> fit = rounds ? fit_softmax_by_dual(set, class_weights, c) : std::nullopt;
  if (!fit) {
    // With a diagonal preconditioner the last digits converge slowly, and do not affect the
    // posteriors.
    const double tolerance = set.features.sparse().width > 0 ? 1e-10 : 1e-12;
    const Vector item_weights = class_weights(set.strata.labels);
    fit = fit_softmax_in_turn(set, {&item_weights, 1}, c, tolerance).front();
  }
  // A vocabulary's many weights then take half the room in a model file.
  return rounds ? in_single_precision(*fit) : *fit;
}

}  // namespace ordq
