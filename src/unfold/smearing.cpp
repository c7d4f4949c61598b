#include "unfold/smearing.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/normal_cdf.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

/// Minimises the sum of the squared residuals, by Levenberg and Marquardt's method. The parameters
/// should be of order 1.
Vector least_squares(const std::function<Vector(const Vector&)>& residuals_at, Vector point) {
  constexpr int kMostSteps = 30;
  constexpr double kStep = 1e-5;
  Vector residuals = residuals_at(point);
  double damping = 1e-3;
  for (int number = 0; number < kMostSteps; ++number) {
    Matrix slopes(residuals.size(), point.size());
    for (Index i = 0; i < point.size(); ++i)
      slopes.col(i) =
          (residuals_at(point + kStep * Vector::Unit(point.size(), i)) - residuals) / kStep;
    const double loss = residuals.squaredNorm();
    const Matrix curvature = gram(slopes);
    const Vector descent = -slopes.transpose() * residuals;
    for (; damping < 1e6; damping *= 10) {
      Matrix damped = curvature;
      damped.diagonal().array() += damping * (curvature.diagonal().array() + 1);
      const Vector next = point + Cholesky(damped).solve(descent);
      if (Vector lower = residuals_at(next); lower.squaredNorm() < loss) {
        point = next;
        residuals = std::move(lower);
        break;
      }
    }
    damping /= 10;
    if (residuals.squaredNorm() > 0.99 * loss) break;
  }
  return point;
}

/// The model along one axis. Measured values are in units of the median width of a cell.
class AxisSmearing {
 public:
  AxisSmearing(const TrueAxis& axis, const Vector& cell_edges, Index cells)
      : per_bin_(axis.slices_per_bin) {
    const Eigen::ArrayXd middles = middles_of(axis.slice_edges());
    const auto flow =
        static_cast<double>(axis.flow_bins) / static_cast<double>(axis.reported_bins());
    places_ = middles_of(Vector::LinSpaced(axis.slices() + 1, -1 - 2 * flow, 1 + 2 * flow));
    if (cell_edges.size() == 0) {  // Then the cells are taken to follow the bins.
      edges_ = Eigen::ArrayXd::LinSpaced(cells + 1, 0, static_cast<double>(cells));
      ideal_ = (places_ + 1) / 2 * static_cast<double>(cells);
      return;
    }
    edges_ = cell_edges;
    ideal_ = axis.is_logarithmic ? middles.exp().eval() : middles;
    if (is_geometric(cell_edges)) {
      ideal_ = ideal_.max(edges_[0] / 100).log();
      edges_ = edges_.log();
    }
    Vector widths = steps_of(edges_);
    std::ranges::sort(span_of(widths));
    const double middle = edges_[cells / 2];
    edges_ = (edges_ - middle) / widths[cells / 2];
    ideal_ = (ideal_ - middle) / widths[cells / 2];
  }

  /// Cells x slices. `events` is cells x bins, and `spectrum` is by slice.
  [[nodiscard]] Matrix fitted(const Histogram<Matrix>& events, const Vector& spectrum,
                              const Items& bins) {
    constexpr double kMostEvents = 1000;  // The model's own error outweighs that of more.
    const Matrix sums = events.sums(Eigen::all, bins);
    const Vector totals = sums.colwise().sum();
    const Matrix shares = sums * totals.cwiseInverse().asDiagonal();
    Vector weights = Vector::Constant(totals.size(), kMostEvents);
    if (events.squares.size() > 0)
      weights = weights.cwiseMin(totals.cwiseAbs2().cwiseQuotient(
          events.squares(Eigen::all, bins).colwise().sum().transpose().cwiseMax(kLeastExpected)));
    const Matrix roots = shares.cwiseSqrt();
    // Hellinger's distance, which has residuals of about equal variance, and a weak prior.
    const auto residuals_at = [&](const Vector& parameters) {
      const Matrix chances = chances_at(parameters);
      Vector residuals(roots.size() + parameters.size());
      for (Index column = 0; const int bin : bins) {
        const Vector expected = chances.middleCols(bin * per_bin_, per_bin_) *
                                spectrum.segment(bin * per_bin_, per_bin_);
        residuals.segment(column * roots.rows(), roots.rows()) =
            2 * std::sqrt(weights[column]) *
            ((expected / std::max(expected.sum(), kLeastExpected)).cwiseSqrt() - roots.col(column));
        ++column;
      }
      residuals.tail(parameters.size()) = parameters;
      return residuals;
    };
    const auto fit = [&] {
      const Vector parameters = least_squares(residuals_at, Vector::Zero(8));
      return std::pair{residuals_at(parameters).squaredNorm(), chances_at(parameters)};
    };
    // The start is a measurement in the true value's own unit, if that fits, and else a regression.
    const auto [direct_loss, direct] = fit();
    if (direct_loss < static_cast<double>(roots.size())) return direct;
    start_from_moments(shares, weights, spectrum, bins);
    const auto [loss, regressed] = fit();
    return loss < direct_loss ? regressed : direct;
  }

