#include "quantify/matching.hpp"

#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

Solver plain_mean(const Params& /*params*/, const Response& /*response*/) {
  return [](Sample& sample) { return Estimate{.shares = sample.mean()}; };
}

Solver inversion(const Params& /*params*/, const Response& response) {
  return [inverse = pseudo_inverse(response.matrix)](Sample& sample) {
    return Estimate{.shares = clip((inverse * sample.mean()).cwiseMin(1))};
  };
}

ParamTable tikhonov_params() {
  return {real_param("tau", 1e-3, kNonNegative, "weight of the penalty"),
          choice_param("regularizer", {"curvature", "norm"},
                       "penalise the second differences or the shares themselves")};
}

Solver tikhonov(const Params& params, const Response& response) {
  const Index classes = response.classes();
  const Index rows = response.matrix.rows();
  const Matrix penalty = params.word("regularizer") == "norm" ? Matrix::Identity(classes, classes)
                                                              : second_differences(classes);
  // p = pinv([M; sqrt(tau) R]) [q; 0], with one matrix for all samples.
  Matrix stacked(rows + penalty.rows(), classes);
  stacked.topRows(rows) = response.matrix;
  stacked.bottomRows(penalty.rows()) = std::sqrt(params.real("tau")) * penalty;
  return [inverse = Matrix(pseudo_inverse(stacked).leftCols(rows))](Sample& sample) {
    return Estimate{.shares = clip(inverse * sample.mean())};
  };
}

}  // namespace ordq
