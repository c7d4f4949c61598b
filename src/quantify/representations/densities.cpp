#include "quantify/representations/densities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "numeric/gaussian_kernel.hpp"
#include "numeric/kernels.hpp"

namespace ordq {
namespace {

/// The kernel's mean over the labelled items of each class.
class ClassDensities {
 public:
  ClassDensities(const Labelled& labelled, double bandwidth) : kernel_(bandwidth) {
    for (const Items& members : items_by_label(labelled.labels, labelled.classes()))
      classes_.push_back(kernel_.points(labelled.scores.posteriors(members, Eigen::all)));
  }

  /// Rows x classes.
  Matrix operator()(const Matrix& posteriors) const {
    const GaussianKernel::Rows rows = kernel_.rows(posteriors);
    Matrix means(posteriors.rows(), count_of(classes_));
    for (Index label = 0; const GaussianKernel::Points& own : classes_)
      means.col(label++) = GaussianKernel::sums(rows, own) / own.coordinates.rows();
    return means;
  }

 private:
  GaussianKernel kernel_;
  std::vector<GaussianKernel::Points> classes_;
};

/// The same in double precision, and several times slower.
class ExactClassDensities {
 public:
  ExactClassDensities(const Labelled& labelled, double bandwidth)
      : factor_(-1 / (2 * bandwidth * bandwidth)) {
    for (const Items& members : items_by_label(labelled.labels, labelled.classes()))
      classes_.emplace_back(labelled.scores.posteriors(members, Eigen::all));
  }

  Matrix operator()(const Matrix& posteriors) const {
    Matrix means(posteriors.rows(), count_of(classes_));
    for (Index label = 0; label < means.cols(); ++label) {
      for (Index i = 0; i < means.rows(); ++i) {
        const auto differences = classes_[label].rowwise() - posteriors.row(i);
        Vector values = factor_ * differences.rowwise().squaredNorm();
        kernels::exponentiate(span_of(values));
        means(i, label) = values.mean();
      }
    }
    return means;
  }

 private:
  double factor_;
  std::vector<Matrix> classes_;
};

/// If all posteriors lie within a small part of the bandwidth, the classes' densities differ only
/// in digits that single precision lacks.
std::function<Matrix(const Matrix&)> accurate_densities(const Labelled& labelled,
                                                        double bandwidth) {
  const Matrix& posteriors = labelled.scores.posteriors;
  const double range = (posteriors.colwise().maxCoeff() - posteriors.colwise().minCoeff()).norm();
  if (range < 0.1 * bandwidth) return ExactClassDensities(labelled, bandwidth);
  return ClassDensities(labelled, bandwidth);
}

/// QuaPy adds 1e-12 to each density, so that an item far from all classes favours none. This is
/// that in units of the kernel's peak, kept above underflow and far below the peak.
double density_floor(double bandwidth, int dimensions) {
  const double volume = std::pow(2 * std::numbers::pi * bandwidth * bandwidth, dimensions / 2.0);
  return std::clamp(1e-12 * volume, 1e-140, 1e-12);
}

Representation densities_with(double bandwidth) {
  const auto learn = [=](const Labelled& labelled) -> FittedRepresentation {
    return [densities = accurate_densities(labelled, bandwidth),
            floor = density_floor(bandwidth, labelled.classes())](const Scores& scores) {
      return ItemRows(densities(scores.posteriors).array() + floor);
    };
  };
  return {.name = fmt::format("densities {}", bandwidth), .learn = learn};
}

/// Equally many points from each class's density.
Matrix draw_points(const Labelled& labelled, double bandwidth, int draws) {
  const int each = std::max(draws / labelled.classes(), 1);
  Matrix points(each * labelled.classes(), labelled.classes());
  Rng rng(Key().with("kernel draws"));
  for (Index row = 0; Items & own : items_by_label(labelled.labels, labelled.classes())) {
    rng.shuffle(own);
    for (int i = 0; i < each; ++i, ++row) {
      points.row(row) = labelled.scores.posteriors.row(own[i % own.size()]);
      for (double& coordinate : points.row(row)) coordinate += bandwidth * rng.normal();
    }
  }
  return points;
}

}  // namespace

Param bandwidth_param() {
  return real_param("bandwidth", 0.1, {.low = 1e-4, .high = 100},
                    "standard deviation of the Gaussian kernel");
}

Param draws_param() {
  return integer_param("draws", 10'000, {.low = 100, .high = 1e6},
                       "random points at which two densities are compared");
}

Representation class_densities(const Params& params) {
  return densities_with(params.real("bandwidth"));
}

// The integral of the product of two Gaussians is a Gaussian with the sum of their variances.
Representation density_overlaps(const Params& params) {
  return densities_with(std::numbers::sqrt2 * params.real("bandwidth"));
}

Representation kernel_at_draws(const Params& params) {
  const double bandwidth = params.real("bandwidth");
  const int draws = params.integer("draws");
  const auto learn = [=](const Labelled& labelled) -> FittedRepresentation {
    const Matrix points = draw_points(labelled, bandwidth, draws);
    const Vector drawn_density = ClassDensities(labelled, bandwidth)(points).rowwise().mean();
    const Vector weights = (count_of(drawn_density) * drawn_density).cwiseInverse();
    const GaussianKernel kernel(bandwidth);
    const auto drawn = std::make_shared<const GaussianKernel::Rows>(kernel.rows(points));
    const ItemRows::RowSums sum = [kernel, drawn, weights](const Matrix& posteriors,
                                                           const Matrix& counts) {
      // Products of smaller values would be slow subnormal numbers.
      constexpr double kLeastMass = 1e-30;
      const GaussianKernel::Points own = kernel.points(posteriors);
      Matrix sums = counts.size() > 0 ? GaussianKernel::sums(*drawn, own, counts)
                                      : Matrix(GaussianKernel::sums(*drawn, own).transpose());
      for (Index i = 0; i < sums.rows(); ++i) {
        const double total =
            counts.size() > 0 ? counts.row(i).sum() : static_cast<double>(posteriors.rows());
        sums.row(i).array() =
            sums.row(i).array() * weights.transpose().array() + kLeastMass * total;
      }
      return sums;
    };
    return [sum, width = points.rows()](const Scores& scores) {
      return ItemRows(width, scores.posteriors, sum);
    };
  };
  return {.name = fmt::format("kernel {} at {} draws", bandwidth, draws), .learn = learn};
}

}  // namespace ordq
