#include "quantify/divergences.hpp"

#include <limits>
#include <numbers>

#include "numeric/newton.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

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
    const Vector roots = Divergence::curvatures(mixture, observed_).sqrt();
    hessian = gram(roots.asDiagonal() * rows_);
  }

 private:
  Matrix rows_;
  Masses observed_;
  Vector linear_;
};

template <class Divergence>
Solver least_divergence(const Response& response) {
  return [matrix = response.matrix, reached = response.reached_rows(),
          column_sums = Vector(response.matrix.colwise().sum())](Sample& sample) {
    const Vector uniform = uniform_shares(matrix.cols());
    const Vector& observed = sample.mean();
    Items bins = reached;
    std::erase_if(bins, [&](int bin) { return observed[bin] == 0; });
    if (bins.empty()) return Estimate{.shares = uniform};
    const Minimum minimum = minimise_newton(
        MixtureLoss<Divergence>(matrix(bins, Eigen::all), observed(bins), column_sums),
        Domain::kSimplex, uniform);
    return Estimate{.shares = clip(minimum.x), .converged = minimum.converged};
  };
}

}  // namespace

Solver hellinger(const Params& /*params*/, const Response& response) {
  return least_divergence<Hellinger>(response);
}

Solver topsoe(const Params& /*params*/, const Response& response) {
  return least_divergence<Topsoe>(response);
}

}  // namespace ordq
