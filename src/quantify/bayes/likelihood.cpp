#include "quantify/bayes/likelihood.hpp"

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq::bayes {
namespace {

/// With the mean 1. A few heavy items would hide the spread of the rest, so the weights are the
/// more equal the smaller their effective size is.
Vector moderated(const Vector& weights) {
  constexpr double kHalfwaySize = 50;
  const double trust = 1 / (1 + kHalfwaySize / effective_size(weights));
  return trust / weights.mean() * weights.array() + (1 - trust);
}

/// Each class gets a fractional pseudo-item of any class, for errors that the labelled set is too
/// small to show. The ridge discounts directions without variance.
Matrix class_covariances(const Response& response) {
  constexpr double kStrayItems = 0.25;
  const Matrix& rows = response.rows->dense();
  const Index width = rows.cols();
  const double ridge = 0.1 / response.class_sizes.sum();
  Matrix covariances(response.classes(), width * width);
  for (Index j = 0; j < response.classes(); ++j) {
    const auto centre = response.matrix.col(j).transpose();
    const Matrix strays = response.matrix.transpose().rowwise() - centre;
    Matrix deviations = rows(response.members[j], Eigen::all).rowwise() - centre;
    if (!response.weights.empty())
      deviations.array().colwise() *=
          moderated(vector_of(pick(response.weights, response.members[j]))).array().sqrt();
    Matrix covariance =
        (gram(deviations) + kStrayItems / count_of(response.members) * gram(strays)) /
        (response.class_sizes[j] - 1 + kStrayItems);
    covariance.diagonal().array() += ridge;
    covariances.row(j) = covariance.reshaped<Eigen::RowMajor>();
  }
  return covariances;
}

}  // namespace

Likelihood::Likelihood(const Response& response, double temper, double pooled_items)
    : temper_(temper),
      response_(response.matrix),
      effective_sizes_(response.effective_sizes()),
      covariances_(class_covariances(response)) {
  if (pooled_items == 0) return;
  const Eigen::RowVectorXd pooled = covariances_.colwise().mean();
  for (Index j = 0; j < response.classes(); ++j) {
    const double weight = pooled_items / (response.class_sizes[j] - 1 + pooled_items);
    covariances_.row(j) += weight * (pooled - covariances_.row(j));
  }
}

Matrix Likelihood::covariance(const Vector& weights) const {
  return product(Matrix(weights.transpose() / temper_), covariances_)
      .reshaped<Eigen::RowMajor>(response_.rows(), response_.rows());
}

Matrix Likelihood::whitening(double size, const ShareMoments& shares) const {
  return Cholesky(covariance(shares.means / size + shares.squares.cwiseQuotient(effective_sizes_)))
      .inverse_factor();
}

// On the simplex q - Mp is -(M - q1')p. This form avoids catastrophic cancellation in A.
Matrix Likelihood::gaps(const Vector& mean_row) const {
  return response_.colwise() - mean_row.head(response_.rows());
}

Matrix Likelihood::precision(const Vector& mean_row, double size,
                             const ShareMoments& shares) const {
  return gram(product(whitening(size, shares), gaps(mean_row)));
}

Matrix Likelihood::labelled_precision(const Vector& mean_row, double size,
                                      const ShareMoments& shares) const {
  const Matrix scaled = product(gram(whitening(size, shares)), gaps(mean_row));
  return product(scaled.transpose(),
                 product(covariance(shares.squares.cwiseQuotient(effective_sizes_)), scaled));
}

}  // namespace ordq::bayes
