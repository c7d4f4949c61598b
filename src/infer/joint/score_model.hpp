#pragma once

#include "infer/diagnosis.hpp"
#include "quantify/bayes/likelihood.hpp"

namespace ordq {

/// A few scores for each item, with their mean and covariance in each class. Gold labels and
/// pooling work on these, whatever the method. Threads may share it.
class ScoreModel {
 public:
  /// For `bayes` the scores are its own rows. Otherwise they are the posteriors, or the one-hot
  /// labels. `represented` is the labelled set in the method's representation.
  ScoreModel(const Recipe& recipe, const Labelled& labelled, const ItemRows& represented);

  [[nodiscard]] Matrix rows_of(const Scores& scores, const ItemRows& represented) const;

  /// M: a column for each class.
  [[nodiscard]] const Matrix& class_means() const { return response_.matrix; }
  /// The sum of the classes' covariances, with these weights.
  [[nodiscard]] Matrix covariance(const Vector& weights) const {
    return likelihood_.covariance(weights);
  }
  /// The effective number of labelled items of each class.
  [[nodiscard]] const Vector& class_sizes() const { return class_sizes_; }

 private:
  Affinities affinities_;
  Response response_;
  Vector class_sizes_;
  bayes::Likelihood likelihood_;
};

}  // namespace ordq
