#include "infer/identifiability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

/// The unit vector v with sum 0 that minimises |Mv|^2 / sum(v_j^2 / n_j), by inverse iteration:
/// the change of the shares that shows least, relative to the noise of M.
Vector weakest_contrast(const Response& response) {
  constexpr int kSteps = 50;
  const Matrix centred = response.matrix.colwise() - Vector(response.matrix.rowwise().mean());
  Matrix products = gram(centred);
  // The constant lifts the null direction of equal entries, which is no contrast.
  products.array() += products.diagonal().mean() + 1e-50;
  const Cholesky factors(products);
  Vector contrast(response.classes());
  for (int j = 0; j < count_of(contrast); ++j) contrast[j] = std::sin(1.0 + j * j);
  for (int step = 0; step < kSteps; ++step) {
    contrast.array() /= response.class_sizes.array();
    contrast.array() -= contrast.mean();
    contrast = factors.solve(contrast);
    contrast.array() -= contrast.mean();
    contrast.normalize();
  }
  return contrast;
}

/// Whether Mv is 0 but for sampling noise: within two standard errors along its own direction,
/// beside the noise in the dimensions that M's columns cannot span.
bool is_within_noise(const Response& response, const Vector& contrast) {
  constexpr int kMostItemsPerClass = 500;
  const Vector effect = response.matrix * contrast;
  if (effect.norm() <= 1e-9 * response.matrix.norm()) return true;
  const Vector direction = effect.normalized();
  double variance_along = 0;
  double total_variance = 0;
  Vector deviation;
  for (int label = 0; label < count_of(response.members); ++label) {
    const Items& members = response.members[label];
    const Vector mean = response.matrix.col(label);
    const int used = std::min(count_of(members), kMostItemsPerClass);
    const double weight = contrast[label] * contrast[label] / count_of(members) / used;
    for (int i = 0; i < used; ++i) {
      deviation = -mean;
      response.rows->add_row(members[members.size() * i / used], deviation);
      variance_along += weight * std::pow(deviation.dot(direction), 2);
      total_variance += weight * deviation.squaredNorm();
    }
  }
  const double spare_share =
      std::max(0.0, 1.0 - 1.0 * count_of(contrast) / count_of(response.reached_rows()));
  return effect.squaredNorm() < 4 * variance_along + spare_share * total_variance;
}

}  // namespace

Notices warn_of_rank_deficiency(const Method& method, const Labelled& labelled,
                                std::shared_ptr<const ItemRows> rows, const Names& classes) {
  if (method.trusts_scores || method.gives_intervals) return {};
  const Response response =
      response_of(std::move(rows), items_by_label(labelled.labels, labelled.classes()), labelled);
  if (!response.matrix.allFinite()) return {};
  const Vector contrast = weakest_contrast(response);
  if (!is_within_noise(response, contrast)) return {};
  Names involved;
  for (int label = 0; label < count_of(classes); ++label) {
    if (std::abs(contrast[label]) >= 0.2 * contrast.cwiseAbs().maxCoeff())
      involved.push_back(classes[label]);
  }
  const int cells = count_of(response.reached_rows());
  const std::string cause =
      cells < count_of(classes)
          ? fmt::format("the labelled rows reach only {} for {}, so its matrix is singular",
                        counted(cells, "cell"), counted(count_of(classes), "class"))
          : "its matrix is singular, at least within the sampling noise of the labelled rows";
  return {warning(
      fmt::format("the data do not determine the estimate of `{}`: {}; other shares of {} fit a "
                  "sample as well",
                  method.name, cause, listed(involved)))};
}

}  // namespace ordq
