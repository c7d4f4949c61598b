#pragma once

#include "quantify/bayes/likelihood.hpp"
#include "quantify/method.hpp"

namespace ordq::bayes {

/// A normal distribution of the shares, by its marginals.
struct NormalShares {
  Vector mean;
  Vector variances;
};

/// A posterior of the shares as a weighted mixture of normal distributions.
class ShareMixture {
 public:
  /// The weights need not sum to 1.
  void add(double weight, NormalShares component);

  [[nodiscard]] double weight() const;
  /// The one normal distribution with the same moments.
  [[nodiscard]] NormalShares merged() const;

  /// The normalised medians, and central intervals, for a sample of this size.
  [[nodiscard]] Distribution distribution(double size) const;
  /// A classifier that has seen a class only a few times takes most of its items for others, and
  /// its few labelled items cannot show how many. So this widens the intervals and the covariance
  /// for the chance that such a class also holds a uniformly distributed part of what the others
  /// seem to have.
  void widen_for_hidden_classes(const Vector& chances, double size,
                                Distribution& distribution) const;

 private:
  [[nodiscard]] Vector quantiles(double probability) const;

  std::vector<double> weights_;
  std::vector<NormalShares> components_;
};

/// For each class: 0.3 if it has one labelled item, 0.6 times that for each further one, and 0 from
/// eight on. The sum is at most a half.
Vector hidden_class_chances(const Response& response);

/// Makes each interval hold its share, and takes an end within half an item of 0 or 1 to there.
Interval with_rounded_ends(Interval ends, const Vector& shares, double size);

}  // namespace ordq::bayes
