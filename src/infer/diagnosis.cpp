#include "infer/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "numeric/distances.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

constexpr int kCertaintyLevels = 3;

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

Affinities affinities_of(const Labelled& labelled, const ItemRows& labelled_rows) {
  if (labelled.scores.label_count > 0)
    return [](const Scores& scores, const ItemRows&) { return scores.posteriors; };
  if (labelled_rows.dense().size() > 0)  // The representation has them already.
    return [](const Scores&, const ItemRows& rows) { return Matrix(-rows.dense()); };
  return [distances = MeanManhattan(labelled.scores.features, labelled.labels, labelled.classes())](
             const Scores& scores, const ItemRows&) { return Matrix(-distances(scores.features)); };
}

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

std::string drift_warning(const SampleEstimate& estimate, std::string_view shift) {
  Names risen;
  Names fallen;
  for (const auto& [name, deviations] : estimate.moved)
    (deviations > 0 ? risen : fallen).push_back(name);
  Names moves;
  if (!risen.empty()) moves.push_back("more of " + listed(risen));
  if (!fallen.empty()) moves.push_back("less of " + listed(fallen));
  std::string verdict =
      fmt::format("`shift={}` does not allow for that, so its estimate cannot be trusted", shift);
  if (shift == "auto")
    verdict = "its intervals allow for that, but labels from this sample would make them surer";
  if (estimate.gold > 0) verdict = "its gold labels correct for that";
  return fmt::format("it has drifted from the labelled rows by {:.2f} standard deviations{}{}; {}",
                     *estimate.diagnosis->drift, moves.empty() ? "" : ", with ",
                     fmt::join(moves, ", and "), verdict);
}

MixtureTest::MixtureTest(const Labelled& labelled, const ItemRows& rows)
    : affinities_(affinities_of(labelled, rows)),
      class_sizes_(as_vector(class_sizes(labelled.labels, labelled.classes()))) {
  const Matrix affinity = affinities_(labelled.scores, rows);
  const Labels likeliest = affinity.size() > 0 ? scores_from(affinity).labels : Labels{};
  for (const Items& members : items_by_label(likeliest, static_cast<int>(affinity.cols()))) {
    Reals certainties;
    for (const int item : members) certainties.push_back(affinity.row(item).maxCoeff());
    std::ranges::sort(certainties);
    Reals& cuts = cuts_.emplace_back();
    for (std::size_t level = 1; level < kCertaintyLevels && !members.empty(); ++level)
      cuts.push_back(certainties[members.size() * level / kCertaintyLevels]);
  }
  response_.setZero(
      cuts_.empty() ? labelled.scores.label_count : kCertaintyLevels * count_of(cuts_),
      labelled.classes());
  for (int item = 0; const int cell : cells_of(labelled.scores, rows)) {
    const int label = labelled.labels[item++];
    response_(cell, label) += 1 / class_sizes_[label];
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

std::optional<double> MixtureTest::misfit(const Vector& counts) const {
  if (!cuts_.empty() || response_.rows() <= response_.cols()) return pearson_misfit(counts);
  // The methods leave out answers that no labelled item gave, so only many of them are a misfit.
  constexpr double kMostLeftOut = 0.2;
  const Vector reached = (response_.rowwise().sum().array() > 0).select(counts, 0);
  const double left_out = 1 - reached.sum() / counts.sum();
  if (left_out > kMostLeftOut) return left_out;
  return pearson_misfit(reached);
}

// Pearson's test of the likeliest mix, with the variance that the labelled set's own size adds.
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

}  // namespace ordq
