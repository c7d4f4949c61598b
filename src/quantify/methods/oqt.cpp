// The ordinal quantification tree (Da San Martino, Gao and Sebastiani, 2016).

#include <algorithm>
#include <cmath>

#include "quantify/methods/list.hpp"
#include "quantify/solvers/matching.hpp"

namespace ordq::methods {
namespace {

/// The smoothed Kullback-Leibler divergence between two binary distributions.
double binary_divergence(double truth, double estimate) {
  const auto smooth = [](double share) { return (share + 1e-6) / (1 + 2e-6); };
  const double a = smooth(truth);
  const double b = smooth(estimate);
  return a * std::log(a / b) + (1 - a) * std::log((1 - a) / (1 - b));
}

/// Passes each item's mass down a tree whose nodes are the thresholds, the best quantifier first.
class ThresholdTree final : public Classifier {
 public:
  ThresholdTree(std::vector<ClassifierPtr> thresholds, Reals losses)
      : thresholds_(std::move(thresholds)), losses_(std::move(losses)) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Matrix masses = Matrix::Ones(count_of(items), count_of(thresholds_) + 1);
    divide(0, count_of(thresholds_), features, items, masses);
    return scores_from(std::move(masses));
  }

 private:
  /// Shares out the mass of the node that holds the classes low..high, kept in column `low`.
  void divide(int low, int high, const Features& features, ItemsView items, Matrix& masses) const {
    if (low == high) return;
    const auto best = std::min_element(losses_.begin() + low, losses_.begin() + high);
    const int t = static_cast<int>(best - losses_.begin());
    const Vector left = thresholds_[t]->score(features, items).posteriors.col(0);
    masses.col(t + 1) = masses.col(low).array() * (1 - left.array());
    masses.col(low).array() *= left.array();
    divide(low, t, features, items, masses);
    divide(t + 1, high, features, items, masses);
  }

  std::vector<ClassifierPtr> thresholds_;
  std::vector<double> losses_;
};

std::vector<Dichotomy> every_threshold(const std::vector<int>& sizes) {
  const int last = count_of(sizes) - 1;
  std::vector<Dichotomy> dichotomies(last);
  for (int t = 0; t < last; ++t) dichotomies[t] = {.low = 0, .last_left = t, .high = last};
  return dichotomies;
}

Reals threshold_losses(const std::vector<ClassifierPtr>& thresholds, const TrainingSet& held_out) {
  const std::vector<int> sizes = held_out.strata.sizes();
  Reals losses;
  double at_most = 0;
  for (const ClassifierPtr& threshold : thresholds) {
    at_most += sizes[losses.size()];
    const Vector left = threshold->score(held_out.features, held_out.items).posteriors.col(0);
    losses.push_back(binary_divergence(at_most / count_of(held_out.items), left.mean()));
  }
  return losses;
}

ClassifierPtr join_oqt(const std::vector<Dichotomy>& /*dichotomies*/,
                       std::vector<ClassifierPtr> parts, const Reals& losses) {
  return std::make_unique<ThresholdTree>(std::move(parts), losses);
}

ModelRecipe oqt_model(const Params& params) {
  static const Combination tree{
      .name = "oqt", .dichotomies = every_threshold, .assess = threshold_losses, .join = join_oqt};
  return {.validation = validation_of(params), .combination = &tree};
}

}  // namespace

Method oqt() {
  return {.name = "oqt",
          .label = "OQT",
          .help = "PCC down a tree of binary classifiers, one for each threshold",
          .ordinal = true,
          .params = {holdout_param()},
          .model = oqt_model,
          .representation = posteriors,
          .solver = plain_mean,
          .trusts_scores = true};
}

}  // namespace ordq::methods
