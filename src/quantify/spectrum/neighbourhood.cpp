#include "quantify/spectrum/neighbourhood.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/products.hpp"
#include "numeric/sparse_products.hpp"

namespace ordq {
namespace {

/// 1 + change as in the linearised model, but positive.
double growth_of(double change) {
  return change > -0.5 ? 1 + change : std::exp(2 * change + 1) / 2;
}

Eigen::ArrayXd odds_of(const Vector& log_evidences, double base) {
  return (log_evidences.array() - base).max(-200).min(200).exp();
}

}  // namespace

Neighbourhood::Neighbourhood(const Linearisation& mode, const FeatureDictionary& dictionary)
    : mode_(mode),
      dictionary_(dictionary),
      log_odds_(dictionary.log_odds),
      cross_information_(Matrix::Zero(mode.jacobian.cols(), dictionary.columns.cols())) {
  const Matrix effects = mode.whitened_effects(dictionary.columns);
  own_information_ = effects.colwise().squaredNorm();
  add_transposed_product(mode.jacobian, effects, cross_information_);
  for (const SpectralFeature* feature : mode.model.features) {
    if (feature->kind == SpectralFeature::Kind::kPattern)
      log_odds_[feature - dictionary.features.data()] = -1e100;
  }
  scores_ = effects.transpose() * mode.residuals;
  members_ = members_along(Vector::Ones(mode.model.log_amplitudes.size()));
}

// A feature with the information S and the score Q, once the other parameters are integrated out,
// has the height Q / (1 + S) and the Bayes factor exp(Q^2 / (2 + 2 S)) / sqrt(1 + S).
Neighbourhood::Member Neighbourhood::member_at(const Vector& log_amplitudes) const {
  NormalPosterior normal = mode_.posterior(log_amplitudes);
  Matrix root = normal.precision.inverse_factor();
  Matrix overlaps = product(root, cross_information_);
  Vector information = own_information_;
  for (const auto row : overlaps.rowwise()) information -= row.cwiseAbs2().transpose();
  const Eigen::ArrayXd variances = 1 / (1 + information.array().max(0));
  const Eigen::ArrayXd scores =
      scores_ - cross_information_.transpose() * normal.step + dictionary_.means;
  Vector log_evidences =
      normal.log_evidence + log_odds_.array() +
      (scores.square() * variances - dictionary_.means.array().square() + variances.log()) / 2;
  return {.normal = std::move(normal),
          .root = std::move(root),
          .overlaps = std::move(overlaps),
          .heights = scores * variances,
          .height_variances = variances,
          .log_evidences = std::move(log_evidences)};
}

std::vector<Neighbourhood::Member> Neighbourhood::members_along(const Vector& direction) const {
  constexpr double kStep = 0.6;
  constexpr int kMostSteps = 10;
  constexpr double kNegligible = 4;
  std::vector<Member> members;
  double peak = -HUGE_VAL;
  for (const int sign : {-1, 1}) {
    for (int count = sign < 0 ? 0 : 1; count <= kMostSteps; ++count) {
      Member member = member_at(mode_.model.log_amplitudes + sign * count * kStep * direction);
      const double best = std::max(member.normal.log_evidence, member.log_evidences.maxCoeff());
      if (count > 0 && !(best > peak - kNegligible)) break;
      peak = std::max(peak, best);
      members.push_back(std::move(member));
    }
  }
  return members;
}

SpectrumModel Neighbourhood::model_with(Index feature, const Member& member) const {
  SpectrumModel model = mode_.model;
  model.features.push_back(&dictionary_.features[feature]);
  model.log_amplitudes = member.normal.log_amplitudes;
  const Index known = model.parameters.size();
  const double height = member.heights[feature];
  model.parameters +=
      member.normal.step - height * member.root.transpose() * member.overlaps.col(feature);
  model.parameters.conservativeResizeLike(
      Vector::Zero(known + model.features.back()->parameters()));
  model.parameters[known] = height - dictionary_.means[feature];
  return model;
}

std::optional<SpectrumModel> Neighbourhood::likeliest_with(
    SpectralFeature::Kind kind, const std::vector<Member>& members) const {
  const double base = members.front().normal.log_evidence;
  double odds_without = 0;
  double odds_with = 0;
  const Member* leader = nullptr;
  Index likeliest = 0;
  for (const Member& member : members) {
    odds_without += std::exp(member.normal.log_evidence - base);
    const Eigen::ArrayXd odds = odds_of(member.log_evidences, base);
    for (Index i = 0; i < odds.size(); ++i) {
      if (dictionary_.features[i].kind != kind) continue;
      odds_with += odds[i];
      if (leader != nullptr && member.log_evidences[i] <= leader->log_evidences[likeliest])
        continue;
      leader = &member;
      likeliest = i;
    }
  }
  if (leader == nullptr || !(odds_with > odds_without)) return std::nullopt;
  return model_with(likeliest, *leader);
}

std::vector<SpectrumModel> Neighbourhood::promising_models() const {
  using enum SpectralFeature::Kind;
  // A feature along one of several axes relieves only that axis's amplitude.
  std::vector<Member> by_group;
  const Index groups = mode_.model.log_amplitudes.size();
  for (Index group = 0; group < groups && groups > 1; ++group)
    std::ranges::move(members_along(Vector::Unit(groups, group)), std::back_inserter(by_group));
  std::vector<SpectrumModel> models;
  for (const SpectralFeature::Kind kind : {kLine, kEdge, kBend, kPattern}) {
    if (auto model = likeliest_with(kind, groups > 1 ? by_group : members_))
      models.push_back(std::move(*model));
  }
  return models;
}

SpectrumMoments Neighbourhood::average(const SparseRows& outputs, double most_odds) const {
  double plain_peak = -HUGE_VAL;
  double further_peak = -HUGE_VAL;
  for (const Member& member : members_) {
    plain_peak = std::max(plain_peak, member.normal.log_evidence);
    further_peak = std::max(further_peak, member.log_evidences.maxCoeff());
  }
  double plain_sum = 0;
  double further_sum = 0;
  for (const Member& member : members_) {
    plain_sum += std::exp(member.normal.log_evidence - plain_peak);
    further_sum += odds_of(member.log_evidences, further_peak).sum();
  }
  const double odds =
      std::min(std::exp(further_peak - plain_peak) * further_sum / plain_sum, most_odds);

  const Matrix by_parameter = sparse_product(outputs, mode_.slices, mode_.derivatives);
  const Matrix by_height = sparse_product(outputs, mode_.slices, dictionary_.columns);
  Vector mean_step = Vector::Zero(by_parameter.cols());
  Vector mean_heights = Vector::Zero(by_height.cols());
  Matrix parameter_covariance = Matrix::Zero(mean_step.size(), mean_step.size());
  Matrix squares =
      Matrix::Zero(by_parameter.rows(), by_parameter.rows());  // Of the outputs' changes.
  for (const Member& member : members_) {
    const Eigen::ArrayXd chances =
        odds_of(member.log_evidences, further_peak) / further_sum * odds / (1 + odds);
    const double chance =
        chances.sum() + std::exp(member.normal.log_evidence - plain_peak) / plain_sum / (1 + odds);
    const Vector heights = chances * member.heights.array();
    mean_heights += heights;
    mean_step +=
        chance * member.normal.step - member.root.transpose() * (member.overlaps * heights);
    parameter_covariance += chance * gram(member.root);
    // Features x outputs: a feature's effect, once the other parameters have made room for it.
    Matrix effects = by_height.transpose();
    add_transposed_product(member.overlaps, Matrix(-product(member.root, by_parameter.transpose())),
                           effects);
    const Vector change = by_parameter * member.normal.step;
    const Matrix mixed = change * (chance / 2 * change + effects.transpose() * heights).transpose();
    const Vector spreads =
        (chances * (member.heights.array().square() + member.height_variances.array())).sqrt();
    squares += mixed + mixed.transpose() + gram(spreads.asDiagonal() * effects);
  }
  const Vector mean_change = by_parameter * mean_step + by_height * mean_heights;
  const Matrix spread = product(by_parameter, parameter_covariance);
  const Vector changes = mode_.derivatives * mean_step + dictionary_.columns * mean_heights;
  const SpectrumProblem& problem = *mode_.problem;
  return {
      .slices = mode_.slices.cwiseProduct(changes.unaryExpr(&growth_of)),
      .pulls =
          (mode_.model.parameters + mean_step)
              .segment(problem.basis.columns.cols(), problem.likelihood.background().errors.cols()),
      .covariance = product(spread, by_parameter.transpose()) + squares -
                    mean_change * mean_change.transpose(),
      .gain = product(spread, mode_.jacobian.transpose()) * mode_.inverse_deviations.asDiagonal()};
}

}  // namespace ordq
