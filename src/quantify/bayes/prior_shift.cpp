#include "numeric/normal.hpp"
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
        is_joint_(response.is_joint),
        likelihood_(response, params.real("temper")),
        prior_precision_(params.real("smoothness") *
                         gram(second_differences(response.classes()) * count_of(response.members))),
        hidden_chances_(hidden_class_chances(response)) {}

  // V depends on p, so the prior's moments give a first posterior, and its moments the second.
  Estimate operator()(Sample& sample) const {
    const Index classes = hidden_chances_.size();
    const SimplexMoments rough = solve(sample, ShareMoments::vaguely(uniform_shares(classes)));
    const SimplexMoments posterior = solve(sample, share_moments(rough));
    Estimate estimate = summarise(posterior, sample.size(), point_);
    Distribution& distribution = estimate.distribution.value();
    if (is_joint_) {
      distribution.joint.loadings = symmetric_root(sandwich(
          posterior.covariance,
          likelihood_.labelled_precision(sample.mean(), sample.size(), share_moments(rough))));
    }
    distribution.sources = variance_sources(
        1 / sample.size(), likelihood_.labelled_noise(share_moments(posterior)), 0);
    ShareMixture normal;
    normal.add(1, {.mean = clip(posterior.mean), .variances = posterior.covariance.diagonal()});
    normal.widen_for_hidden_classes(hidden_chances_, sample.size(), distribution);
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
  bool is_joint_;
  Likelihood likelihood_;
  Matrix prior_precision_;
  Vector hidden_chances_;
};

}  // namespace

Solver under_prior_shift(const Params& params, const Response& response) {
  return PriorShiftSolver(params, response);
}

}  // namespace ordq::bayes
