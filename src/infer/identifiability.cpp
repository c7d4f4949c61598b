// Whether the labelled rows determine the shares of all classes.

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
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

/// How well some values tell two classes apart.
struct Separation {
  double auc;      ///< At least 0.5: methods match whole rows, so either direction serves.
  double p_value;  ///< For two classes that are the same.
};

/// The chance that a variable with this many degrees of freedom exceeds the statistic.
double chi_squared_tail(double statistic, double freedom) {
  return freedom > 0 ? boost::math::gamma_q(freedom / 2, statistic / 2) : 1;
}

/// Mann and Whitney's test, with the correction for ties.
Separation by_ranks(const Reals& first, const Reals& second) {
  Reals all = first;
  all.insert(all.end(), second.begin(), second.end());
  std::ranges::sort(all);
  const auto centred_rank = [&](double value) {
    const auto [begin, end] = std::ranges::equal_range(all, value);
    return static_cast<double>((begin - all.begin()) - (all.end() - end)) / 2;
  };
  const double sum = vector_of(column_of<Reals>(first, centred_rank)).sum();
  const double squares = vector_of(column_of<Reals>(all, centred_rank)).squaredNorm();
  if (squares == 0 || first.empty() || second.empty()) return {.auc = 0.5, .p_value = 1};
  const double pairs = 1.0 * count_of(first) * count_of(second);
  const double variance = pairs * squares / count_of(all) / (count_of(all) - 1);
  return {.auc = 0.5 + std::abs(sum) / pairs, .p_value = chi_squared_tail(sum * sum / variance, 1)};
}

/// Pearson's test of cells without an order, and the AUC of their best order.
Separation by_cells(const Labels& first, const Labels& second, int cells) {
  const Vector of_first = as_vector(class_sizes(first, cells));
  const Vector of_both = of_first + as_vector(class_sizes(second, cells));
  const Vector leanings = of_first.cwiseQuotient(of_both.cwiseMax(1));
  const auto leanings_of = [&](const Labels& own) {
    return column_of<Reals>(own, [&](int cell) { return leanings[cell]; });
  };
  if (first.empty() || second.empty()) return {.auc = 0.5, .p_value = 1};
  const double share = of_first.sum() / of_both.sum();
  const double statistic =
      (of_both.array() * (leanings.array() - share).square()).sum() / (share * (1 - share));
  return {.auc = by_ranks(leanings_of(first), leanings_of(second)).auc,
          .p_value =
              chi_squared_tail(statistic, static_cast<double>((of_both.array() > 0).count() - 1))};
}

/// The ways in which the model may tell the items `first` of class a from `second` of class b.
std::vector<Separation> separations(const Labelled& labelled, const Matrix& affinity, int a, int b,
                                    const Items& first, const Items& second) {
  if (affinity.size() == 0) {
    const Labels of_first = pick(labelled.scores.labels, first);
    const Labels of_second = pick(labelled.scores.labels, second);
    return {by_ranks({of_first.begin(), of_first.end()}, {of_second.begin(), of_second.end()}),
            by_cells(of_first, of_second, labelled.scores.label_count)};
  }
  const auto leanings = [&](const Items& items) {
    return column_of<Reals>(items, [&](int item) {
      const double sum = std::abs(affinity(item, a)) + std::abs(affinity(item, b));
      return sum > 0 ? (affinity(item, a) - affinity(item, b)) / sum : 0;
    });
  };
  return {by_ranks(leanings(first), leanings(second))};
}

/// Whether any of them is of use, and beyond chance after Bonferroni's correction.
bool tells_apart(const std::vector<Separation>& ways) {
  constexpr double kLeastAuc = 0.55;
  return std::ranges::any_of(ways, [&](const Separation& way) {
    return way.auc >= kLeastAuc && way.p_value * count_of(ways) < 1 - kUsualLevel;
  });
}

}  // namespace

Notices warn_of_alike_classes(const Labelled& labelled, const ItemRows& rows,
                              const Names& classes) {
  constexpr int kPairsNamed = 3;
  const Matrix affinity = affinities_of(labelled, rows)(labelled.scores, rows);
  const std::vector<Items> members = items_by_label(labelled.labels, labelled.classes());
  Names pairs;
  for (int a = 0; a < labelled.classes(); ++a) {
    for (int b = a + 1; b < labelled.classes(); ++b) {
      if (!tells_apart(separations(labelled, affinity, a, b, members[a], members[b])))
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
                                const std::shared_ptr<const ItemRows>& rows, const Names& classes) {
  if (method.trusts_scores || method.gives_intervals) return {};
  const Response response =
      response_of(rows, items_by_label(labelled.labels, labelled.classes()), labelled);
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
