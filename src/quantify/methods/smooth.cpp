// The default of `unfold`, for a classifier's scores: ordered classes as the bins of a spectrum.

#include <algorithm>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/spectrum/margins.hpp"
#include "quantify/spectrum/smooth_fit.hpp"

namespace ordq::methods {
namespace {

Vector expected_classes(const Scores& scores) {
  const Index classes = scores.posteriors.cols();
  return scores.posteriors * Vector::LinSpaced(classes, 0, static_cast<double>(classes - 1));
}

/// Two cells for each class, which the labelled set would fill evenly if its classes were equal.
FittedRepresentation learn_score_cells(const Labelled& labelled) {
  const Vector scores = expected_classes(labelled.scores);
  const std::vector<int> sizes = class_sizes(labelled.labels, labelled.classes());
  Items order = all_items(scores.size());
  std::ranges::stable_sort(order, {}, [&](int item) { return scores[item]; });
  Reals cuts;
  const int cells = 2 * labelled.classes();
  for (double filled = 0; const int item : order) {
    if (filled > count_of(cuts) + 1 - 1e-9 && count_of(cuts) + 1 < cells)
      cuts.push_back(scores[item]);
    filled += 2.0 / sizes[labelled.labels[item]];
  }
  return [cuts](const Scores& unseen) {
    Labels ones;
    for (const double score : expected_classes(unseen))
      ones.push_back(static_cast<int>(std::ranges::upper_bound(cuts, score) - cuts.begin()));
    return ItemRows(count_of(cuts) + 1, std::move(ones));
  };
}

Representation score_cells(const Params& /*params*/) {
  return {.name = "cells of the expected class", .learn = learn_score_cells};
}

Folding folding_of_classes(const Response& response) {
  const auto classes = static_cast<int>(response.classes());
  Folding folding =
      Folding::of_whole_bins(response.edges.size() > 0 ? BinGrid::between({response.edges}, 0)
                                                       : BinGrid::numbered(classes, 0),
                             all_items(classes), response.matrix);
  const Vector inverse_sizes = response.effective_sizes().cwiseInverse();
  folding.noise = {.fractions = response.matrix,
                   .variances = response.matrix * inverse_sizes.asDiagonal(),
                   .total_variances = inverse_sizes,
                   .factors = Vector::Ones(classes)};
  folding.loose_bins = {{0}, {classes - 1}};  // They hold all that lies beyond them.
  return folding;
}

Estimate fit_class_spectrum(const SmoothUnfolding& unfolding, bool is_joint, Sample& sample) {
  const Folding& folding = unfolding.folding();
  const Vector events = sample.mean() * sample.size();
  const Histogram<Vector> observed{.sums = events, .squares = events};
  const Background none{.counts = Vector::Zero(events.size())};
  const SpectrumFit fit = unfolding.fit(observed, none);
  const Matrix labelled = folding.noise.propagated(fit.gain, fit.counts);
  // The sample's own counts scatter around the smooth spectrum, and the estimate follows them as
  // far as its resolution G M goes.
  const Matrix resolved = product(fit.gain, folding.response) * fit.counts.asDiagonal();
  const Matrix covariance = labelled + fit.smoothing + Matrix(fit.counts.asDiagonal()) - resolved -
                            resolved.transpose() +
                            gram(fit.expected.cwiseSqrt().asDiagonal() * fit.gain.transpose());
  const Vector shares = clip(fit.counts);
  const auto marginals = [=, counts = fit.counts, contributions = folding.contributions(fit.slices),
                          likelihood =
                              CountLikelihood(observed, none, folding, fit.slices)](double level) {
    return share_intervals(
        counts, skewed_margins(counts, covariance.diagonal(), contributions, likelihood, level),
        covariance);
  };
  const Matrix derivatives = share_derivatives(fit.counts);
  JointNormal joint{.mean = shares, .covariance = sandwich(derivatives, covariance)};
  if (is_joint) joint.loadings = symmetric_root(sandwich(derivatives, labelled));
  return estimate_of({.estimate = shares, .marginals = marginals, .joint = std::move(joint)},
                     fit.stop);
}

Solver spectrum_solver(const Params& /*params*/, const Response& response) {
  return [unfolding = std::make_shared<const SmoothUnfolding>(folding_of_classes(response),
                                                              SmoothConstants()),
          is_joint = response.is_joint](Sample& sample) {
    return fit_class_spectrum(*unfolding, is_joint, sample);
  };
}

}  // namespace

Method smooth() {
  return {.name = "smooth",
          .label = "Smooth",
          .help = "Poisson likelihood, with a prior that keeps the log density smooth",
          .revision = 2,
          .ordinal = true,
          .params = cross_fitting_params(),
          .model = cross_validated,
          .representation = score_cells,
          .solver = spectrum_solver,
          .gives_intervals = true,
          .unfolds = true,
          .most_classes = 100,
          .cost = 2e-3};
}

}  // namespace ordq::methods
