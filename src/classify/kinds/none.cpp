#include "classify/kinds/list.hpp"

namespace ordq::kinds {
namespace {

class PassThrough final : public Classifier {
 public:
  explicit PassThrough(const Record& /*state*/) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return {.features = features.values()(items, Eigen::all)};
  }
};

}  // namespace

ClassifierSpec no_classifier() {
  static const ClassifierKind kind{
      .name = "none",
      .help = "the features themselves",
      .params = {},
      .gives_posteriors = false,
      .fit = [](const TrainingSet&, const Params&, const Key&) { return Record(); },
      .restore = restore<PassThrough>,
      .cost = [](const ProblemSize&, const Params&) { return 1e-4; }};
  return {.kind = &kind};
}

}  // namespace ordq::kinds
