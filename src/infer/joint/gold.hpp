#pragma once

// Gold labels on a random part of a sample. Their shares, corrected by how the scores of that part
// differ from those of the whole, are unbiased whatever has drifted: prediction-powered inference
// (Angelopoulos et al., 2023).

#include "infer/evidence.hpp"
#include "infer/sample_estimate.hpp"
#include "infer/score_model.hpp"

namespace ordq {

/// Predicts an item's one-hot class y from its scores g, as f = `slopes` g plus a constant.
struct ClassPredictor {
  Matrix slopes;
  Matrix covariance;  ///< Of y and f, end to end.

  /// The best linear one in a population with these shares, by the labelled set.
  static ClassPredictor at(const ScoreModel& model, const Vector& shares);
  /// With a covariance that also rests on this scatter of gold rows.
  [[nodiscard]] ClassPredictor updated(const Matrix& scatter, double freedom) const;
};

/// What gold rows say of their sample's own shares.
struct GoldEstimate {
  Vector shares;      ///< They sum to 1, but may be negative.
  Matrix covariance;  ///< It vanishes as the whole sample is labelled.
};

/// The gold rows of one sample, which has at least one.
class GoldRows {
 public:
  GoldRows(const Evidence& evidence, int sample, Index classes);

  /// The shares of the classes among them.
  [[nodiscard]] Vector shares() const { return mean_.head(classes_); }
  /// Their shares of the whole sample.
  [[nodiscard]] Vector known() const { return part_of_weight_ * shares(); }
  [[nodiscard]] double freedom() const { return size_ - 1; }
  /// Of y and f around their means: `freedom()` times their covariance.
  [[nodiscard]] Matrix scatter(const ClassPredictor& predictor) const;

  [[nodiscard]] GoldEstimate estimate(const ClassPredictor& predictor) const;
  /// The same with their own scatter, and with room for errors that they are too few to show.
  [[nodiscard]] GoldEstimate cautious_estimate(const ClassPredictor& predictor) const;

 private:
  Index classes_;
  Vector mean_;  ///< These two are of y and g, end to end.
  Matrix scatter_;
  Vector score_gap_;  ///< From their mean scores to the sample's.
  double size_;       ///< Kish's.
  double noise_;      ///< The variance of their mean over that of one row: 1/n - 1/N.
  double part_of_weight_;
};

/// Revises the estimate by its own gold rows.
void correct_by_gold(SampleEstimate& estimate, const GoldRows& gold, const ScoreModel& model);

}  // namespace ordq
