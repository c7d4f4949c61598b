#include "quantify/representations/scaling.hpp"

#include <fmt/format.h>

#include "numeric/newton.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

Matrix centred_logarithms(const Matrix& posteriors) {
  constexpr double kLeastPosterior = 1e-30;  // Trees give exact zeros.
  const Matrix logs = posteriors.array().max(kLeastPosterior).log();
  return logs.colwise() - logs.rowwise().mean();
}

/// softmax(w z + b) for each row z, where `map` holds w and then b.
Matrix scale_logarithms(const Matrix& logs, const Vector& map) {
  Matrix chances = logs * map.head(logs.cols()).asDiagonal();
  chances.rowwise() += map.tail(logs.cols()).transpose();
  softmax_rows(chances);
  return chances;
}

/// Takes the free numbers of a scaling to all of w and b.
Matrix basis_of(Scaling scaling, Index classes) {
  const Index slopes = scaling.slope_per_class ? classes : 1;
  Matrix basis = Matrix::Zero(2 * classes, slopes + (scaling.biases ? classes : 0));
  for (Index j = 0; j < classes; ++j) {
    basis(j, j % slopes) = 1;
    if (scaling.biases) basis(classes + j, slopes + j) = 1;
  }
  return basis;
}

/// The mean cross-entropy of the labelled set, as a function of the free numbers.
class ScalingLoss final : public ConvexObjective {
 public:
  ScalingLoss(const Labelled& labelled, const Matrix& basis)
      : logs_(centred_logarithms(labelled.scores.posteriors)),
        labels_(labelled.labels),
        basis_(basis) {}

  [[nodiscard]] double value(const Vector& x) const override {
    const Matrix chances = scale_logarithms(logs_, basis_ * x);
    double sum = 0;
    for (Index item = 0; const int label : labels_) sum -= std::log(chances(item++, label));
    return sum / count_of(labels_);
  }

  /// An item adds J'(s - y) and J'(diag(s) - ss')J, where J = [diag(z) I] takes w and b to scores.
  void differentiate(const Vector& x, Vector& gradient, Matrix& hessian) const override {
    const Index n = logs_.cols();
    const Matrix chances = scale_logarithms(logs_, basis_ * x);
    Matrix pulled(logs_.rows(), 2 * n);  // J's for each item.
    pulled.leftCols(n) = chances.cwiseProduct(logs_);
    pulled.rightCols(n) = chances;
    Vector slopes = pulled.colwise().sum();
    Matrix curvature = -gram(pulled);
    for (Index j = 0; j < n; ++j) {
      curvature(j, j) += pulled.col(j).dot(logs_.col(j));
      curvature(j, n + j) += slopes[j];
      curvature(n + j, j) += slopes[j];
      curvature(n + j, n + j) += slopes[n + j];
    }
    for (Index item = 0; const int label : labels_) {
      slopes[label] -= logs_(item++, label);
      slopes[n + label] -= 1;
    }
    gradient = basis_.transpose() * slopes / count_of(labels_);
    hessian = product(basis_.transpose(), product(curvature, basis_)) / count_of(labels_);
  }

 private:
  Matrix logs_;
  const Labels& labels_;
  const Matrix& basis_;
};

}  // namespace

Representation scaled_posteriors(Scaling scaling) {
  const auto learn = [=](const Labelled& labelled) -> FittedRepresentation {
    const Matrix basis = basis_of(scaling, labelled.classes());
    // At 0 all chances are equal, so that no curvature has vanished. Slopes may not be negative,
    // and that the biases may not either costs nothing, as only their differences count.
    const Minimum best =
        minimise_newton(ScalingLoss(labelled, basis), Domain::kOrthant, Vector::Zero(basis.cols()));
    return [map = Vector(basis * best.x)](const Scores& scores) {
      return ItemRows(scale_logarithms(centred_logarithms(scores.posteriors), map));
    };
  };
  return {.name = fmt::format("scaled {} {}", scaling.slope_per_class, scaling.biases),
          .learn = learn};
}

}  // namespace ordq
