// Whether the labelled rows determine the shares of all classes.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "infer/label_checks.hpp"
#include "infer/score_model.hpp"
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

/// The chance that a random one of `high` exceeds a random one of `low`; a tie counts half.
double area_under_curve(const Reals& high, Reals low) {
  std::ranges::sort(low);
  double wins = 0;
  for (const double value : high) {
    const auto [first, end] = std::ranges::equal_range(low, value);
    wins += static_cast<double>((first - low.begin()) + (end - low.begin())) / 2;
  }
  return wins / count_of(high) / count_of(low);
}

/// How well the model tells the items `first` of class a from `second` of class b: 0.5 not at all,
/// and 1 always.
double separation(const Labelled& labelled, const Matrix& affinity, int a, int b,
                  const Items& first, const Items& second) {
  if (affinity.size() == 0) {
    const auto shares = [&](const Items& items) {
      return Vector(
          as_vector(class_sizes(pick(labelled.scores.labels, items), labelled.scores.label_count)) /
          count_of(items));
    };
    return 0.5 + (shares(first) - shares(second)).lpNorm<1>() / 4;
  }
  const auto leanings = [&](const Items& items) {
    Reals values;
    for (const int item : items) {
      const double sum = std::abs(affinity(item, a)) + std::abs(affinity(item, b));
      values.push_back(sum > 0 ? (affinity(item, a) - affinity(item, b)) / sum : 0);
    }
    return values;
  };
  // An AUC below 0.5 also separates the classes, as methods match whole rows.
  return 0.5 + std::abs(area_under_curve(leanings(first), leanings(second)) - 0.5);
}

}  // namespace

Notices warn_of_alike_classes(const Labelled& labelled, const ItemRows& rows,
                              const Names& classes) {
  constexpr double kLeastSeparation = 0.55;
  constexpr int kPairsNamed = 3;
  const Matrix affinity = affinities_of(labelled, rows)(labelled.scores, rows);
  const std::vector<Items> members = items_by_label(labelled.labels, labelled.classes());
  Names pairs;
  for (int a = 0; a < labelled.classes(); ++a) {
    for (int b = a + 1; b < labelled.classes(); ++b) {
      // Mann and Whitney's standard error, for two classes that are the same.
      const double noise =
          std::sqrt((1.0 / count_of(members[a]) + 1.0 / count_of(members[b])) / 12);
      if (separation(labelled, affinity, a, b, members[a], members[b]) <
          std::max(kLeastSeparation, std::min(0.5 + 2.5 * noise, 0.9)))
        pairs.push_back(listed({classes[a], classes[b]}));
    }
  }
  if (pairs.empty()) return {};
  std::string text = pairs.front();
  for (int i = 1; i < std::min(kPairsNamed, count_of(pairs)); ++i) text += ", nor " + pairs[i];
  if (count_of(pairs) > kPairsNamed)
    text += ", nor " + counted(count_of(pairs) - kPairsNamed, "further pair");
  return {
      warning(fmt::format("the model cannot tell apart the classes {}; how the estimate divides a "
                          "pair cannot be trusted",
                          text))};
}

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
