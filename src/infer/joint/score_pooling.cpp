#include "infer/joint/pooled_errors.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"

namespace ordq {

// Along the canonical axes, an item's class has the variance 1, and the least-squares reading of
// its scores the variance `blurs`. Under Dirichlet's uniform prior, a share has 1 / (K + 1).
void pool_by_scores(const PooledSamples& samples) {
  constexpr double kLeastSignal = 1e-9;  // For classes that the scores cannot tell apart.
  const ScoreModel& model = samples.model;
  const Vector centre = mean_shares(samples.estimates, model);
  const ShareAxes white = ShareAxes::whitening(multinomial_covariance(centre));
  const Matrix whitening = Cholesky(model.covariance(centre)).inverse_factor();
  const Matrix signal = product(whitening, product(model.class_means(), white.to_shares));
  const Eigensystem canonical = eigensystem_of(gram(signal));
  const Matrix axes = product(white.to_shares, canonical.vectors);
  const Vector blurs = canonical.values.cwiseMax(kLeastSignal).cwiseInverse();
  const double claimed = 1 / static_cast<double>(centre.size() + 1);

  const int count = count_of(samples.estimates);
  Matrix readings(count, axes.cols());
  Matrix noises(count, axes.cols());
  for (int i = 0; const SampleEstimate& estimate : samples.estimates) {
    const SampleSums& sums = samples.evidence.sums(samples.keys[i].number);
    // The scores are weighted as their noise is at the sample's likely shares.
    const double trust = claimed / (claimed + blurs.minCoeff() / estimate.effective_size());
    const Matrix weights =
        Cholesky(model.covariance(centre + trust * (estimate.shares() - centre))).inverse_factor();
    const Matrix own_signal = product(weights, product(model.class_means(), axes));
    const Matrix own_blurs =
        gram(Cholesky(gram(own_signal) + kLeastSignal * Matrix::Identity(axes.cols(), axes.cols()))
                 .inverse_factor());
    const Vector gap =
        sums.scores.head(weights.cols()) / sums.weight - model.class_means() * centre;
    readings.row(i) = own_blurs * (own_signal.transpose() * (weights * gap));
    noises.row(i++) = own_blurs.diagonal() / estimate.effective_size();
  }
  // The regression is about the populations, so its noise includes the sampling of the classes.
  std::vector<std::vector<SystematicError>> by_axis;
  for (Index axis = 0; axis < axes.cols(); ++axis) {
    const auto errors = column_of<std::vector<ObservedError>>(all_items(count), [&](int i) {
      return ObservedError{
          .features = {.directions = Matrix::Zero(1, 1), .probes = {}, .claimed_variance = claimed},
          .error = Vector::Constant(1, readings(i, axis)),
          .noise = noises(i, axis) + 1 / samples.estimates[i].effective_size()};
    });
    by_axis.push_back(systematic_errors(samples, errors, Vector::Ones(1)));
  }
  for (int i = 0; SampleEstimate & estimate : samples.estimates) {
    const auto along_axes = [&](const auto& field) {
      return vector_of(column_of<Reals>(
          by_axis, [&](const auto& errors) { return std::invoke(field, errors[i]); }));
    };
    const Vector level = along_axes([](const SystematicError& own) { return own.mean[0]; });
    const Vector own_variances = claimed * along_axes(&SystematicError::own_scale);
    estimate.distribution = posterior_of(
        {.centre = centre + axes * level,
         .axes = axes,
         .systematic = along_axes(&SystematicError::variance),
         .shared = Matrix(along_axes(&SystematicError::common_variance).asDiagonal()),
         .variances = [&](double scale) -> Vector {
           return scale * own_variances.array() + 1 / estimate.effective_size();
         },
         .log_scale_sd = model.constants().log_scale_sd_of_samples,
         .reading = readings.row(i).transpose() - level,
         .noise = noises.row(i),
         .bias = blurs * estimate.shares().cwiseAbs2().cwiseQuotient(model.class_sizes()).sum()},
        estimate.effective_size());
    ++i;
  }
}

}  // namespace ordq
