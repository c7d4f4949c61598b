#include "quantify/solvers/matching.hpp"

#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq {

Solver on_reached_cells(Solver solver, const Response& response) {
  if (response.matrix.rows() <= response.classes()) return solver;
  const Vector reached = (response.matrix.rowwise().sum().array() > 0).cast<double>();
  return [solver = std::move(solver), reached](Sample& sample) {
    const Vector kept = sample.mean().cwiseProduct(reached);
    if (kept == sample.mean() || kept.sum() == 0) return solver(sample);
    Sample rest;
    rest.assign(kept / kept.sum(), sample.size() * kept.sum());
    return solver(rest);
  };
}

Solver plain_mean(const Params& /*params*/, const Response& /*response*/) {
  return [](Sample& sample) { return Estimate{.shares = sample.mean()}; };
}

Solver inversion(const Params& /*params*/, const Response& response) {
  return [inverse = pseudo_inverse(response.matrix)](Sample& sample) {
    return clipped((inverse * sample.mean()).cwiseMin(1));
  };
}

Solver tikhonov(const Params& params, const Response& response) {
  const Index classes = response.classes();
  const Index rows = response.matrix.rows();
  const Matrix penalty = regularizer_of(params, classes);
  // p = pinv([M; sqrt(tau) R]) [q; 0], with one matrix for all samples.
  Matrix stacked(rows + penalty.rows(), classes);
  stacked.topRows(rows) = response.matrix;
  stacked.bottomRows(penalty.rows()) = std::sqrt(params.real("tau")) * penalty;
  return [inverse = Matrix(pseudo_inverse(stacked).leftCols(rows))](Sample& sample) {
    return clipped(inverse * sample.mean());
  };
}

Solver least_squares(const Params& params, const Response& response) {
  const Vector uniform = uniform_shares(response.classes());
  Matrix hessian = gram(response.matrix) + penalty_of(params, response.classes());
  const Vector slopes = hessian * uniform;
  steady_flat_directions(hessian);
  return [=, matrix = response.matrix](Sample& sample) {
    const Vector gradient = slopes - matrix.transpose() * sample.mean();
    return clipped(uniform + quadratic_step(hessian, gradient, Domain::kSimplex, uniform));
  };
}

// The loss is convex only along the simplex. Centring M's rows and columns keeps its
// curvature there, and a constant supplies one across the simplex, where no step goes.
Solver least_energy(const Params& params, const Response& response) {
  const Vector uniform = uniform_shares(response.classes());
  const Matrix penalty = penalty_of(params, response.classes());
  const Matrix distances = (response.matrix + response.matrix.transpose()) / 2;
  const Vector centre = distances * uniform;
  const double scale = centre.mean();
  Matrix hessian = (penalty - distances).colwise() + centre;
  hessian.rowwise() += centre.transpose();
  hessian.diagonal().array() += 1e-10 * scale;  // A ridge keeps steps out of flat directions.
  // At equal shares, either penalty is flat along the simplex.
  return [=](Sample& sample) {
    if (scale == 0) return fallback_to(uniform);
    Vector gradient = sample.mean() - centre;
    gradient.array() -= gradient.mean();
    return clipped(uniform + quadratic_step(hessian, gradient, Domain::kSimplex, uniform));
  };
}

}  // namespace ordq
