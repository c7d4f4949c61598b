#pragma once

#include <optional>

#include "classify/design.hpp"
#include "numeric/decompositions.hpp"

namespace ordq {

/// A preconditioner for one output of a linear model: X' diag(item_weights) X + diag(floor).
/// It is whole where that fits, and otherwise the diagonal that centred features would have.
class Curvature {
 public:
  /// `outputs` is the number of these that the model has.
  Curvature(const Design& design, const Vector& item_weights, const Vector& floor, Index outputs);

  [[nodiscard]] Vector solve(Vector vector) const;

  /// The steps of an optimiser that cost about as much as making these anew.
  static int steps_per_update(const Design& design, Index outputs);

 private:
  std::optional<Cholesky> whole_;
  Index intercept_;
  Vector means_;
  Vector inverse_diagonal_;
};

}  // namespace ordq
