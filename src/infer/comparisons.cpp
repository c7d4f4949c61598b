#include "infer/comparisons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "measure/statistics.hpp"
#include "numeric/normal.hpp"

namespace ordq {
namespace {

/// One quantity in the population of one sample.
struct Compared {
  double estimate;
  double variance;
  double sampling;  ///< The part of that variance which has only `freedom` degrees of freedom.
  double freedom;
  double of_row;  ///< The variance among single rows.
  double size;
  /// The loadings on the labelled set's errors are the outer product of these two.
  Vector labelled;
  Vector classes;
  Vector pairing;
};

Compared compared(const Findings& findings, const SampleEstimate& sample, Index quantity) {
  const Quantities& quantities = findings.quantities;
  const Vector coefficients = quantities.coefficients.row(quantity);
  const JointNormal& joint = sample.distribution.joint;
  const SamplingError error = sample.sampling_error();
  const LabelDeviation deviation = quantities.mean_has_deviation && !quantities.is_share(quantity)
                                       ? sample.deviation
                                       : LabelDeviation{};
  const double sampling = coefficients.dot(error.covariance * coefficients);
  const double further = sample.distribution.target == Target::kRows
                             ? sampling + deviation.row_variance / error.size
                             : (1 - error.inflation(findings.level)) * sampling;
  const double mean = coefficients.dot(sample.shares());
  return {
      .estimate = mean + deviation.mean,
      .variance = coefficients.dot(joint.covariance * coefficients) + deviation.variance + further,
      .sampling = sampling,
      .freedom = error.freedom,
      .of_row = sample.shares().dot(coefficients.cwiseAbs2()) - mean * mean,
      .size = error.size,
      .labelled = joint.loadings.leftCols(coefficients.size()).transpose() * coefficients,
      .classes = findings.composition(sample),
      .pairing =
          error.pairing.size() > 0 ? Vector(error.pairing.transpose() * coefficients) : Vector()};
}

/// For each sample. Of several labels, the quantity is the second class of that label.
std::vector<Compared> compared_in(const Findings& findings, Index quantity) {
  if (!findings.by_label.empty()) return compared_in(findings.by_label[quantity], 1);
  return column_of<std::vector<Compared>>(findings.samples, [&](const SampleEstimate& sample) {
    return compared(findings, sample, quantity);
  });
}

double p_value_of(const Compared& first, const Compared& second) {
  constexpr double kRoundingError = 1e-12;
  const double change = first.estimate - second.estimate;
  if (std::abs(change) < kRoundingError) return 1;
  const double paired =
      first.pairing.size() > 0 && second.pairing.size() > 0 ? first.pairing.dot(second.pairing) : 0;
  const double shared = first.classes.dot(second.classes) * first.labelled.dot(second.labelled);
  // As in the score test, a share of 0 has the variance of both samples' rows together.
  const double part = first.size / (first.size + second.size);
  const double pooled =
      std::lerp(second.of_row, first.of_row, part) + part * (1 - part) * change * change;
  const double by_pooling =
      (pooled - first.of_row) / first.size + (pooled - second.of_row) / second.size;
  const double variance = std::max(first.variance + second.variance - 2 * (shared + paired), 0.0) +
                          std::max(by_pooling, kRoundingError * change * change);
  // Satterthwaite's degrees of freedom.
  const double sampling =
      std::clamp(first.sampling + second.sampling - 2 * paired, 1e-6 * variance, variance);
  const double freedom = std::min(first.freedom, second.freedom) * std::pow(variance / sampling, 2);
  return two_sided_p_value(change / std::sqrt(variance), freedom);
}

/// The quantities that are tested. Two classes and all that follows from them are one test.
Items distinct_among(const Findings& findings, Items quantities) {
  if (findings.by_label.empty() && findings.quantities.classes() == 2) {
    const auto is_own = [&](int quantity) {
      return quantity == quantities.front() ||
             (findings.quantities.mean_has_deviation && !findings.quantities.is_share(quantity));
    };
    Items distinct;
    std::ranges::copy_if(quantities, std::back_inserter(distinct), is_own);
    return distinct;
  }
  return quantities;
}

using Pairs = std::vector<std::pair<int, int>>;

/// For each of the quantities, whether each pair differs; and the number of tests.
std::pair<std::map<int, std::vector<bool>>, std::int64_t> test_pairs(const Findings& findings,
                                                                     const Items& quantities,
                                                                     const Pairs& pairs) {
  const Items distinct = distinct_among(findings, quantities);
  Reals p_values;
  p_values.reserve(distinct.size() * pairs.size());
  for (const int quantity : distinct) {
    const std::vector<Compared> samples = compared_in(findings, quantity);
    for (const auto& [first, second] : pairs)
      p_values.push_back(p_value_of(samples[first], samples[second]));
  }
  p_values = holm(p_values);
  std::map<int, std::vector<bool>> differ;
  for (std::size_t i = 0; i < p_values.size(); ++i)
    differ[distinct[i / pairs.size()]].push_back(p_values[i] < 1 - findings.level);
  for (const int quantity : quantities) differ.try_emplace(quantity, differ[distinct.front()]);
  return {differ, std::ssize(p_values)};
}

}  // namespace

void mark_differences(Findings& findings) {
  if (findings.differences.empty()) return;
  const auto pairs = column_of<Pairs>(findings.differences, [](const Difference& own) {
    return std::pair(own.sample, own.against);
  });
  const auto [differ, tests] =
      test_pairs(findings, all_items(count_of(findings.quantities.names)), pairs);
  findings.comparisons = tests;
  for (int i = 0; Difference & difference : findings.differences) {
    const auto& [estimate, low, high] = difference.values;
    difference.significant.clear();
    for (const auto& [quantity, of_pairs] : differ)
      difference.significant.push_back(of_pairs[i] && (low[quantity] > 0 || high[quantity] < 0));
    ++i;
  }
}

void rank_samples(Findings& findings) {
  constexpr double kMostTests = 1e7;
  const int samples = count_of(findings.samples);
  Items ranked = all_items(count_of(findings.quantities.names));
  if (count_of(ranked) > findings.quantities.classes())
    ranked.erase(ranked.begin(), ranked.begin() + findings.quantities.classes());
  if (samples < 2)
    throw InputError("there is only one sample to rank", {},
                     "give several, or divide the rows with " + option("by"));
  if (const double most = std::sqrt(2 * kMostTests / count_of(ranked)); samples > most)
    throw InputError(fmt::format("there are {}, and at most {:.0f} can be ranked",
                                 counted(samples, "sample"), std::floor(most)),
                     {}, "rank a part of them, or remove " + option("ranks"));
  Pairs pairs;
  for (int first = 0; first < samples; ++first) {
    for (int second = 0; second < first; ++second) pairs.emplace_back(first, second);
  }
  const Vector none = Vector::Constant(count_of(findings.quantities.names), NAN);
  Values start{none, none, none};
  start.estimate(ranked).setOnes();
  start.low(ranked).setOnes();
  start.high(ranked).setConstant(samples);
  findings.ranks.assign(samples, start);
  for (const auto& [quantity, differ] : test_pairs(findings, ranked, pairs).first) {
    for (std::size_t i = 0; auto [higher, lower] : pairs) {
      const double gap =
          findings.values[higher].estimate[quantity] - findings.values[lower].estimate[quantity];
      if (gap < 0) std::swap(higher, lower);
      if (gap != 0) ++findings.ranks[lower].estimate[quantity];
      if (!differ[i++]) continue;
      ++findings.ranks[lower].low[quantity];
      --findings.ranks[higher].high[quantity];
    }
  }
}

}  // namespace ordq
