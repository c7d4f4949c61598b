#pragma once

#include <optional>

#include "classify/linear/design.hpp"
#include "numeric/decompositions.hpp"

namespace ordq {

/// A preconditioner for one output of a linear model: X' diag(item_weights) X + diag(floor).
/// It is whole where that fits, and otherwise the diagonal that centred features would have.
class Curvature {
 public:
  /// For a model with one output.
  static Curvature of(const Design& design, const Vector& item_weights, const Vector& floor);
  /// A diagonal one for each column of `item_weights`.
  static std::vector<Curvature> diagonals(const Design& design, const Matrix& item_weights,
                                          const Vector& floor);
  /// A whole one, from its first term.
  Curvature(Matrix gram, const Vector& floor);

  [[nodiscard]] Vector solve(Vector vector) const;

  /// The number of iterations that cost about as much as rebuilding the preconditioners.
  static int steps_per_update(const Design& design, Index outputs);

 private:
  Curvature(const Design& design, const Vector& sums, const Vector& squares, const Vector& floor);

  std::optional<Cholesky> whole_;
  Index intercept_ = 0;
  Vector means_;
  Vector inverse_diagonal_;
};

/// The same for each output of a model. Gram matrices are expensive, so they are formed only when
/// the steps since the last ones have cost as much; in between they are rescaled. If even the first
/// would cost many steps, diagonals serve until then.
class OutputCurvatures {
 public:
  /// Keeps a reference to the design.
  OutputCurvatures(const Design& design, Index outputs);

  /// `item_weights` is items x outputs. Its first Gram matrix serves all outputs, which is exact at
  /// a point that ignores the features. Returns the steps after which it should be called again.
  int update(const Eigen::MatrixXd& item_weights, const Vector& floor);
  void count_step() { --steps_left_; }

  [[nodiscard]] const Curvature& operator[](Index output) const { return curvatures_[output]; }

 private:
  const Design& design_;
  std::vector<Matrix> grams_;  ///< For weights that sum to 1.
  std::vector<Curvature> curvatures_;
  int steps_left_ = 0;
};

}  // namespace ordq
