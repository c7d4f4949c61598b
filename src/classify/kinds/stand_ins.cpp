// Classifiers that fit nothing.

#include "classify/kinds/stand_ins.hpp"

#include "classify/probes.hpp"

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

class AllFeatures final : public Classifier {
 public:
  explicit AllFeatures(const Record& /*state*/) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return features_of(features, items);
  }
};

Scores as_features(Matrix values) { return {.features = std::move(values)}; }

Scores as_labels(Matrix values) {
  Scores scores = scores_from(std::move(values));
  scores.posteriors = {};
  return scores;
}

template <Scores (*kScoresOf)(Matrix features)>
ClassifierSpec passing(const char* name, GivenOutput given) {
  static const ClassifierKind kind{
      .name = name,
      .help = "",
      .params = {},
      .gives_posteriors = false,  // No option wraps it.
      .given = given,
      .fit = [](const TrainingSet&, const Params&, const Key&) { return Record(); },
      .restore = restore<PassThrough<kScoresOf>>,
      .cost = [](const ProblemSize&, const Params&) { return 1e-4; }};
  return {.kind = &kind};
}

}  // namespace

ClassifierSpec no_classifier() { return passing<as_features>("none", GivenOutput::kNone); }

Scores features_of(const Features& features, ItemsView items) {
  Scores scores = as_features(features.values()(items, Eigen::all));
  scores.sparse_features.append(features.sparse(), items);
  return scores;
}

ClassifierSpec all_features() {
  static const ClassifierKind kind = [] {
    ClassifierKind own = *no_classifier().kind;
    own.name = "features";
    own.takes_sparse = always;
    own.restore = restore<AllFeatures>;
    return own;
  }();
  return {.kind = &kind};
}

ClassifierSpec given_scores(bool posteriors) {
  return posteriors ? passing<scores_from>("posteriors", GivenOutput::kPosteriors)
                    : passing<as_labels>("predictions", GivenOutput::kLabels);
}

const ClassifierKind* find_stand_in(std::string_view name) {
  for (const ClassifierSpec& spec : {no_classifier(), all_features(), given_scores(true),
                                     given_scores(false), cell_tree(0), probe_projection()}) {
    if (spec.kind->name == name) return spec.kind;
  }
  return nullptr;
}

}  // namespace ordq::kinds
