#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/bayes/mixture.hpp"
#include "quantify/bayes/shifts.hpp"
#include "quantify/bayes/summary.hpp"

namespace ordq::bayes {
namespace {

ShareMoments share_moments(const SimplexMoments& posterior) {
  return {.means = posterior.mean.cwiseMax(0),
          .squares = posterior.mean.cwiseAbs2() + posterior.covariance.diagonal()};
}

class PriorShiftSolver {
 public:
  PriorShiftSolver(const Params& params, const Response& response)
      : point_(params.word("point")),
        intervals_(response.intervals),
        likelihood_(response, params.real("temper")),
        prior_precision_(params.real("smoothness") *
                         gram(second_differences(response.classes()) * count_of(response.members))),
        hidden_chances_(hidden_class_chances(response)) {
    if (response.probes) meter_.emplace(response);
  }

  // V depends on p, so the prior's moments give a first posterior, and its moments the second.
  Estimate operator()(Sample& sample) const {
    const Index classes = hidden_chances_.size();
    const SimplexMoments rough = solve(sample, ShareMoments::vaguely(uniform_shares(classes)));
    const SimplexMoments posterior = solve(sample, share_moments(rough));
    Estimate estimate = summarise(posterior, sample.size(), point_, intervals_.level);
    if (intervals_.joint) {
      estimate.uncertainty.value().labelled_covariance = sandwich(
          posterior.covariance,
          likelihood_.labelled_precision(sample.mean(), sample.size(), share_moments(rough)));
    }
    ShareMixture normal(intervals_.level);
    normal.add(1, {.mean = clip(posterior.mean), .variances = posterior.covariance.diagonal()});
    normal.widen_for_hidden_classes(hidden_chances_, sample.size(), estimate);
    if (!meter_) return estimate;
    const ShareMoments shares = share_moments(posterior);
    estimate.diagnosis = diagnosis_of(
        (*meter_)(sample.mean(), sample.size(), shares, uniform_share_variance(classes)),
        1 / sample.size(), likelihood_.labelled_noise(shares), 0);
    return estimate;
  }

 private:
  SimplexMoments solve(Sample& sample, const ShareMoments& shares) const {
    return moments_of({.precision = likelihood_.precision(sample.mean(), sample.size(), shares) +
                                    prior_precision_,
                       .pull = Vector::Zero(shares.means.size()),
                       .floor = least_share(sample.size())});
  }

  std::string point_;
  IntervalOptions intervals_;
  Likelihood likelihood_;
  Matrix prior_precision_;
  Vector hidden_chances_;
  std::optional<DriftMeter> meter_;
};

}  // namespace

Solver under_prior_shift(const Params& params, const Response& response) {
  return PriorShiftSolver(params, response);
}

}  // namespace ordq::bayes