 private:
  /// Makes `ideal_` the regression line of the columns' means, and sets the typical width.
  void start_from_moments(const Matrix& shares, const Vector& weights, const Vector& spectrum,
                          const Items& bins) {
    const Vector middles = middles_of(edges_);
    const Eigen::ArrayXd means = shares.transpose() * middles;
    const Eigen::ArrayXd variances =
        (shares.transpose() * middles.cwiseAbs2()).array() - means.square();
    Eigen::ArrayXd ideals(means.size());
    for (Index column = 0; const int bin : bins) {
      const auto own = spectrum.segment(bin * per_bin_, per_bin_);
      ideals[column++] = own.dot(ideal_.segment(bin * per_bin_, per_bin_).matrix()) / own.sum();
    }
    const auto mean_of = [&](const Eigen::ArrayXd& values) {
      return weights.dot(values.matrix()) / weights.sum();
    };
    const Eigen::ArrayXd centred = ideals - mean_of(ideals);
    const double slope =
        mean_of(centred * means) / std::max(mean_of(centred.square()), kLeastExpected);
    ideal_ = mean_of(means) + slope * (ideal_ - mean_of(ideals));
    width_ = std::sqrt(std::max(mean_of(variances), 0.01));
  }

  /// Four parameters move the centres, three scale the widths, and one is the logit of the tails.
  [[nodiscard]] Matrix chances_at(const Vector& parameters) const {
    constexpr double kTailWidth = 2.5;
    const Eigen::ArrayXd near = places_.max(-1.2).min(1.2);
    const auto parabola = [&](Index first) {
      return parameters[first] + near * (parameters[first + 1] + near * parameters[first + 2]);
    };
    const double middle = edges_[edges_.size() / 2];
    const double stride = width_ + static_cast<double>(edges_.size()) / 20;
    const Eigen::ArrayXd centres =
        ideal_ + 0.3 * parameters[3] * (ideal_ - middle) + stride * parabola(0);
    const Eigen::ArrayXd widths = width_ * parabola(4).max(-10).min(10).exp();
    const double tails = 1 / (1 + std::exp(3 - 2 * parameters[7]));
    Matrix chances(edges_.size() - 1, centres.size());
    for (Index slice = 0; slice < centres.size(); ++slice) {
      const Vector below = ((edges_ - centres[slice]) / widths[slice]).unaryExpr([&](double z) {
        return (1 - tails) * normal_cdf(z) + tails * normal_cdf(z / kTailWidth);
      });
      chances.col(slice) = steps_of(below).cwiseMax(0);
    }
    return chances;
  }

  Index per_bin_;
  Eigen::ArrayXd edges_;   ///< Of the cells.
  Eigen::ArrayXd places_;  ///< Of the slices, from -1 to 1 over the reported bins.
  Eigen::ArrayXd ideal_;   ///< Where each slice would be measured without any error.
  double width_ = 0.5;
};

}  // namespace

bool Smearing::is_possible(const Detector& detector) {
  const int dimensions = detector.grid.dimensions();
  return count_of(detector.cell_edges) == dimensions ||
         (dimensions == 1 && detector.cell_edges.empty());
}

Smearing::Smearing(const Detector& detector, const Vector& spectrum) : grid_(&detector.grid) {
  const Histogram<Matrix>& response = detector.response;
  Index stride = detector.cells();
  for (int number = 0; const TrueAxis& axis : grid_->axes) {
    const Vector cell_edges = detector.cell_edges.empty() ? Vector() : detector.cell_edges[number];
    const Index cells = cell_edges.size() > 0 ? cell_edges.size() - 1 : detector.cells();
    stride /= cells;
    Items& cell_places = cell_places_.emplace_back(all_items(detector.cells()));
    for (int& place : cell_places) place = static_cast<int>(place / stride % cells);
    Items& slice_places = slice_places_.emplace_back(all_items(grid_->slices()));
    for (int& place : slice_places) place = static_cast<int>(grid_->slice_along(number, place));

    Histogram<Matrix> events{.sums = Matrix::Zero(cells, axis.bins())};
    if (response.squares.size() > 0) events.squares = events.sums;
    Vector along = Vector::Constant(axis.slices(), kLeastExpected);
    for (const int bin : grid_->reported()) {
      const Index column = grid_->bin_along(number, bin);
      for (Index cell = 0; cell < detector.cells(); ++cell) {
        events.sums(cell_places[cell], column) += response.sums(cell, bin);
        if (events.squares.size() > 0)
          events.squares(cell_places[cell], column) += response.squares(cell, bin);
      }
      for (Index i = 0, first = bin * grid_->slices_per_bin(); i < grid_->slices_per_bin(); ++i)
        along[slice_places[first + i]] += spectrum[first + i];
    }
    Items filled = all_items(axis.bins());
    std::erase_if(filled, [&](int bin) { return events.sums.col(bin).sum() == 0; });
    chances_.push_back(AxisSmearing(axis, cell_edges, cells).fitted(events, along, filled));
    ++number;
  }
}

double Smearing::chance(Index cell, Index slice) const {
  double product = 1;
  for (int axis = 0; axis < count_of(chances_); ++axis)
    product *= chances_[axis](cell_places_[axis][cell], slice_places_[axis][slice]);
  return product;
}

Vector Smearing::containment() const {
  Vector product = Vector::Ones(grid_->slices());
  for (int axis = 0; axis < count_of(chances_); ++axis)
    product.array() *= Vector(chances_[axis].colwise().sum())(slice_places_[axis]).array();
  return product;
}

Index Smearing::cell_at_edge(int axis, int side) const {
  const TrueAxis& own = grid_->axes[axis];
  const Index flow = own.flow_bins * own.slices_per_bin;
  Index cell = 0;
  chances_[axis].col(side == 0 ? flow : own.slices() - flow - 1).maxCoeff(&cell);
  return cell;
}

}  // namespace ordq
