#include "infer/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "infer/comparisons.hpp"
#include "infer/multi_label.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

Matrix normal_draws(Index draws, Index columns, const Key& seed) {
  Matrix numbers(draws, columns);
  Rng(seed).fill_normal(span_of(numbers));
  return numbers;
}

/// One for each class, and one for any deviation of the mean.
Index noise_columns(const Quantities& quantities) {
  return quantities.classes() + (quantities.mean_has_deviation ? 1 : 0);
}

/// Draws x `noise_columns` of standard normal numbers, for the error that a sample does not share.
using OwnNoise = std::function<Matrix(int sample)>;

/// Calls `take` with the draws of each sample's quantities, and with those of its reference or else
/// an empty matrix. The labelled set errs in the mean scores of each class j, which adds the
/// variance p_j^2 / L_j. So samples share their factors as far as they consist of the same classes.
template <class Take>
void with_references(const Findings& findings, const Items& references, int count,
                     const OwnNoise& noise_of, const OwnNoise& reference_noise_of,
                     const Take& take) {
  constexpr double kMostNumbers = 1e8;
  const Index classes = findings.quantities.classes();
  if (count * std::pow(classes, 2) > kMostNumbers)
    throw InputError(
        fmt::format("{} of {} classes take too much memory", counted(count, "draw"), classes), {},
        "ask for fewer draws, or for a lower " + option("level"));
  const Matrix by_class =
      normal_draws(classes, count * classes, findings.seed.with("labelled set"));
  Index paired = 0;  // The factors of the clusters follow those of the labelled set.
  for (const SampleEstimate& sample : findings.samples)
    paired = std::max(paired, sample.distribution.joint.loadings.cols() - classes);
  if (1.0 * count * static_cast<double>(paired) > kMostNumbers)
    throw InputError(counted(count, "draw") + " of paired samples take too much memory", {},
                     "ask for fewer draws");
  Matrix shared = side_by_side(Matrix(count, classes),
                               normal_draws(count, paired, findings.seed.with("clusters")));
  const auto draws_of = [&](int sample, const OwnNoise& noise) {
    const Distribution& own = findings.samples[sample].distribution;
    const Eigen::RowVectorXd factors =
        own.estimate.cwiseQuotient(findings.class_sizes.cwiseSqrt()).normalized().transpose() *
        by_class;
    shared.leftCols(classes) = Matrix::Map(factors.data(), count, classes);
    const Matrix normal = noise(sample);
    Matrix draws = product(own.draws(normal.leftCols(classes), shared),
                           findings.quantities.coefficients.transpose());
    if (const LabelDeviation& deviation = findings.samples[sample].deviation;
        normal.cols() > classes)
      draws.rightCols(1).array() +=
          deviation.mean + std::sqrt(deviation.variance) * normal.rightCols(1).array();
    return draws;
  };
  Matrix reference;
  for (int sample = 0, drawn = -1; sample < count_of(findings.samples); ++sample) {
    const int against = references.empty() ? -1 : references[sample];
    if (against >= 0 && std::exchange(drawn, against) != against)
      reference = draws_of(against, reference_noise_of);
    take(sample, draws_of(sample, noise_of), against >= 0 ? reference : Matrix());
  }
}

/// The central intervals of the columns from `first` on, widened to hold the estimates.
void set_ends(Values& values, const Matrix& draws, Index first, double level) {
  const auto beyond = static_cast<Index>(static_cast<double>(draws.rows() + 1) * (1 - level) / 2);
  Reals tail(beyond);
  for (Index j = first; j < draws.cols(); ++j) {
    const Vector column = draws.col(j);
    std::ranges::partial_sort_copy(span_of(column), tail);
    values.low[j] = std::min(tail.back(), values.estimate[j]);
    std::ranges::partial_sort_copy(span_of(column), tail, std::greater());
    values.high[j] = std::max(tail.back(), values.estimate[j]);
  }
}

/// Moving draws onto the simplex can only raise a rare class, and so pulls their mean class towards
/// it. The mean's interval also holds the same draws centred at its estimate.
void widen_mean(Values& values, const Matrix& draws, const Quantities& quantities) {
  const Index last = draws.cols() - 1;
  const auto classes = quantities.coefficients.row(last);
  const double pull = draws.col(last).mean() - values.estimate[last];
  double& end = pull > 0 ? values.low[last] : values.high[last];
  end =
      std::clamp(end - pull, std::min(end, classes.minCoeff()), std::max(end, classes.maxCoeff()));
}

