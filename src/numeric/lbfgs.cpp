#include "numeric/lbfgs.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <stdexcept>

#include "core/cancellation.hpp"

namespace ordq {
namespace {

constexpr int kMostSteps = 20000;
constexpr int kMostBacktracks = 60;

struct Point {
  Vector x;
  Vector gradient{};
  double value = 0;
};

/// One step, the change of the gradient along it, and their product.
struct Secant {
  Vector step;
  Vector change;
  double curvature;
};

/// The two-loop recursion, with the scaled preconditioner as the first inverse Hessian.
Vector descent_direction(const PreconditionedObjective& objective,
                         const std::deque<Secant>& history, const Vector& gradient) {
  Vector direction = -gradient;
  std::vector<double> weights(history.size());
  for (int i = count_of(history) - 1; i >= 0; --i) {
    weights[i] = history[i].step.dot(direction) / history[i].curvature;
    direction -= weights[i] * history[i].change;
  }
  direction = objective.precondition(direction);
  if (!history.empty()) {
    const Secant& last = history.back();
    direction *= last.curvature / last.change.dot(objective.precondition(last.change));
  }
  for (int i = 0; i < count_of(history); ++i) {
    const Secant& secant = history[i];
    direction += (weights[i] - secant.change.dot(direction) / secant.curvature) * secant.step;
  }
  return direction;
}

/// Backtracks by quadratic interpolation until Armijo's condition holds. Returns `from` if
/// rounding leaves no lower point.
Point line_search(PreconditionedObjective& objective, const Point& from, const Vector& direction) {
  const double slope = from.gradient.dot(direction);
  double length = 1;
  for (int attempt = 0; attempt < kMostBacktracks; ++attempt) {
    Point to{.x = from.x + length * direction};
    to.value = objective.evaluate(to.x, to.gradient);
    if (to.value <= from.value + 1e-4 * length * slope) return to;
    const double vertex = -slope * length / (2 * (to.value - from.value - slope * length));
    length *= std::isfinite(vertex) ? std::clamp(vertex, 0.1, 0.5) : 0.1;
  }
  return from;
}

}  // namespace

Vector minimise_lbfgs(PreconditionedObjective& objective, Vector start, double tolerance) {
  Point point{.x = std::move(start)};
  point.value = objective.evaluate(point.x, point.gradient);
  // With very many variables, a long history costs more than the iterations that it saves.
  const std::size_t memory = point.x.size() > 10'000 ? 5 : 20;
  std::deque<Secant> history;
  int next_update = 0;
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    throw_if_cancelled();
    if (iteration == next_update) next_update += objective.update_curvature();
    const Vector direction = descent_direction(objective, history, point.gradient);
    const double promise = -point.gradient.dot(direction);
    if (!std::isfinite(promise + point.value)) throw std::runtime_error("the objective overflows");
    if (promise <= tolerance * std::abs(point.value)) return point.x;

    Point next = line_search(objective, point, direction);
    if (next.value >= point.value) return point.x;
    Secant secant{
        .step = next.x - point.x, .change = next.gradient - point.gradient, .curvature = 0};
    secant.curvature = secant.step.dot(secant.change);
    if (secant.curvature > 0) history.push_back(std::move(secant));
    if (history.size() > memory) history.pop_front();
    point = std::move(next);
  }
  throw std::runtime_error(
      "the optimiser did not converge; standardise the features, or penalise more");
}

}  // namespace ordq
