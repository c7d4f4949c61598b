#include "numeric/newton.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/kernels.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

constexpr int kMostIterations = 200;

/// The minimum of a quadratic on one face of the domain, where the variables at 0 stay there.
struct FaceMinimum {
  Vector move;
  double multiplier = 0;  ///< Of the simplex's sum.
};

/// Two columns: the face's inverse Hessian times its gradient, and times a vector of ones.
Matrix solve_on_face(const Matrix& hessian, const Vector& gradient, const Items& free) {
  const Index size = count_of(free);
  Matrix system = Matrix::Zero(size, padded_width(size + 2));
  for (Index i = 0; i < size; ++i) {
    for (Index j = i; j < size; ++j) system(i, j) = hessian(free[i], free[j]);
    system(i, i) *= 1 + 1e-13;
    system(i, size) = gradient[free[i]];
    system(i, size + 1) = 1;
  }
  if (!kernels::solve_definite(system.data(), size, 2, system.cols())) {
    const Cholesky factor(hessian(free, free));  // It raises the diagonal as far as needed.
    system.middleCols(size, 2) << factor.solve(gradient(free)), factor.solve(Vector::Ones(size));
  }
  return system.middleCols(size, 2);
}

FaceMinimum minimise_on_face(const Matrix& hessian, const Vector& gradient, const Items& free,
                             bool keep_sum) {
  FaceMinimum minimum{.move = Vector::Zero(gradient.size())};
  if (free.empty()) return minimum;
  const Matrix solved = solve_on_face(hessian, gradient, free);
  if (keep_sum) minimum.multiplier = -solved.col(0).sum() / solved.col(1).sum();
  for (Index i = 0; i < solved.rows(); ++i)
    minimum.move[free[i]] = -solved(i, 0) - (keep_sum ? minimum.multiplier * solved(i, 1) : 0);
  return minimum;
}

}  // namespace

void steady_flat_directions(Matrix& hessian) {
  hessian.diagonal().array() += 1e-10 * hessian.diagonal().mean() + 1e-30;
}

// A primal active-set method: minimise on the current face, stop at the first bound on the way,
// and at a face's minimum release the variable with the most negative Lagrange multiplier.
Vector quadratic_step(const Matrix& hessian, const Vector& gradient, Domain domain,
                      const Vector& x) {
  if (domain == Domain::kAll) return -Cholesky(hessian).solve(gradient);
  const int size = count_of(x);
  Items free = all_items(size);
  std::erase_if(free, [&](int j) { return x[j] <= 0; });
  const double negligible = 1e-13 * gradient.cwiseAbs().maxCoeff();
  Vector step = Vector::Zero(size);
  Vector slopes = gradient;
  for (int round = 0; round < 10 * size; ++round) {
    const auto [move, multiplier] =
        minimise_on_face(hessian, slopes, free, domain == Domain::kSimplex);
    double length = 1;
    int blocking = -1;
    for (const int j : free) {
      if (x[j] + step[j] + length * move[j] >= 0 || move[j] >= 0) continue;
      length = std::max(0.0, -(x[j] + step[j]) / move[j]);
      blocking = j;
    }
    step += length * move;
    if (blocking >= 0) step[blocking] = -x[blocking];
    if (blocking < 0 && count_of(free) == size) break;
    slopes = gradient + hessian * step;
    if (blocking >= 0) {
      std::erase(free, blocking);
      continue;
    }
    Vector pulls = slopes.array() + multiplier;
    for (const int j : free) pulls[j] = 0;
    int released = 0;
    if (pulls.minCoeff(&released) >= -negligible) break;
    free.push_back(released);
  }
  return step;
}

Minimum minimise_newton(const ConvexObjective& objective, Domain domain, Vector start,
                        double last_decrease, double reach) {
  const auto within_domain = [&](Vector x) {
    if (domain != Domain::kAll) x = x.cwiseMax(0);
    return x;
  };
  Vector x = std::move(start);
  double value = objective.value(x);
  Vector gradient;
  Matrix hessian;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    objective.differentiate(x, gradient, hessian);
    steady_flat_directions(hessian);
    const Vector step = quadratic_step(hessian, gradient, domain, reach * x);
    const double promise = -gradient.dot(step);
    const double resolution = 1e-13 * (1 + std::abs(value));
    for (double length = 1;; length /= 2) {
      Vector next = within_domain(x + length * step);
      const double next_value = objective.value(next);
      if (!(length * promise > resolution)) {  // The decrease is below rounding error.
        return {.x = next_value <= value + resolution ? next : x,
                .converged = !std::isnan(promise)};
      }
      if (next_value <= value - 1e-4 * length * promise) {
        if (length == 1 && promise < last_decrease) return {.x = next};
        x = std::move(next);
        value = next_value;
        break;
      }
    }
  }
  return {.x = x, .converged = false};
}

}  // namespace ordq
