#include "quantify/spectrum/laplace.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"
#include "numeric/sparse_products.hpp"

namespace ordq {
namespace {

Index background_sources(const SpectrumProblem& problem) {
  return problem.likelihood.background().errors.cols();
}

/// Calls `visit(feature, its parameters, the position of those)`.
template <class Visit>
void for_each_feature(const SpectrumProblem& problem, const SpectrumModel& model,
                      const Visit& visit) {
  Index next = problem.basis.columns.cols() + background_sources(problem);
  for (const SpectralFeature* feature : model.features) {
    visit(*feature, model.parameters.segment(next, feature->parameters()), next);
    next += feature->parameters();
  }
}

Vector true_counts(const SpectrumProblem& problem, const SpectrumModel& model) {
  const Matrix& basis = problem.basis.columns;
  Vector logs = problem.layout.log_volumes + basis * model.parameters.head(basis.cols());
  for_each_feature(problem, model,
                   [&](const SpectralFeature& feature, const Vector& values, Index) {
                     logs += feature.log_factors(problem.layout, values);
                   });
  // Squares of counts stay finite, and products stay clear of the slow subnormal numbers.
  return logs.array().max(-120).min(250).exp();
}

Vector expected_counts(const SpectrumProblem& problem, const SpectrumModel& model,
                       const Vector& slices) {
  const Background& background = problem.likelihood.background();
  Vector expected = sparse_product(problem.folding.by_slice, slices) + background.counts;
  if (const Index sources = background_sources(problem); sources > 0)
    expected += background.errors * model.parameters.segment(problem.basis.columns.cols(), sources);
  return expected;
}

Vector prior_precisions(const SmoothBasis& basis, const Vector& log_amplitudes, Index parameters) {
  const Vector of_groups = (-2 * log_amplitudes).array().exp();
  Vector precisions = Vector::Ones(parameters);
  for (Index i = 0; i < count_of(basis.groups); ++i) {
    if (basis.groups[i] >= 0) precisions[i] = of_groups[basis.groups[i]];
  }
  return precisions;
}

/// Minus twice the log posterior.
double loss_of(const SpectrumProblem& problem, const SpectrumModel& model) {
  return problem.likelihood.deviances(expected_counts(problem, model, true_counts(problem, model)))
             .sum() +
         model.parameters.cwiseAbs2().dot(
             prior_precisions(problem.basis, model.log_amplitudes, model.parameters.size()));
}

/// The evidence for a mode with this loss, under the priors of the features and the amplitudes.
double log_evidence_of(const SpectrumProblem& problem, const SpectrumModel& model,
                       const Vector& log_amplitudes, const Cholesky& precision, double loss) {
  const SmoothConstants& constants = problem.constants;
  double sum = -(loss + precision.log_determinant()) / 2;
  for (const int group : problem.basis.groups) sum -= group >= 0 ? log_amplitudes[group] : 0;
  for (const SpectralFeature* feature : model.features) sum += feature->log_odds_of_neighbourhood();
  return sum - (log_amplitudes.array() - constants.log_amplitude_mean).square().sum() /
                   (2 * std::pow(constants.log_amplitude_sd, 2));
}

/// Takes the longest part of the step, by halving, that lowers the loss. Returns the decrease.
double descend(const SpectrumProblem& problem, Vector step, SpectrumModel& model) {
  constexpr int kMostHalvings = 20;
  constexpr double kLongestStep = 6;  // In the smooth part of the log density.
  const Matrix& basis = problem.basis.columns;
  step /= std::max(1.0, (basis * step.head(basis.cols())).maxCoeff() / kLongestStep);
  const double loss = loss_of(problem, model);
  SpectrumModel moved = model;
  for (int halving = 0; halving < kMostHalvings; ++halving, step /= 2) {
    moved.parameters = model.parameters + step;
    if (const double lower = loss_of(problem, moved); lower < loss) {
      model = std::move(moved);
      return loss - lower;
    }
  }
  return 0;
}

}  // namespace

Linearisation::Linearisation(const SpectrumProblem& of, SpectrumModel at)
    : problem(&of),
      model(std::move(at)),
      slices(true_counts(of, model)),
      expected(expected_counts(of, model, slices)),
      inverse_deviations(of.likelihood.inverse_deviations(expected)),
      residuals(inverse_deviations.cwiseProduct(of.likelihood.observed() - expected)),
      derivatives(slices.size(), model.parameters.size()),
      deviance_(of.likelihood.deviances(expected).sum()) {
  const Index functions = of.basis.columns.cols();
  derivatives.leftCols(functions) = of.basis.columns;
  derivatives.middleCols(functions, background_sources(of)).setZero();
  for_each_feature(
      of, model, [&](const SpectralFeature& feature, const Vector& values, Index first) {
        derivatives.middleCols(first, values.size()) = feature.derivatives(of.layout, values);
      });
  jacobian = whitened_effects(derivatives);
  if (background_sources(of) > 0)
    jacobian.middleCols(functions, background_sources(of)) =
        inverse_deviations.asDiagonal() * of.likelihood.background().errors;
  information_ = gram(jacobian);
  score_ = jacobian.transpose() * residuals;
}

Matrix Linearisation::whitened_effects(const Matrix& changes) const {
  return inverse_deviations.asDiagonal() *
         sparse_product(problem->folding.by_slice, slices, changes);
}

NormalPosterior Linearisation::posterior(const Vector& log_amplitudes) const {
  const Vector precisions = prior_precisions(problem->basis, log_amplitudes, score_.size());
  Matrix curvature = information_;
  curvature.diagonal() += precisions;
  Cholesky precision(curvature);
  const Vector pull = precisions.cwiseProduct(model.parameters);
  Vector step = precision.solve(score_ - pull);
  const double least_loss = deviance_ + pull.dot(model.parameters) - step.dot(score_ - pull);
  const double log_evidence =
      log_evidence_of(*problem, model, log_amplitudes, precision, least_loss);
  return {log_amplitudes, std::move(precision), std::move(step), log_evidence};
}

NormalPosterior Linearisation::likeliest_posterior() const {
  constexpr double kStep = 0.3;
  constexpr int kMostSteps = 4;  // The linearisation does not hold far.
  NormalPosterior best = posterior(model.log_amplitudes);
  const Index groups = model.log_amplitudes.size();
  for (Index group = 0; group < groups; ++group) {
    int steps = 0;
    for (const double step : {-kStep, kStep}) {
      if (steps > 0) break;
      for (; steps < kMostSteps; ++steps) {
        NormalPosterior next = posterior(best.log_amplitudes + step * Vector::Unit(groups, group));
        if (!(next.log_evidence > best.log_evidence + 0.01)) break;
        best = std::move(next);
      }
    }
  }
  return best;
}

double Linearisation::effective_parameters(int group) const {
  const Vector variances =
      posterior(model.log_amplitudes).precision.inverse_factor().colwise().squaredNorm();
  double sum = 0;
  for (Index i = 0; const int own : problem->basis.groups) {
    if (own == group) sum += 1 - variances[i] * std::exp(-2 * model.log_amplitudes[group]);
    ++i;
  }
  return sum;
}

LaplaceFit fit_mode(const SpectrumProblem& problem, SpectrumModel start, bool keeps_amplitudes) {
  constexpr int kMostSteps = 100;
  constexpr int kMostChanges = 15;  // Amplitudes and parameters could chase each other for ever.
  constexpr double kLeastDecrease = 0.02;
  int changes = keeps_amplitudes ? kMostChanges : 0;
  // Far from the mode, the linearisation says little about the evidence.
  bool is_near = false;
  SpectrumModel model = std::move(start);
  for (int number = 1;; ++number) {
    Linearisation here(problem, model);
    const bool tunes = is_near && changes < kMostChanges;
    const NormalPosterior normal =
        tunes ? here.likeliest_posterior() : here.posterior(model.log_amplitudes);
    const bool has_changed = normal.log_amplitudes != model.log_amplitudes;
    changes += has_changed ? 1 : 0;
    here.model.log_amplitudes = model.log_amplitudes = normal.log_amplitudes;
    const double decrease = descend(problem, normal.step, model);
    const double loss = loss_of(problem, model);
    const bool converged = decrease < kLeastDecrease + 1e-6 * loss && !has_changed &&
                           (tunes || changes == kMostChanges);
    is_near = decrease < 10 + 0.1 * loss;
    if (!converged && number < kMostSteps) continue;
    const double log_evidence =
        log_evidence_of(problem, model, model.log_amplitudes, normal.precision, loss);
    return {.mode = std::move(here), .log_evidence = log_evidence, .converged = converged};
  }
}

}  // namespace ordq
