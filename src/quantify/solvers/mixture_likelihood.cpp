#include "quantify/solvers/mixture_likelihood.hpp"

#include "numeric/padded_rows.hpp"
#include "numeric/simplex.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq {
namespace {

class MixtureLikelihood final : public ConvexObjective {
 public:
  explicit MixtureLikelihood(Sample& sample) : sample_(sample) {}

  [[nodiscard]] double value(const Vector& p) const override {
    double sum = 0;
    sample_.for_each_block([&](MatrixView rows, const Vector& weights) {
      const auto logs = (rows * p).array().log();
      sum -= weights.size() == 0 ? logs.sum() : (logs * weights.array()).sum();
    });
    return sum / sample_.pooled_size();
  }

  /// With r = row / (row . p), the Hessian is mean r r', and since r . p = 1 the gradient is -Hp.
  void differentiate(const Vector& p, Vector& gradient, Matrix& hessian) const override {
    hessian.setZero(p.size(), p.size());
    sample_.for_each_block([&](MatrixView block, const Vector& weights) {
      const PaddedRows rows(block, all_items(block.rows()));
      Vector factors = rows.dots(p).cwiseInverse().cwiseAbs2();
      factors.head(weights.size()).array() *= weights.array();
      hessian += rows.weighted_gram(factors);
    });
    hessian /= sample_.pooled_size();
    gradient = -hessian * p;
  }

 private:
  Sample& sample_;
};

/// EM steps are far cheaper than Newton's, and the first few gain as much.
Vector start_by_em(Sample& sample, Index classes) {
  constexpr int kSteps = 12;
  Vector shares = uniform_shares(classes);
  Vector support;
  for (int step = 0; step < kSteps; ++step) {
    sample.support()(shares, support);
    shares = clip(shares.cwiseProduct(support).cwiseMax(1e-12));
  }
  return shares;
}

}  // namespace

Solver likeliest_mixture(const Params& params, const Response& response) {
  static constexpr double kLastPromise = 1e-10;
  static constexpr double kReach = 0.99;
  return [penalty = penalty_of(params, response.classes())](Sample& sample) {
    const Minimum minimum =
        minimise_newton(Penalised(MixtureLikelihood(sample), penalty), Domain::kSimplex,
                        start_by_em(sample, penalty.rows()), kLastPromise, kReach);
    return clipped(minimum.x, stop_of(minimum.converged));
  };
}

}  // namespace ordq
