#pragma once

// Gold labels on a random part of a sample. Their shares, corrected by how the scores of that part
// differ from those of the whole, are unbiased whatever has drifted: prediction-powered inference
// (Angelopoulos et al., 2023).

#include "infer/evidence.hpp"
#include "infer/sample_estimate.hpp"
#include "infer/score_model.hpp"

namespace ordq {

class GoldRows;

/// Predicts an item's one-hot class y from its scores g, as f = `slopes` g plus a constant.
struct ClassPredictor {
  Matrix slopes{};
  Matrix residual_covariance{};  ///< Of y - f.

  /// The best linear one in a population with these shares, by the labelled set.
  static ClassPredictor at(const ScoreModel& model, const Vector& shares);
  /// The multiple of that one which leaves the least variance among the gold rows, as in PPI++, so
  /// that useless scores do no harm. The labelled set counts as `prior_rows` of them.
  static ClassPredictor tuned(const ScoreModel& model, const Vector& shares,
                              const std::vector<std::optional<GoldRows>>& gold, double prior_rows);
};

/// The scatter of Jeffreys's half an error in each class, which few gold rows may fail to show.
Matrix unseen_errors(Index classes);

/// The gold rows of one sample, which has at least one.
class GoldRows {
 public:
  GoldRows(const Evidence& evidence, int sample, Index classes);

  /// Kish's effective number.
  [[nodiscard]] double size() const { return size_; }
  /// The shares of the classes among them.
  [[nodiscard]] Vector shares() const { return mean_.head(classes_); }
  /// Their shares of the whole sample.
  [[nodiscard]] Vector known() const { return part_of_weight_ * shares(); }

  /// The sample's own shares. They sum to 1, but may be negative.
  [[nodiscard]] Vector estimate(const ClassPredictor& predictor) const {
    return shares() + predictor.slopes * score_gap_;
  }
  /// The covariance of that estimate over that of one residual: 1/n - 1/N.
  [[nodiscard]] double noise() const { return noise_; }

  /// Of y and g, end to end, around their means.
  [[nodiscard]] const Matrix& scatter() const { return scatter_; }
  [[nodiscard]] Matrix residual_scatter(const ClassPredictor& predictor) const;

 private:
  Index classes_;
  Vector mean_;  ///< Of y and g.
  Matrix scatter_;
  Vector score_gap_;  ///< From their mean scores to the sample's.
  double size_;
  double noise_;
  double part_of_weight_;
};

}  // namespace ordq
