#pragma once

// Signs that an estimate cannot be trusted.

#include "infer/interval.hpp"
#include "infer/recipe.hpp"

namespace ordq {

/// A warning for the pairs of classes whose labelled items the model scores alike. `rows`
/// are those items, represented.
Notices warn_of_alike_classes(const Labelled& labelled, const ItemRows& rows, const Names& classes);

/// For a sample whose drift is large, under this `shift` of `bayes`.
std::string drift_warning(const SampleEstimate& estimate, std::string_view shift);

/// How well each item fits each class, from its scores and their representation. Empty where there
/// are only labels.
using Affinities = std::function<Matrix(const Scores& scores, const ItemRows& rows)>;
/// The posteriors, or for a method without a classifier minus the mean distances to the classes.
Affinities affinities_of(const Labelled& labelled, const ItemRows& labelled_rows);

/// Tests whether some mix of the labelled classes explains a sample. It counts items in cells:
/// their likeliest class, and within it how sure the model is.
class MixtureTest {
 public:
  MixtureTest(const Labelled& labelled, const ItemRows& rows);

  [[nodiscard]] Index cells() const { return response_.rows(); }
  /// `rows` are the represented `scores`.
  [[nodiscard]] Labels cells_of(const Scores& scores, const ItemRows& rows) const;

  /// The share of the sample that the best mix leaves unexplained, if chance cannot account for it.
  [[nodiscard]] std::optional<double> misfit(const Vector& counts) const;

 private:
  [[nodiscard]] std::optional<double> pearson_misfit(const Vector& counts) const;

  Affinities affinities_;
  std::vector<Reals> cuts_;  ///< Of the certainty, for each likeliest class.
  Matrix response_;
  Vector class_sizes_;
};

}  // namespace ordq
