#pragma once

#include <cstdint>

#include "core/types.hpp"

namespace ordq {

/// A smooth convex function of a few variables.
class ConvexObjective {
 public:
  virtual ~ConvexObjective() = default;
  /// Infinite outside the function's domain.
  [[nodiscard]] virtual double value(const Vector& x) const = 0;
  virtual void differentiate(const Vector& x, Vector& gradient, Matrix& hessian) const = 0;
};

/// All real vectors, those without a negative entry, or those among them that sum to 1.
enum class Domain : std::uint8_t { kAll, kOrthant, kSimplex };

struct Minimum {
  Vector x;
  bool converged = true;
};

/// Minimises by Newton's method from a feasible start; each step solves a quadratic programme
/// over the domain. It does not move along directions in which the function is flat.
/// It stops after a full step whose predicted decrease is below `last_decrease`; the remaining
/// error is about the square of that. On the orthant or the simplex, a step takes at most the part
/// `reach` of the way to each bound: very near a bound, Newton's method converges slowly on a
/// function like -ln x.
Minimum minimise_newton(const ConvexObjective& objective, Domain domain, Vector start,
                        double last_decrease = 0, double reach = 1);

/// Adds a ridge, so that rounding errors do not move a step along flat directions.
void steady_flat_directions(Matrix& hessian);

/// The step d from the feasible point `x` that minimises g.d + d'Hd/2 within the domain.
Vector quadratic_step(const Matrix& hessian, const Vector& gradient, Domain domain,
                      const Vector& x);

}  // namespace ordq
