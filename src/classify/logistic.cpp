#include "classify/logistic.hpp"

#include <algorithm>
#include <cmath>

#include "classify/calibration.hpp"
#include "classify/softmax_loss.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

class LogisticRegression final : public Classifier {
 public:
  /// A row of `coefficients` holds an output's weights, then its intercept.
  explicit LogisticRegression(const Matrix& coefficients)
      : outputs_(coefficients.rows()),
        columns_(Matrix::Zero(coefficients.cols(), padded_width(outputs_))) {
    columns_.leftCols(outputs_) = coefficients.transpose();
  }

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Matrix posteriors = margins(features, items);
    softmax_rows(posteriors);
    return scores_from(std::move(posteriors));
  }

  /// The linear outputs. With two classes, that of class 0 is 0.
  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const override {
    constexpr Index kBlock = 64;
    const Index width = features.width();
    Matrix result = Matrix::Zero(count_of(items), std::max<Index>(outputs_, 2));
    Matrix rows(kBlock, width);
    Matrix outputs;
    for (Index first = 0; first < result.rows(); first += kBlock) {
      const Index count = std::min(kBlock, result.rows() - first);
      for (Index i = 0; i < count; ++i) rows.row(i) = features.values().row(items[first + i]);
      outputs = columns_.row(width).replicate(count, 1);
      add_product(rows.topRows(count), columns_.topRows(width), outputs);
      result.middleRows(first, count).rightCols(outputs_) = outputs.leftCols(outputs_);
    }
    return result;
  }

 private:
  Index outputs_;
  Matrix columns_;
};

// Among many features a weak penalty lets rare ones separate classes, and the loss is then far
// from quadratic. Rough fits along a fixed ladder of C get near the optimum in far fewer steps.
Record fit_logistic(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  constexpr Index kFewFeatures = 32;
  constexpr double kRoughTolerance = 1e-3;
  const double c = params.real("C");
  SoftmaxLoss loss(set, class_weights(set.strata, params));
  Vector x = loss.start();
  for (int rung = -4; rung <= 12 && set.features.width() > kFewFeatures; ++rung) {
    const double lower_c = std::pow(10, rung / 2.0);
    if (1.5 * lower_c > c) break;
    loss.set_c(lower_c);
    x = minimise_lbfgs(loss, std::move(x), kRoughTolerance);
  }
  loss.set_c(c);
  Record state;
  state.set("coefficients", loss.coefficients(minimise_lbfgs(loss, std::move(x))));
  return state;
}

ClassifierPtr restore_logistic(const Record& state) {
  return std::make_unique<LogisticRegression>(state.matrix("coefficients"));
}

double logistic_cost(const ProblemSize& size, const Params& params) {
  const double iterations = 25 + 10 * std::log1p(100 * params.real("C"));
  return 2e-11 * iterations * size.items * (size.features + 40) * (size.classes + 2);
}

}  // namespace

ClassifierKind logistic_regression() {
  return {
      .name = "lr",
      .help = "multinomial logistic regression with an L2 penalty",
      .params = ParamTable{real_param("C", 1, kPositive, "weight of the data against the penalty"),
                           class_weight_param()} +
                calibration_params("none", 5),
      .fit = fit_logistic,
      .restore = restore_logistic,
      .cost = logistic_cost};
}

}  // namespace ordq
