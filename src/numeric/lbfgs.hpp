#pragma once

#include "core/types.hpp"

namespace ordq {

/// A smooth, strictly convex function with an approximate Hessian as a preconditioner.
class PreconditionedObjective {
 public:
  virtual ~PreconditionedObjective() = default;
  /// The value at `x`; sets `gradient`.
  virtual double evaluate(const Vector& x, Vector& gradient) = 0;
  /// Approximates the Hessian at the point that was evaluated last. Returns the number of
  /// iterations after which it is worth doing so again.
  virtual int update_curvature() = 0;
  /// The inverse of that approximation, applied to `vector`.
  [[nodiscard]] virtual Vector precondition(const Vector& vector) const = 0;
};

/// Minimises by L-BFGS until the predicted decrease is below `tolerance` times the value.
/// Throws std::runtime_error if the objective overflows or the iteration does not converge.
Vector minimise_lbfgs(PreconditionedObjective& objective, Vector start, double tolerance = 1e-12);

}  // namespace ordq
