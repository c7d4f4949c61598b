#pragma once

#include "infer/grouping.hpp"
#include "infer/item_probabilities.hpp"
#include "infer/quantities.hpp"
#include "infer/sample_estimate.hpp"

namespace ordq {

/// An entry for each quantity. Both ends are empty without intervals.
struct Values {
  Vector estimate{};
  Vector low{};
  Vector high{};
};
Values values_of(const Distribution& distribution, double level);

/// One sample less another.
struct Difference {
  int sample = 0;
  int against = 0;
  Values values{};
  /// Whether the populations differ: neither the estimates' errors nor sampling error explains it.
  std::vector<bool> significant{};
};

/// The answers to some `Questions`.
struct Findings {
  Quantities quantities{};
  double level = kUsualLevel;
  Names by{};
  std::string pooling{};
  SampleOrder order{};
  /// Whether the samples follow one another, as months do and products do not.
  bool is_series = false;
  std::vector<SampleEstimate> samples{};  ///< These two are in that order.
  std::vector<Values> values{};
  std::vector<Difference> differences{};  ///< If there are any, they take the place of the values.
  std::int64_t comparisons = 0;           ///< The distinct tests among them.
  /// For each sample, from 1 for the highest; NaN for a quantity that is not ranked. Empty unless
  /// they were asked for.
  std::vector<Values> ranks{};
  Vector class_sizes{};  ///< The effective ones of the labelled set, for joint draws.
  /// Of an item's class given its scores, for `precision_of`. Empty without intervals.
  Matrix residual_covariance{};
  std::shared_ptr<const ItemProbabilities> items{};  ///< Null unless they were asked for.
  Key seed{};                                        ///< Of `for_each_draw`.
  /// With several labels for a row, the findings of each, from which these are merged.
  std::vector<Findings> by_label{};

  /// What all intervals are for. One for the population also holds the shares of the rows.
  [[nodiscard]] Target target() const;
  /// The labelled set errs in the mean scores of each class j, which adds the variance p_j^2 / L_j.
  /// This is the unit vector along p_j / sqrt(L_j). Its dot product with another sample's is the
  /// correlation of their factors, which is high as far as they consist of the same classes.
  [[nodiscard]] Vector composition(const SampleEstimate& sample) const;
  [[nodiscard]] Names classes() const {
    return {quantities.names.begin(), quantities.names.begin() + quantities.classes()};
  }
};

/// Of samples that have only their shares.
Findings plain_findings(const Names& classes, std::vector<SampleEstimate> samples);

/// The sample that each is compared with, or -1. `against` is a sample's name, or `previous` for
/// the one before in its series. Throws InputError if that leaves nothing to compare.
Items references_in(const SampleOrder& order, const std::string& against);

/// Sets the values of the findings' quantities, and a difference for each sample with a reference.
/// Means, combined classes and differences come from joint draws. `references` may be empty.
void derive(Findings& findings, const Items& references);

/// Calls `take` for each sample with draws x quantities; or if the findings have differences, for
/// each of those. Draws with the same number belong together.
void for_each_draw(const Findings& findings, int count,
                   const std::function<void(int sample, const Matrix& draws)>& take);

}  // namespace ordq
