// Classify and count, plain, adjusted and regularised.

#include "numeric/simplex.hpp"
#include "quantify/committees.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/solvers/matching.hpp"
#include "quantify/solvers/penalty.hpp"

namespace ordq::methods {
namespace {

/// Cells beyond the classes hold other answers, which are left out.
Solver count_classes(const Params& /*params*/, const Response& response) {
  return [classes = response.classes()](Sample& sample) {
    const Vector& mean = sample.mean();
    return mean.size() > classes ? clipped(mean.head(classes)) : Estimate{.shares = mean};
  };
}

Solver invert_counts(const Params& params, const Response& response) {
  return on_reached_cells(inversion(params, response), response);
}

Solver match_counts(const Params& params, const Response& response) {
  return on_reached_cells(least_squares(params, response), response);
}

constexpr int kFoldsOfQuaPy = 5;

}  // namespace

Method cc() {
  return with_committees({.name = "cc",
                          .label = "CC",
                          .help = "classify and count",
                          .model = fit_only,
                          .representation = one_hot,
                          .solver = count_classes,
                          .trusts_scores = true});
}

Method pcc() {
  return with_committees(
      {.name = "pcc",
       .label = "PCC",
       .help = "probabilistic classify and count: the mean posterior probabilities",
       .model = fit_only,
       .representation = posteriors,
       .solver = plain_mean,
       .trusts_scores = true,
       .trusts_priors = true});
}

Method acc() {
  return with_committees(
      {.name = "acc",
       .label = "ACC",
       .help = "adjusted classify and count: CC, corrected by the confusion matrix",
       .params = validation_params(),
       .model = cross_validated,
       .representation = one_hot,
       .solver = invert_counts,
       .unfolds = true});
}

Method pacc() {
  return with_committees(
      {.name = "pacc",
       .label = "PACC",
       .help = "probabilistic ACC: PCC, corrected by each class's mean posteriors",
       .params = validation_params(),
       .model = cross_validated,
       .representation = posteriors,
       .solver = inversion});
}

Method acc_qp() {
  return {.name = "acc-qp",
          .label = "ACC-QP",
          .help = "ACC as QuaPy solves it: cross-fitted, and by least squares on the simplex",
          .params = cross_fitting_params(kFoldsOfQuaPy),
          .model = cross_validated,
          .representation = one_hot,
          .solver = match_counts,
          .cost = 1e-5};
}

Method pacc_qp() {
  return {.name = "pacc-qp",
          .label = "PACC-QP",
          .help = "PACC as QuaPy solves it: cross-fitted, and by least squares on the simplex",
          .params = cross_fitting_params(kFoldsOfQuaPy),
          .model = cross_validated,
          .representation = posteriors,
          .solver = least_squares,
          .cost = 1e-5};
}

// Hassan, Maletzke and Batista (2020). Matching the mean of one posterior is PACC for two classes.
Method smm() {
  return binary_with_committees({.name = "smm",
                                 .label = "SMM",
                                 .help = "matching of the mean posterior",
                                 .params = cross_fitting_params(),
                                 .model = cross_validated,
                                 .representation = posteriors,
                                 .solver = inversion,
                                 .cost = 2e-5});
}

Method o_acc() {
  return {.name = "o-acc",
          .label = "o-ACC",
          .help = "ACC with a penalty that favours smooth shares",
          .ordinal = true,
          .params = tikhonov_params() + validation_params(),
          .model = cross_validated,
          .representation = one_hot,
          .solver = tikhonov,
          .unfolds = true};
}

Method o_pacc() {
  return {.name = "o-pacc",
          .label = "o-PACC",
          .help = "PACC with a penalty that favours smooth shares",
          .ordinal = true,
          .params = tikhonov_params() + validation_params(),
          .model = cross_validated,
          .representation = posteriors,
          .solver = tikhonov};
}

}  // namespace ordq::methods
