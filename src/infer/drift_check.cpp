#include "infer/drift_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "classify/average.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

constexpr int kCertaintyLevels = 3;

/// The meter's time grows with the cube of the classes.
constexpr Index kMostMeteredClasses = 100;

std::string moves_text(const std::vector<MovedFeature>& moved) {
  Names risen;
  Names fallen;
  for (const auto& [name, deviations] : moved) (deviations > 0 ? risen : fallen).push_back(name);
  Names moves;
  if (!risen.empty()) moves.push_back("more of " + listed(risen));
  if (!fallen.empty()) moves.push_back("less of " + listed(fallen));
  return moves.empty() ? "" : fmt::format(", with {}", fmt::join(moves, ", and "));
}

}  // namespace

MixtureTest::MixtureTest(const Labelled& labelled, const ItemRows& rows)
    : affinities_(affinities_of(labelled, rows)), class_sizes_(labelled.classes()) {
  const Matrix affinity = affinities_(labelled.scores, rows);
  const Labels likeliest = affinity.size() > 0 ? scores_from(affinity).labels : Labels{};
  for (const Items& members : items_by_label(likeliest, static_cast<int>(affinity.cols()))) {
    Reals certainties;
    for (const int item : members) certainties.push_back(affinity.row(item).maxCoeff());
    std::ranges::sort(certainties);
    Reals& cuts = cuts_.emplace_back();
    for (std::size_t level = 1; level < kCertaintyLevels && !members.empty(); ++level) {
      // Tied scores stay above their cut, even if a new item's is rounded differently.
      constexpr double kRounding = 1e-6;
      const double quantile = certainties[members.size() * level / kCertaintyLevels];
      cuts.push_back(quantile - kRounding * std::abs(quantile));
    }
  }
  response_.setZero(
      cuts_.empty() ? labelled.scores.label_count : kCertaintyLevels * count_of(cuts_),
      labelled.classes());
  const Labels cells = cells_of(labelled.scores, rows);
  for (Index label = 0; const Items& items : items_by_label(labelled.labels, labelled.classes())) {
    Vector weights = labelled.weights.empty() ? Vector::Ones(count_of(items))
                                              : vector_of(pick(labelled.weights, items));
    weights /= weights.sum();
    for (Index i = 0; const int item : items) response_(cells[item], label) += weights[i++];
    class_sizes_[label++] = 1 / weights.squaredNorm();
  }
}

Labels MixtureTest::cells_of(const Scores& scores, const ItemRows& rows) const {
  if (cuts_.empty()) return scores.labels;
  const Matrix affinity = affinities_(scores, rows);
  Labels cells;
  cells.reserve(affinity.rows());
  for (const auto row : affinity.rowwise()) {
    int likeliest = 0;
    const double certainty = row.maxCoeff(&likeliest);
    const Reals& cuts = cuts_[likeliest];
    cells.push_back(kCertaintyLevels * likeliest +
                    static_cast<int>(std::ranges::upper_bound(cuts, certainty) - cuts.begin()));
  }
  return cells;
}

Matrix MixtureTest::member_cells(const Scores& scores, const ItemRows& rows) const {
  if (scores.members.empty()) return as_vector(cells_of(scores, rows));
  Matrix cells(rows.count(), count_of(scores.members));
  for (int member = 0; member < cells.cols(); ++member)
    cells.col(member) = as_vector(cells_of(member_scores(scores, member), rows));
  return cells;
}

double MixtureTest::unmet_share(const Vector& counts, bool trusts_scores) const {
  if (!counts_answers()) return 0;
  Vector unmet = (response_.rowwise().sum().array() > 0).select(0, counts);
  if (trusts_scores) unmet.head(response_.cols()).setZero();
  return unmet.isZero(0) ? 0 : unmet.sum() / counts.sum();
}

std::optional<double> MixtureTest::misfit(const Vector& counts) const {
  if (!counts_answers()) return pearson_misfit(counts);
  // The methods leave out answers that no labelled item gave.
  const Vector met = (response_.rowwise().sum().array() > 0).select(counts, 0);
  return met.sum() > 0 ? pearson_misfit(met) : std::nullopt;
}

