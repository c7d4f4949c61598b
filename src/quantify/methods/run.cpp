// Regularised unfolding (Blobel, 1985).

#include <cmath>
#include <limits>

#include "numeric/newton.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/cells.hpp"

namespace ordq::methods {
namespace {

/// sum_c ((Mf)_c - n_c ln (Mf)_c) + f'Pf / 2 for class counts f, cell counts n and P = tau D'D.
/// The columns of M sum to 1, so the first term is sum(f), and empty cells need no row.
class PoissonLoss final : public ConvexObjective {
 public:
  PoissonLoss(Matrix rows, Vector counts, const Matrix& penalty)
      : rows_(std::move(rows)), counts_(std::move(counts)), penalty_(penalty) {}

  [[nodiscard]] double value(const Vector& f) const override {
    const Vector expected = rows_ * f;
    if (expected.minCoeff() <= 0) return std::numeric_limits<double>::infinity();
    return f.sum() - counts_.dot(expected.array().log().matrix()) + f.dot(penalty_ * f) / 2;
  }

  void differentiate(const Vector& f, Vector& gradient, Matrix& hessian) const override {
    const Vector expected = rows_ * f;
    gradient = (penalty_ * f - rows_.transpose() * counts_.cwiseQuotient(expected)).array() + 1;
    hessian = gram(counts_.cwiseSqrt().cwiseQuotient(expected).asDiagonal() * rows_) + penalty_;
  }

 private:
  Matrix rows_;
  Vector counts_;
  const Matrix& penalty_;
};

Solver fit_counts(const Params& params, const Response& response) {
  const Matrix penalty = params.real("tau") * gram(second_differences(response.classes()));
  return [penalty, matrix = response.matrix, reached = response.reached_rows()](Sample& sample) {
    const Vector uniform = uniform_shares(matrix.cols());
    Items cells = reached;
    std::erase_if(cells, [&](int cell) { return sample.mean()[cell] == 0; });
    if (cells.empty()) return fallback_to(uniform);
    const Vector counts = sample.mean()(cells) * sample.size();
    const Minimum minimum = minimise_newton(PoissonLoss(matrix(cells, Eigen::all), counts, penalty),
                                            Domain::kOrthant, counts.sum() * uniform);
    return clipped(minimum.x, stop_of(minimum.converged));
  };
}

}  // namespace

Method run() {
  return {.name = "run",
          .label = "RUN",
          .help = "Poisson likelihood of the counts in cells, with a curvature penalty",
          .ordinal = true,
          .params = ParamTable{real_param("tau", 1e-5, kNonNegative,
                                          "weight of the penalty on the class counts")} +
                    cell_params(),
          .model = cell_model,
          .representation = one_hot,
          .solver = fit_counts,
          .unfolds = true,
          .cost = 1e-4};
}

}  // namespace ordq::methods
