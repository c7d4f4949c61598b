#include "quantify/divergences.hpp"

#include <limits>
#include <numbers>

#include "numeric/decompositions.hpp"
#include "numeric/newton.hpp"
#include "numeric/products.hpp"
#include "numeric/scaled_gram.hpp"
#include "numeric/simplex.hpp"
#include "quantify/penalty.hpp"

namespace ordq {
namespace {

using Masses = Eigen::ArrayXd;

// A divergence gives each bin's term, and its first two derivatives by m, for m and q above 0.
// Where q is 0, the term is m times `kEmptySlope`.

struct Hellinger {
  static constexpr double kEmptySlope = 0;
  static double sum(const Masses& m, const Masses& q) { return -(m * q).sqrt().sum(); }
  static Masses slopes(const Masses& m, const Masses& q) { return -(q / m).sqrt() / 2; }
  static Masses curvatures(const Masses& m, const Masses& q) { return (q / m).sqrt() / (4 * m); }
};

struct HellingerOfAnyMass : Hellinger {
  static constexpr double kEmptySlope = 0.5;
  static double sum(const Masses& m, const Masses& q) { return m.sum() / 2 + Hellinger::sum(m, q); }
  static Masses slopes(const Masses& m, const Masses& q) { return 0.5 + Hellinger::slopes(m, q); }
};

struct Poisson {
  static constexpr double kEmptySlope = 1;
  static double sum(const Masses& m, const Masses& q) { return (m - q * m.log()).sum(); }
  static Masses slopes(const Masses& m, const Masses& q) { return 1 - q / m; }
  static Masses curvatures(const Masses& m, const Masses& q) { return q / m.square(); }
};

struct Topsoe {
  static constexpr double kEmptySlope = std::numbers::ln2;
  static double sum(const Masses& m, const Masses& q) {
    return (m * slopes(m, q) + q * (2 * q / (m + q)).log()).sum();
  }
  static Masses slopes(const Masses& m, const Masses& q) { return (2 * m / (m + q)).log(); }
  static Masses curvatures(const Masses& m, const Masses& q) { return q / (m * (m + q)); }
};

template <class Divergence>
class MixtureLoss final : public ConvexObjective {
 public:
  /// `rows` and `observed` are those of the bins that the sample reaches; the others are linear.
  MixtureLoss(Matrix rows, Masses observed, const Vector& column_sums)
      : rows_(std::move(rows)),
        observed_(std::move(observed)),
        linear_(Divergence::kEmptySlope * (column_sums - rows_.colwise().sum().transpose())) {}

  /// The slope at m = 0 is infinite, so the minimum never lies there.
  [[nodiscard]] double value(const Vector& p) const override {
    const Masses mixture = rows_ * p;
    if (mixture.minCoeff() <= 0) return std::numeric_limits<double>::infinity();
    return Divergence::sum(mixture, observed_) + linear_.dot(p);
  }

  void differentiate(const Vector& p, Vector& gradient, Matrix& hessian) const override {
    const Masses mixture = rows_ * p;
    gradient = rows_.transpose() * Divergence::slopes(mixture, observed_).matrix() + linear_;
    hessian = scaled_gram(Divergence::curvatures(mixture, observed_).sqrt(), rows_);
  }

 private:
  Matrix rows_;
  Masses observed_;
  Vector linear_;
};

/// Takes q to a start for Newton's method that spares half of its steps: from equal shares, the
/// least squares with weights 1 / m. Like Newton's steps, it does not move along flat directions.
class RoughShares {
 public:
  explicit RoughShares(const Matrix& matrix)
      : uniform_(uniform_shares(matrix.cols())), mixture_(matrix * uniform_) {
    const Vector weights = (mixture_.array() > 0).select(mixture_.cwiseInverse(), 0);
    const Matrix weighted = matrix.transpose() * weights.asDiagonal();
    Matrix curvature = product(weighted, matrix);
    curvature.diagonal().array() += 1e-6 * curvature.diagonal().mean();
    const Matrix half = Cholesky(curvature).inverse_factor();
    inverse_ = product(gram(half), weighted);
  }

  Vector operator()(const Vector& observed) const {
    return 0.99 * clip(uniform_ + inverse_ * (observed - mixture_)) + 0.01 * uniform_;
  }

 private:
  Vector uniform_;
  Vector mixture_;
  Matrix inverse_;
};

template <class Divergence>
Solver least_divergence(const Params& params, const Response& response) {
  // Where a class's mass thins out but never ends, a share of 0 is no longer infinitely bad, only
  // very hard to leave. So steps stop short of it, and then converge linearly.
  const bool has_tails = (response.matrix.array() > 0 && response.matrix.array() < 1e-9).any();
  return [last_promise = has_tails ? 1e-10 : 1e-7, reach = has_tails ? 0.9 : 1.0,
          penalty = penalty_of(params, response.classes()), matrix = response.matrix,
          reached = response.reached_rows(), start = RoughShares(response.matrix),
          column_sums = Vector(response.matrix.colwise().sum())](Sample& sample) {
    const Vector& observed = sample.mean();
    Items bins = reached;
    std::erase_if(bins, [&](int bin) { return observed[bin] == 0; });
    if (bins.empty()) return Estimate{.shares = uniform_shares(matrix.cols())};
    const MixtureLoss<Divergence> loss(matrix(bins, Eigen::all), observed(bins), column_sums);
    const Minimum minimum = minimise_newton(Penalised(loss, penalty), Domain::kSimplex,
                                            start(observed), last_promise, reach);
    return Estimate{.shares = clip(minimum.x), .converged = minimum.converged};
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
