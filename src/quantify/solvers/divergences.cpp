#include "quantify/solvers/divergences.hpp"

#include <limits>
#include <numbers>

#include "numeric/decompositions.hpp"
#include "numeric/newton.hpp"
#include "numeric/padded_rows.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq {
namespace {

using Masses = Eigen::ArrayXd;

/// The sum of the bins' terms, and each one's first two derivatives by m.
struct Terms {
  double sum = 0;
  Masses slopes{};
  Masses curvatures{};
};

// A divergence gives its terms for m and q above 0. Where q is 0, the term is m times
// `kEmptySlope`.

struct Hellinger {
  static constexpr double kEmptySlope = 0;
  static Terms terms(const Masses& m, const Masses& q) {
    const Masses inverse = m.inverse();
    const Masses root = (q * inverse).sqrt();
    return {.sum = -(m * root).sum(), .slopes = -0.5 * root, .curvatures = 0.25 * root * inverse};
  }
};

struct HellingerOfAnyMass {
  static constexpr double kEmptySlope = 0.5;
  static Terms terms(const Masses& m, const Masses& q) {
    Terms terms = Hellinger::terms(m, q);
    terms.sum += m.sum() / 2;
    terms.slopes += 0.5;
    return terms;
  }
};

struct Poisson {
  static constexpr double kEmptySlope = 1;
  static Terms terms(const Masses& m, const Masses& q) {
    return {.sum = (m - q * m.log()).sum(), .slopes = 1 - q / m, .curvatures = q / m.square()};
  }
};

struct Topsoe {
  static constexpr double kEmptySlope = std::numbers::ln2;
  static Terms terms(const Masses& m, const Masses& q) {
    const Masses slopes = (2 * m / (m + q)).log();
    return {.sum = (m * slopes + q * (2 * q / (m + q)).log()).sum(),
            .slopes = slopes,
            .curvatures = q / (m * (m + q))};
  }
};

template <class Divergence>
class MixtureLoss final : public ConvexObjective {
 public:
  /// `bins` are those that the sample reaches; the others are linear.
  MixtureLoss(const Matrix& matrix, const Items& bins, const Vector& observed,
              const Vector& column_sums)
      : rows_(matrix, bins), observed_(observed(bins)), linear_(Vector::Zero(matrix.cols())) {
    if (Divergence::kEmptySlope > 0)
      linear_ = Divergence::kEmptySlope *
                (column_sums - rows_.weighted_sum(Vector::Ones(count_of(bins))));
  }

  [[nodiscard]] double value(const Vector& p) const override {
    return terms_at(p).sum + linear_.dot(p);
  }

  void differentiate(const Vector& p, Vector& gradient, Matrix& hessian) const override {
    const Terms& terms = terms_at(p);
    gradient = rows_.weighted_sum(terms.slopes.matrix()) + linear_;
    hessian = rows_.weighted_gram(terms.curvatures.matrix());
  }

 private:
  /// The slope at m = 0 is infinite, so the minimum never lies there.
  const Terms& terms_at(const Vector& p) const {
    if (last_point_.size() > 0 && p == last_point_) return terms_;
    last_point_ = p;
    const Masses mixture = rows_.dots(p);
    terms_ = Divergence::terms(mixture.max(std::numeric_limits<double>::min()), observed_);
    if (mixture.minCoeff() <= 0) terms_.sum = std::numeric_limits<double>::infinity();
    return terms_;
  }

  PaddedRows rows_;
  Masses observed_;
  Vector linear_;
  mutable Vector last_point_;
  mutable Terms terms_;
};

/// Maps q to a warm start that halves the Newton steps: from equal shares, the
/// least squares with weights 1 / m. Like Newton's steps, it does not move along flat directions.
class RoughShares {
 public:
  explicit RoughShares(const Matrix& matrix)
      : uniform_(uniform_shares(matrix.cols())),
        mixture_(matrix * uniform_),
        weights_((mixture_.array() > 0).select(mixture_.cwiseInverse(), 0)) {
    Matrix curvature = PaddedRows(matrix, all_items(matrix.rows())).weighted_gram(weights_);
    curvature.diagonal().array() += 1e-6 * curvature.diagonal().mean();
    inverse_ = gram(Cholesky(curvature).inverse_factor());
  }

  /// It keeps no copy of the matrix, since a bootstrap holds hundreds of solvers.
  Vector operator()(const Matrix& matrix, const Vector& observed) const {
    const Matrix gaps = weights_.cwiseProduct(observed - mixture_).transpose();
    return 0.99 * clip(uniform_ + inverse_ * product(gaps, matrix).transpose()) + 0.01 * uniform_;
  }

 private:
  Vector uniform_;
  Vector mixture_;
  Vector weights_;
  Matrix inverse_;
};

template <class Divergence>
Solver least_divergence(const Params& params, const Response& response) {
  // Where the densities have unbounded support, the loss is finite but very steep at a prevalence
  // of 0. So steps stop short of the boundary, and then converge linearly.
  const bool has_tails = (response.matrix.array() > 0 && response.matrix.array() < 1e-9).any();
  const Matrix penalty = penalty_of(params, response.classes());
  return [last_decrease = has_tails ? 1e-10 : 1e-7, reach = has_tails ? 0.9 : 1.0, penalty,
          is_plain = penalty.isZero(0), matrix = response.matrix, reached = response.reached_rows(),
          start = RoughShares(response.matrix),
          column_sums = Vector(response.matrix.colwise().sum())](Sample& sample) {
    const Vector& observed = sample.mean();
    Items bins = reached;
    std::erase_if(bins, [&](int bin) { return observed[bin] == 0; });
    if (bins.empty()) return fallback_to(uniform_shares(matrix.cols()));
    const MixtureLoss<Divergence> loss(matrix, bins, observed, column_sums);
    const Penalised penalised(loss, penalty);
    const Minimum minimum =
        minimise_newton(is_plain ? static_cast<const ConvexObjective&>(loss) : penalised,
                        Domain::kSimplex, start(matrix, observed), last_decrease, reach);
    return clipped(minimum.x, stop_of(minimum.converged));
  };
}

}  // namespace

Solver hellinger(const Params& params, const Response& response) {
  return least_divergence<Hellinger>(params, response);
}

Solver hellinger_of_any_mass(const Params& params, const Response& response) {
  return least_divergence<HellingerOfAnyMass>(params, response);
}

Solver poisson(const Params& params, const Response& response) {
  return least_divergence<Poisson>(params, response);
}

Solver topsoe(const Params& params, const Response& response) {
  return least_divergence<Topsoe>(params, response);
}

}  // namespace ordq