// The variance includes what the labelled set's own size adds.
std::optional<double> MixtureTest::pearson_misfit(const Vector& counts) const {
  constexpr int kSteps = 200;
  // The fits that scored the labelled set differ a little from the final one.
  constexpr double kLeastMisfit = 0.1;
  const double size = counts.sum();
  const Vector observed = counts / size;
  Vector shares = uniform_shares(response_.cols());
  for (int step = 0; step < kSteps; ++step)
    shares = clip(shares.cwiseProduct(
        response_.transpose() * observed.cwiseQuotient((response_ * shares).cwiseMax(1e-100))));
  const Vector mixture = response_ * shares;
  const double one_item = 1 / size + 1 / class_sizes_.sum();
  const Vector variances =
      (mixture / size + response_ * shares.cwiseAbs2().cwiseQuotient(class_sizes_)).array() +
      one_item * one_item;
  const double statistic = (observed - mixture).cwiseAbs2().cwiseQuotient(variances).sum();
  const auto freedom = static_cast<double>((mixture.array() > 0).count());
  const double unexplained = (observed - mixture).lpNorm<1>() / 2;
  if (statistic < freedom + 4 * std::sqrt(2 * freedom) || unexplained < kLeastMisfit)
    return std::nullopt;
  return unexplained;
}

DriftCheck::DriftCheck(const ScoreModel& model, const Labelled& labelled,
                       const ItemRows& represented)
    : model_(model), mixture_test_(labelled, represented) {
  if (labelled.classes() <= kMostMeteredClasses) meter_.emplace(model.response());
}

bayes::Residual DriftCheck::residual_of(const SampleSums& sums, const Distribution& shares) const {
  const Vector mean = sums.scores / sums.weight;
  const double size = sums.effective_size();
  const Index classes = shares.estimate.size();
  if (model_.assumptions().shift != Shift::kNone) {
    bayes::ShareMoments moments{.means = shares.estimate, .squares = shares.estimate.cwiseAbs2()};
    if (shares.joint.covariance.size() > 0) moments.squares += shares.joint.covariance.diagonal();
    return (*meter_)(mean, size, moments, bayes::uniform_share_variance(classes));
  }
  // Without a shift, a change of shares beyond sampling noise counts as drift too.
  const Vector& training = model_.response().training_shares;
  const Vector squares = training.cwiseAbs2();
  const double noise = 1 / size + squares.cwiseQuotient(model_.class_sizes()).sum();
  return (*meter_)(mean, size, {.means = training, .squares = squares},
                   noise / static_cast<double>(classes));
}

Drift DriftCheck::operator()(const SampleSums& sums, const Distribution& shares) const {
  const bayes::Residual residual = meter_ ? residual_of(sums, shares) : bayes::Residual{};
  Drift drift{.deviations = residual.drift(), .is_large = residual.drift() && residual.is_large()};
  // Scores may have a usual mean, and yet a distribution that misleads a method without drift.
  if (!drift.deviations || (!drift.is_large && model_.assumptions().shift != Shift::kAny))
    drift.unexplained = mixture_test_.misfit(sums.effective_size() / sums.weight * sums.cells);
  return drift;
}

void warn_of_drift(SampleEstimate& estimate, Shift allowed) {
  const Drift& drift = estimate.drift;
  if (drift.unexplained) {
    estimate.warnings.push_back(fmt::format(
        "no mix of the training classes explains {:.0f}% of it, so {}", 100 * *drift.unexplained,
        estimate.gold > 0 ? "its estimate rests on its gold labels"
                          : "its estimate cannot be trusted"));
  }
  if (!drift.is_large) return;
  std::string verdict =
      fmt::format("the model assumes that {}, so its estimate cannot be trusted",
                  allowed == Shift::kNone ? "nothing changes" : "only the shares change");
  if (allowed == Shift::kAny)
    verdict =
        "its intervals allow for usual drift, and only gold labels from this sample can check them";
  if (estimate.gold > 0) verdict = "its gold labels correct for that";
  estimate.warnings.push_back(
      fmt::format("it has drifted from the labelled rows by {:.2f} standard deviations{}; {}",
                  *drift.deviations, moves_text(drift.moved), verdict));
}

}  // namespace ordq
