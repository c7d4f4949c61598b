#include "quantify/solvers/penalty.hpp"

#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {

ParamTable tikhonov_params() {
  return {real_param("tau", 1e-3, kNonNegative, "weight of the penalty"),
          choice_param("regularizer", {"curvature", "norm"},
                       "penalise the second differences or the shares themselves")};
}

Matrix regularizer_of(const Params& params, Index classes) {
  for (const char* key : {"regularizer", "penalty"}) {
    if (!params.has(key)) continue;
    if (params.word(key) == "curvature") return second_differences(classes);
    if (params.word(key) == "norm") return Matrix::Identity(classes, classes);
  }
  return Matrix::Zero(0, classes);
}

Matrix penalty_of(const Params& params, Index classes) {
  return (params.has("tau") ? params.real("tau") : 0) * gram(regularizer_of(params, classes));
}

double Penalised::value(const Vector& p) const { return loss_.value(p) + p.dot(penalty_ * p); }

void Penalised::differentiate(const Vector& p, Vector& gradient, Matrix& hessian) const {
  loss_.differentiate(p, gradient, hessian);
  gradient += 2 * (penalty_ * p);
  hessian += 2 * penalty_;
}

}  // namespace ordq
