#include "infer/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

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

void require_room(int draws, Index numbers_each, const std::string& subject) {
  constexpr double kMostNumbers = 1e8;
  if (draws * static_cast<double>(numbers_each) > kMostNumbers)
    throw InputError(fmt::format("{} of {} take too much memory", counted(draws, "draw"), subject),
                     {}, "ask for fewer draws, or for a lower " + option("level"));
}

/// Draws x factors of the errors that samples share. The first, one for each class, are the
/// labelled set's and are left to the caller. Those of the clusters follow.
Matrix shared_noise(const Findings& findings, int count) {
  const Index classes = findings.quantities.classes();
  Index paired = 0;
  for (const SampleEstimate& sample : findings.samples)
    paired = std::max(paired, sample.distribution.joint.loadings.cols() - classes);
  require_room(count, paired, "paired samples");
  return side_by_side(Matrix(count, classes),
                      normal_draws(count, paired, findings.seed.with("clusters")));
}

/// A root of the part of the covariance that no other sample shares.
Matrix own_root(const JointNormal& joint) {
  return symmetric_root(joint.covariance - gram(joint.loadings.transpose()));
}

/// Draws one sample's quantities.
class QuantitySampler {
 public:
  QuantitySampler(const Findings& findings, int sample)
      : quantities_(&findings.quantities),
        sample_(&findings.samples[sample]),
        own_root_(own_root(sample_->distribution.joint)),
        composition_(findings.composition(*sample_)) {}

  [[nodiscard]] const Vector& composition() const { return composition_; }

  /// Draws x quantities. `own` has `noise_columns` of standard normal numbers.
  Matrix operator()(const Matrix& own, const Matrix& shared) const {
    const Index classes = quantities_->classes();
    const Index derived = quantities_->coefficients.rows() - classes;
    const auto& [mean, covariance, loadings] = sample_->distribution.joint;
    Matrix draws = Matrix::Zero(own.rows(), classes + derived);
    auto shares = draws.leftCols(classes);
    for (auto row : shares.rowwise()) row = mean.transpose();
    add_product(own.leftCols(classes), own_root_, shares);
    add_product(shared.leftCols(loadings.cols()), loadings.transpose(), shares);
    for (auto row : shares.rowwise()) move_onto_simplex(span_of(row), covariance);
    add_product(shares, quantities_->coefficients.bottomRows(derived).transpose(),
                draws.rightCols(derived));
    if (const LabelDeviation& deviation = sample_->deviation; own.cols() > classes)
      draws.rightCols(1).array() +=
          deviation.mean + std::sqrt(deviation.variance) * own.rightCols(1).array();
    return draws;
  }

 private:
  const Quantities* quantities_;
  const SampleEstimate* sample_;
  Matrix own_root_;
  Vector composition_;
};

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

Vector Findings::composition(const SampleEstimate& sample) const {
  return sample.shares().cwiseQuotient(class_sizes.cwiseSqrt()).normalized();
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
// depend on its place among the others. Only the two samples of a difference are drawn jointly.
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
  const Matrix own = normal_draws(count, noise_columns(quantities), Key().with("sample"));
  const Matrix reference_own = normal_draws(count, own.cols(), Key().with("reference"));
  const Matrix labelled = normal_draws(count, classes, findings.seed.with("labelled set"));
  const Matrix uncorrelated = normal_draws(count, classes, findings.seed.with("uncorrelated"));
  Matrix shared = shared_noise(findings, count);
  std::map<int, QuantitySampler> samplers;
  const auto sampler_of = [&](int sample) -> const QuantitySampler& {
    return samplers.try_emplace(sample, findings, sample).first->second;
  };
  for (int sample = 0; sample < count_of(findings.samples); ++sample) {
    const int against = references.empty() ? -1 : references[sample];
    std::erase_if(samplers, [&](const auto& kept) { return kept.first != against; });
    shared.leftCols(classes) = labelled;
    Matrix draws = sampler_of(sample)(own, shared);
    set_ends(findings.values[sample], draws, classes, findings.level);
    if (quantities.has_mean) widen_mean(findings.values[sample], draws, quantities);
    if (against < 0) continue;
    const double correlation =
        std::min(sampler_of(sample).composition().dot(sampler_of(against).composition()), 1.0);
    shared.leftCols(classes) =
        correlation * labelled + std::sqrt(1 - correlation * correlation) * uncorrelated;
    draws -= sampler_of(against)(reference_own, shared);
    findings.differences.push_back(difference_of(findings, sample, against, draws));
  }
  mark_differences(findings);
}

void for_each_draw(const Findings& findings, int count,
                   const std::function<void(int sample, const Matrix& draws)>& take) {
  if (!findings.by_label.empty()) return for_each_merged_draw(findings, count, take);
  const Index classes = findings.quantities.classes();
  require_room(count, classes * classes, fmt::format("{} classes", classes));
  const Matrix by_class =
      normal_draws(classes, count * classes, findings.seed.with("labelled set"));
  Matrix shared = shared_noise(findings, count);
  const auto draws_of = [&](int sample) {
    const QuantitySampler sampler(findings, sample);
    const Eigen::RowVectorXd factors = sampler.composition().transpose() * by_class;
    shared.leftCols(classes) = Matrix::Map(factors.data(), count, classes);
    return sampler(
        normal_draws(count, noise_columns(findings.quantities), findings.seed.with("own", sample)),
        shared);
  };
  for (int sample = 0; findings.differences.empty() && sample < count_of(findings.samples);
       ++sample)
    take(sample, draws_of(sample));
  Matrix reference;
  for (int drawn = -1; const Difference& difference : findings.differences) {
    if (std::exchange(drawn, difference.against) != difference.against) reference = draws_of(drawn);
    take(difference.sample, draws_of(difference.sample) - reference);
  }
}

}  // namespace ordq
