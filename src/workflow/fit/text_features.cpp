#include "workflow/fit/text_features.hpp"

#include "features/pretrained.hpp"
#include "workflow/fit/candidates.hpp"
#include "workflow/fit/out_of_fold.hpp"
#include "workflow/suitability.hpp"

namespace ordq {

std::shared_ptr<const Dataset> with_embeddings(std::shared_ptr<const Dataset> data, DataSpec& spec,
                                               int threads, const Monitor& monitor) {
  if (spec.encoder.empty()) return data;
  const auto embedded = std::make_shared<Dataset>(*data);
  pin_encoder(spec, embedded->info, {});
  embedded->rows.embeddings =
      embed(PretrainedEncoder::pinned(spec.encoder), data->rows.texts, threads, monitor);
  return embedded;
}

bool takes_terms(const Recipe& asked, const DatasetInfo& data) {
  DataTraits traits = traits_of(data);
  traits.sparse = true;
  const auto objects = [](const std::optional<Unsuitability>& fault) {
    return fault && fault->need == Unsuitability::Need::kDenseFeatures;
  };
  if (asked.method != nullptr && objects(unsuitability(*asked.method, asked.params, "", traits)))
    return false;
  return asked.classifier.kind == nullptr || !objects(unsuitability(asked.classifier, "", traits));
}

int best_features(LocalEngine& engine, std::span<const Training> alternatives) {
  // The first candidate for text, so that the choice of a classifier shares these fits.
  Notices ignored;
  const DataTraits text{.sparse = true, .classes = alternatives.front().pool->strata().classes};
  const Recipe judge = candidates_for({}, text, false, ignored).grid.trials.front().recipe;
  const auto tasks = column_of<std::vector<TaskPtr>>(
      alternatives, [&](const Training& training) { return out_of_fold_task(training, judge); });
  const auto scores = column_of<Reals>(engine.run("comparing", tasks), [](const Outcome& outcome) {
    return outcome.failure ? std::numeric_limits<double>::infinity()
                           : outcome.result.as<OutOfFold>().brier_scores().sum();
  });
  return static_cast<int>(std::ranges::min_element(scores) - scores.begin());
}

}  // namespace ordq
