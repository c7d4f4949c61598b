// Classifiers that fit nothing.

#include "classify/kinds/stand_ins.hpp"

namespace ordq::kinds {
namespace {

template <Scores (*kScoresOf)(Matrix features)>
class PassThrough final : public Classifier {
 public:
  explicit PassThrough(const Record& /*state*/) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return kScoresOf(features.values()(items, Eigen::all));
  }
};

Scores as_features(Matrix values) { return {.features = std::move(values)}; }

Scores as_labels(Matrix values) {
  Scores scores = scores_from(std::move(values));
  scores.posteriors = {};
  return scores;
}

template <Scores (*kScoresOf)(Matrix features)>
ClassifierSpec passing(const char* name) {
  static const ClassifierKind kind{
      .name = name,
      .help = "",
      .params = {},
      .gives_posteriors = false,  // No option wraps it.
      .fit = [](const TrainingSet&, const Params&, const Key&) { return Record(); },
      .restore = restore<PassThrough<kScoresOf>>,
      .cost = [](const ProblemSize&, const Params&) { return 1e-4; }};
  return {.kind = &kind};
}

}  // namespace

ClassifierSpec no_classifier() { return passing<as_features>("none"); }

ClassifierSpec given_scores(bool posteriors) {
  return posteriors ? passing<scores_from>("posteriors") : passing<as_labels>("predictions");
}

bool is_given(const ClassifierSpec& spec) {
  return spec.kind == given_scores(true).kind || spec.kind == given_scores(false).kind;
}

bool has_posteriors(const ClassifierSpec& spec) {
  return spec.kind->gives_posteriors || spec.kind == given_scores(true).kind;
}

}  // namespace ordq::kinds
