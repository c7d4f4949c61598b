#include "quantify/bayes/posterior.hpp"

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq::bayes {
namespace {

/// A class also gets a fraction of an item from anywhere, for the mistakes that the labelled set
/// was too small to show; and the ridge keeps directions in which nothing varies from counting.
Matrix class_covariances(const Response& response) {
  constexpr double kStrayItems = 0.25;
  const Matrix& rows = response.rows->dense();
  const Index width = rows.cols();
  const double ridge = 0.1 / response.class_sizes.sum();
  Matrix covariances(response.classes(), width * width);
  for (Index j = 0; j < response.classes(); ++j) {
    const auto centre = response.matrix.col(j).transpose();
    const Matrix strays = response.matrix.transpose().rowwise() - centre;
    Matrix covariance = (gram(rows(response.members[j], Eigen::all).rowwise() - centre) +
                         kStrayItems / count_of(response.members) * gram(strays)) /
                        (response.class_sizes[j] - 1 + kStrayItems);
    covariance.diagonal().array() += ridge;
    covariances.row(j) = covariance.reshaped<Eigen::RowMajor>();
  }
  return covariances;
}

}  // namespace

ParamTable posterior_params() {
  return {real_param("temper", 1, {.low = 0, .high = 100, .open_low = true},
                     "power of the likelihood; below 1 it widens the intervals"),
          real_param("smoothness", 0, {.low = 0, .high = 1e6},
                     "prior precision of the second differences, in units of equal shares")};
}

Posterior::Posterior(const Params& params, const Response& response)
    : temper_(params.real("temper")),
      prior_precision_(params.real("smoothness") *
                       gram(second_differences(response.classes()) * count_of(response.members))),
      response_(response.matrix),
      class_sizes_(response.class_sizes),
      covariances_(class_covariances(response)) {}

// V depends on p, so the prior's moments give a first posterior, and its moments the second.
SimplexMoments Posterior::operator()(const Vector& mean_row, double size) const {
  const Vector uniform = uniform_shares(response_.cols());
  const SimplexMoments rough = solve(mean_row, size, uniform, 2 * uniform.cwiseAbs2());
  return solve(mean_row, size, rough.mean.cwiseMax(0),
               rough.mean.cwiseAbs2() + rough.covariance.diagonal());
}

SimplexMoments Posterior::solve(const Vector& mean_row, double size, const Vector& shares,
                                const Vector& squares) const {
  const Index width = response_.rows();
  const Matrix weights =
      (shares / size + squares.cwiseQuotient(class_sizes_)).transpose() / temper_;
  const Matrix whitening =
      Cholesky(product(weights, covariances_).reshaped<Eigen::RowMajor>(width, width))
          .inverse_factor();
  // On the simplex q - Mp is -(M - q1')p, which spares the precision's largest terms a cancelling.
  const Matrix white = product(whitening, Matrix(response_.colwise() - mean_row));
  return moments_of({.precision = gram(white) + prior_precision_,
                     .pull = Vector::Zero(response_.cols()),
                     .floor = least_share(size)});
}

}  // namespace ordq::bayes
