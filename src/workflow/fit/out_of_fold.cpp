#include "workflow/fit/out_of_fold.hpp"

#include "classify/probes.hpp"
#include "engine/local_engine.hpp"
#include "quantify/bayes/link.hpp"

namespace ordq {
namespace {

Matrix rows_if_any(const Matrix& matrix, const Items& items) {
  return matrix.size() > 0 ? Matrix(matrix(items, Eigen::all)) : Matrix();
}

/// Where each item of the pool stands in a labelled set, which comes part after part.
Items positions_by_part(const TrainingPool& pool, const Validation& division) {
  Items positions(pool.strata().labels.size());
  for (int position = 0; const int item : pool.scored_items(division)) positions[item] = position++;
  return positions;
}

}  // namespace

Scores OutOfFold::scores_of(const Items& items) const {
  return {.posteriors = rows_if_any(scores.posteriors, items),
          .labels = pick(scores.labels, items),
          .label_count = scores.label_count,
          .probes = rows_if_any(scores.probes, items)};
}

Labelled OutOfFold::labelled(const Items& items) const {
  const Strata own = strata.subset(items);
  Labelled part{.training_shares = own.shares(), .labels = own.labels, .scores = scores_of(items)};
  const Matrix probes = std::exchange(part.scores.probes, {});
  if (measures_drift)
    part.probes = probes.size() > 0 ? class_moments(probes, items_by_label(own.labels, own.classes))
                                    : ClassMoments{};
  if (measures_drift) part.groups = LabelledGroups::of(own, probes);
  part.design_effect = design_effect(part, own.groups);
  return part;
}

Vector OutOfFold::brier_scores() const {
  const Matrix gaps = bayes::balanced_posteriors(labelled(all_items(count_of(strata.labels)))) -
                      one_hot_labels({.labels = strata.labels, .label_count = strata.classes});
  return gaps.rowwise().squaredNorm().cwiseProduct(balancing_weights(strata)(strata.labels));
}

TaskPtr out_of_fold_task(const Training& training, const Recipe& recipe) {
  const ModelSpec model = recipe.model();
  ModelSpec without_probes = model;
  without_probes.measures_drift = false;
  std::vector<TaskPtr> inputs{ModelTasks(training, without_probes).labelled()};
  if (model.has_probes()) {  // They are the same for all classifiers.
    inputs.push_back(
        ModelTasks(training, {.classifier = probe_projection()})
            .scores_of_pool(training.features, count_of(training.pool->strata().labels)));
  }
  const auto reorder = [model, pool = training.pool](Inputs own) {
    const OutOfFold by_part{.scores = own[0].as<Labelled>().scores};
    OutOfFold rows{.strata = pool->strata(),
                   .scores = by_part.scores_of(positions_by_part(*pool, model.division())),
                   .measures_drift = model.measures_drift};
    rows.scores.probes = own.size() > 1 ? own[1].as<ScoredPools>().pools[0].probes : Matrix();
    return Artifact::of(std::move(rows));
  };
  return local_task(training.key.with(model.key(), "out of fold"), "scoring", reorder, inputs);
}

}  // namespace ordq