Difference difference_of(const Findings& findings, int sample, int against, const Matrix& draws) {
  const SampleEstimate& first = findings.samples[sample];
  const SampleEstimate& second = findings.samples[against];
  const Quantities& quantities = findings.quantities;
  const Vector change = quantities.estimates(first) - quantities.estimates(second);
  Difference found{.sample = sample, .against = against, .values = {change, change, change}};
  set_ends(found.values, draws, 0, findings.level);
  return found;
}

}  // namespace

Values values_of(const Distribution& distribution, double level) {
  auto [low, high] = distribution.interval(level);
  return {.estimate = distribution.estimate, .low = std::move(low), .high = std::move(high)};
}

Target Findings::target() const {
  const auto is_of_rows = [](const SampleEstimate& sample) {
    return sample.distribution.target == Target::kRows;
  };
  return std::ranges::any_of(samples, is_of_rows) ? Target::kRows : Target::kPopulation;
}

Findings plain_findings(const Names& classes, std::vector<SampleEstimate> samples) {
  Findings findings{.quantities = quantities_of(classes, false, {}),
                    .order = in_given_order(names_of(samples)),
                    .samples = std::move(samples)};
  derive(findings, {});
  return findings;
}

Items references_in(const SampleOrder& order, const std::string& against) {
  const Names names = names_of(order.keys);
  const bool says_previous = casefold(against) == "previous";
  const std::optional<int> named = says_previous ? position_in(names, against, casefold)
                                                 : KnownValues(names, order.aliases).find(against);
  if (!named && !says_previous)
    throw InputError("there is no sample " + ticked(against), {},
                     suggest(against, names, "give `previous`, or one of"));
  Items references(names.size(), -1);
  for (int i = 0; i < count_of(names); ++i) {
    if (named && i != *named) references[i] = *named;
    if (!named && i > 0 && order.keys[i - 1].series == order.keys[i].series) references[i] = i - 1;
  }
  if (std::ranges::max(references) < 0)
    throw InputError("no sample has another to be compared with", {},
                     "give several samples, or divide the rows with " + option("by"));
  return references;
}

// All samples take the same noise, and all references a second one. So a sample's intervals do not
// depend on its place among the others.
void derive(Findings& findings, const Items& references) {
  const Quantities& quantities = findings.quantities;
  const Index classes = quantities.classes();
  const Index rows = quantities.coefficients.rows();
  findings.differences.clear();
  findings.values.clear();
  for (const SampleEstimate& sample : findings.samples) {
    Values& own = findings.values.emplace_back(values_of(sample.distribution, findings.level));
    if (rows == classes) continue;
    own.estimate = quantities.estimates(sample);
    own.low.conservativeResize(rows);
    own.high.conservativeResize(rows);
  }
  if (rows == classes && references.empty()) return;
  const int count =
      std::clamp(static_cast<int>(std::lround(100 / (1 - findings.level))), 2000, 10'000);
  const auto fixed = [&](const char* name) {
    return [noise = normal_draws(count, noise_columns(quantities), Key().with(name))](int) {
      return noise;
    };
  };
  with_references(findings, references, count, fixed("sample"), fixed("reference"),
                  [&](int sample, const Matrix& draws, const Matrix& reference) {
                    set_ends(findings.values[sample], draws, classes, findings.level);
                    if (quantities.has_mean) widen_mean(findings.values[sample], draws, quantities);
                    if (reference.size() > 0)
                      findings.differences.push_back(
                          difference_of(findings, sample, references[sample], draws - reference));
                  });
  mark_differences(findings);
}

void for_each_draw(const Findings& findings, int count,
                   const std::function<void(int sample, const Matrix& draws)>& take) {
  if (!findings.by_label.empty()) return for_each_merged_draw(findings, count, take);
  Items references(findings.differences.empty() ? 0 : findings.samples.size(), -1);
  for (const Difference& difference : findings.differences)
    references[difference.sample] = difference.against;
  const auto noise_of = [&](int sample) {
    return normal_draws(count, noise_columns(findings.quantities),
                        findings.seed.with("own", sample));
  };
  with_references(findings, references, count, noise_of, noise_of,
                  [&](int sample, const Matrix& draws, const Matrix& reference) {
                    if (references.empty()) take(sample, draws);
                    if (reference.size() > 0) take(sample, draws - reference);
                  });
}

}  // namespace ordq
