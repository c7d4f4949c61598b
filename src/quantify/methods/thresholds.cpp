// Adjusted counts at chosen thresholds on the positive class's posterior (Forman, 2006 and 2008).

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "numeric/kernels.hpp"
#include "quantify/committees.hpp"
#include "quantify/methods/list.hpp"

namespace ordq::methods {
namespace {

/// The shares of the positive and of the negative labelled items that reach a threshold.
struct Rates {
  double positive;
  double negative;
};

struct ThresholdRule {
  /// The threshold that minimises it is the only one used. If it is null, all are used.
  double (*cost)(Rates rates) = nullptr;
  bool needs_wide_gap = false;

  [[nodiscard]] bool allows(Rates rates) const {
    const double gap = rates.positive - rates.negative;
    return needs_wide_gap ? gap > 0.25 : gap != 0;
  }
};

/// An item's bin is the number of thresholds that it reaches.
ItemRows threshold_bins(const Reals& thresholds, const Scores& scores) {
  const Vector positive = scores.posteriors.col(1);
  Labels bins(positive.size());
  kernels::rank(thresholds, span_of(positive), bins.data());
  return {count_of(thresholds) + 1, std::move(bins)};
}

/// The share that reaches each threshold. Whole counts are summed, so that ties stay exact.
Vector shares_reaching(const Vector& bins, double items, bool whole = true) {
  Vector shares(bins.size() - 1);
  double count = 0;
  for (Index i = shares.size(); i > 0; --i) {
    count += whole ? std::rint(bins[i] * items) : bins[i] * items;
    shares[i - 1] = count / items;
  }
  return shares;
}

std::vector<Rates> rates_in(const Response& response) {
  const Vector negative =
      shares_reaching(response.matrix.col(0), response.class_sizes[0], response.weights.empty());
  const Vector positive =
      shares_reaching(response.matrix.col(1), response.class_sizes[1], response.weights.empty());
  std::vector<Rates> rates(positive.size());
  for (int i = 0; i < count_of(rates); ++i)
    rates[i] = {.positive = positive[i], .negative = negative[i]};
  return rates;
}

/// The rule's choice among the labelled items' own scores, ascending; 1/2 if it allows none.
Reals choose_thresholds(const ThresholdRule& rule, const Labelled& labelled) {
  const auto column = labelled.scores.posteriors.col(1);
  Reals scores(column.begin(), column.end());
  std::ranges::sort(scores);
  scores.erase(std::ranges::unique(scores).begin(), scores.end());
  const std::vector<Rates> rates = rates_in(
      response_of([&](const Scores& own) { return threshold_bins(scores, own); }, labelled));
  Items allowed = all_items(count_of(scores));
  std::erase_if(allowed, [&](int i) { return !rule.allows(rates[i]); });
  if (allowed.empty()) return {0.5};
  if (rule.cost != nullptr)
    return {scores[std::ranges::min(allowed, {}, [&](int i) { return rule.cost(rates[i]); })]};
  Reals chosen;
  for (const int i : allowed) chosen.push_back(scores[i]);
  return chosen;
}

FittedRepresentation represent_by_thresholds(const ThresholdRule& rule, const Labelled& labelled) {
  Reals thresholds = choose_thresholds(rule, labelled);
  // Thresholds that nothing reaches make the rows of a committee's members equally wide.
  if (rule.cost == nullptr)
    thresholds.resize(labelled.labels.size(), std::numeric_limits<double>::infinity());
  return [thresholds](const Scores& scores) { return threshold_bins(thresholds, scores); };
}

/// Keeps evenly spaced thresholds of each binary problem, by merging the bins between them.
Coarsening fewer_thresholds(const ItemRows& labelled_rows) {
  constexpr Index kKept = 250;
  const Index problems = labelled_rows.packed_width();
  const Index bins = labelled_rows.width() / problems;
  if (bins <= kKept) return nullptr;
  std::vector<Index> thresholds(problems, kKept);
  const Matrix columns = labelled_rows.packed();
  for (const double column : span_of(columns)) {
    const auto [problem, bin] = std::div(static_cast<Index>(column), bins);
    thresholds[problem] = std::max(thresholds[problem], bin);
  }
  return [=](const ItemRows& rows) {
    const ItemRows narrow(problems * (kKept + 1), Labels(), static_cast<int>(problems));
    return narrow.unpack(rows.packed().unaryExpr([&](double column) {
      const auto [problem, bin] = std::div(static_cast<Index>(column), bins);
      const Index merged = bin * kKept / thresholds[problem];
      return static_cast<double>(problem * (kKept + 1) + merged);
    }));
  };
}

double median_of(Reals values) {
  const auto middle = values.begin() + count_of(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle
                                : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// The median of the adjusted counts; without any, the plain count at the first threshold.
Solver median_adjusted_count(const ThresholdRule& rule, const Response& response) {
  return [rule, rates = rates_in(response)](Sample& sample) {
    const Vector counts =
        shares_reaching(sample.mean(), sample.pooled_size(), sample.weights().empty());
    Reals adjusted;
    for (Index i = 0; const Rates& at : rates) {
      const double excess = counts[i++] - at.negative;
      if (rule.allows(at))
        adjusted.push_back(std::clamp(excess / (at.positive - at.negative), 0.0, 1.0));
    }
    if (adjusted.empty()) return fallback_to(Eigen::Vector2d(1 - counts[0], counts[0]));
    const double share = median_of(std::move(adjusted));
    return Estimate{.shares = Eigen::Vector2d(1 - share, share)};
  };
}

Method threshold_method(std::string label, std::string help, ThresholdRule rule) {
  const std::string name = casefold(label);
  return binary_with_committees(
      {.name = name,
       .label = std::move(label),
       .help = std::move(help),
       .revision = 2,
       .params = cross_fitting_params(),
       .model = cross_validated,
       .representation =
           [=](const Params&) {
             return Representation{.name = "thresholds " + name,
                                   .learn = [=](const Labelled& labelled) {
                                     return represent_by_thresholds(rule, labelled);
                                   }};
           },
       .solver = [=](const Params&,
                     const Response& response) { return median_adjusted_count(rule, response); },
       .coarsening = fewer_thresholds,
       .cost = rule.cost != nullptr ? 2e-5 : 5e-4});
}

}  // namespace

Method t50() {
  return threshold_method("T50", "ACC at the threshold with tpr = 1/2",
                          {.cost = [](Rates rates) { return std::abs(rates.positive - 0.5); }});
}

Method max() {
  return threshold_method("MAX", "ACC at the threshold with the largest tpr - fpr",
                          {.cost = [](Rates rates) { return rates.negative - rates.positive; }});
}

Method x() {
  return threshold_method("X", "ACC at the threshold with fpr = 1 - tpr", {.cost = [](Rates rates) {
                            return std::abs(1 - (rates.positive + rates.negative));
                          }});
}

Method ms() { return threshold_method("MS", "median of ACC at all thresholds", {}); }

Method ms2() {
  return threshold_method("MS2", "median of ACC where tpr - fpr > 1/4", {.needs_wide_gap = true});
}

}  // namespace ordq::methods
