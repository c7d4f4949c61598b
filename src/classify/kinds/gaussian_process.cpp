// A Gaussian process with a softmax likelihood, approximated by inducing points (the subset of
// regressors of Rasmussen and Williams, 2006, section 8.3.1). It predicts from the posterior's
// mode.

#include <algorithm>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/softmax_loss.hpp"
#include "classify/radial.hpp"
#include "core/random.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq::kinds {
namespace {

/// Random items, from each class in turn, so that rare classes have their share.
Items inducing_items(const TrainingSet& set, int count, const Key& seed) {
  Rng rng(seed);
  std::vector<Items> members = items_by_label(set.strata.labels, set.strata.classes);
  Items chosen;
  for (int turn = 0; count_of(chosen) < std::min(count, count_of(set.items)); ++turn) {
    for (Items& own : members) {
      if (turn >= count_of(own) || count_of(chosen) == count) continue;
      rng.shuffle_step(own, turn);
      chosen.push_back(set.items[own[turn]]);
    }
  }
  return chosen;
}

// With K = LL' among the inducing points, the features k(x) inv(L') have weights whose prior is
// normal with the kernel's variance. So the mode is a logistic regression with C = variance.
Record fit_gaussian_process(const TrainingSet& set, const Params& params, const Key& seed) {
  constexpr double kJitter = 1e-8;
  const Matrix& values = set.features.values();
  const double gamma = gamma_of(set, params);
  const Matrix centres = values(inducing_items(set, params.integer("points"), seed), Eigen::all);
  const Index points = centres.rows();
  Matrix covariance = radial_kernel(centres, centres, gamma);
  covariance.diagonal().array() += kJitter;
  const Matrix whitening = Cholesky(covariance).inverse_factor();

  const Features whitened(
      product(radial_kernel(values(set.items, Eigen::all), centres, gamma), whitening.transpose()));
  Matrix coefficients = fit_softmax(
      {.features = whitened, .items = all_items(whitened.items()), .strata = set.strata},
      class_weights(set.strata, params), params.real("variance"));
  coefficients.leftCols(points) = product(coefficients.leftCols(points), whitening);
  return radial_state(centres, gamma, coefficients);
}

double gaussian_process_cost(const ProblemSize& size, const Params& params) {
  const double points = std::min<double>(params.integer("points"), size.items);
  return 1e-10 * size.items * points * (size.features + 2 * points * size.classes);
}

/// Before and after whitening.
double gaussian_process_bytes(double items, const Params& params) {
  return 2 * items * std::min<double>(params.integer("points"), items) * sizeof(double);
}

}  // namespace

ClassifierKind gaussian_process() {
  return {.name = "gp",
          .help = "Gaussian process with a radial kernel, approximated by inducing points",
          .params = ParamTable{integer_param("points", 300, {.low = 1, .high = 5000},
                                             "inducing points, drawn from the training items"),
                               real_param("variance", 10, kPositive,
                                          "prior variance of the latent functions"),
                               gamma_param(), class_weight_param()} +
                    wrapper_params(),
          .fit = fit_gaussian_process,
          .restore = restore_radial,
          .cost = gaussian_process_cost,
          .working_bytes = gaussian_process_bytes};
}

}  // namespace ordq::kinds
