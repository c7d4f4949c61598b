#pragma once

// The tasks of a study's row `method = "fit"`. They do what `ordq fit` does with a file of the
// training rows, and score the other rows as `ordq estimate` scores a new file.

#include "features/encoder.hpp"
#include "infer/gaps.hpp"
#include "workflow/study.hpp"
#include "workflow/task_context.hpp"

namespace ordq {

/// The parts of a model file that a study needs.
struct SavedFit {
  std::vector<Feature> features{};  ///< With the categories of the training rows.
  Encoder encoder{};
  Recipe recipe{};
  Record scorer{};
  Labelled labelled{};
  InputProfile inputs{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & features & encoder & recipe & scorer & labelled & inputs;
  }
};

/// Gives the `SavedFit`. `data` gives the `Dataset`.
TaskPtr saved_fit_task(const Study& study, const Fitting& fitting, bool use_groups,
                       const TaskPtr& data, const TaskContext& context);

/// Gives the `ScoredPools` of these rows.
TaskPtr saved_fit_scores(const TaskPtr& fit, const TaskPtr& data, const Items& rows,
                         const TaskContext& context);

std::vector<const Operation*> saved_fit_operations();

/// Of this release and the revisions of all registered parts, any of which `fit` may choose. All
/// ranks must agree in it.
Key release_key();

}  // namespace ordq
