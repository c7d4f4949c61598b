#pragma once

#include "classify/model.hpp"
#include "support/support.hpp"

namespace ordq::testing {

/// The union of the states of `count` single fits.
template <class FitSingle>
Record merged_fits(int count, const FitSingle& fit_single) {
  Record state;
  for (int single = 0; single < count; ++single) state.merge(fit_single(single));
  return state;
}

inline Record fit_classifier(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed,
                             const Committee& committee = {}) {
  return merged_fits(single_fits(committee, spec, set.strata.classes),
                     [&](int single) { return fit_single(committee, spec, set, seed, single); });
}

struct Model {
  ClassifierPtr classifier;
  Labelled labelled;
};

/// The files featN_train.csv and featN_samples.csv, with their hold-out and folds imposed.
struct ReferenceFeatures {
  explicit ReferenceFeatures(int classes)
      : prefix("feat" + std::to_string(classes)),
        training_rows(read_reference(prefix + "_train.csv")),
        sample_rows(read_reference(prefix + "_samples.csv")),
        training(numbered_columns(training_rows, "x")),
        samples(numbered_columns(sample_rows, "x")),
        folds(column_of(training_rows, "fold")),
        pool({.classes = classes, .labels = column_of(training_rows, "label")}, Key()) {
    pool.impose({.holdout = kDefaultHoldout},
                {part_without(pool.strata(), column_of(training_rows, "holdout"), 1)});
    std::vector<Part> parts(5);
    for (int fold = 0; fold < 5; ++fold) parts[fold] = part_without(pool.strata(), folds, fold);
    pool.impose({.folds = 5}, parts);
  }

  [[nodiscard]] TrainingSet whole_set() const {
    return {.features = training, .items = all_items(training.items()), .strata = pool.strata()};
  }

  [[nodiscard]] Model fit(const ModelSpec& spec) const {
    std::vector<Record> states;
    for (const FitSpec& part : fits_of(spec, pool)) {
      states.push_back(merged_fits(part.singles(pool.strata().classes), [&](int single) {
        return unpack(pack(run_single_fit(part, single, pool, training)));
      }));
    }
    Labelled labelled = labelled_set(spec, states, pool, training);
    states.erase(states.begin(), states.end() - scoring_fits(spec, count_of(states)));
    return {
        .classifier = restore_scorer(spec, scorer_state(spec, std::move(states), pool, &training)),
        .labelled = std::move(labelled)};
  }

  std::string prefix;
  ReferenceRows training_rows;
  ReferenceRows sample_rows;
  Features training;
  Features samples;
  Labels folds;
  TrainingPool pool;
};

inline ClassifierSpec classifier_from(const std::string& name, const std::string& pairs) {
  const ClassifierKind* kind = find_named(all_classifiers(), name);
  if (kind == nullptr) throw std::runtime_error("no classifier " + name);
  return {.kind = kind, .params = params_from(kind->params, pairs)};
}

}  // namespace ordq::testing
