#pragma once

// From a request to a fitted quantifier, on the engine and in memory.

#include "infer/quantifier.hpp"
#include "workflow/fit/assessment.hpp"
#include "workflow/fit/request.hpp"
#include "workflow/pools.hpp"

namespace ordq {

struct FitOutcome {
  Quantifier quantifier;
  int candidates = 1;                      ///< The pairs of a classifier and a setting.
  std::optional<Assessment> assessment{};  ///< If ordq made the choice.
};

using Listener = std::function<void(const Notices& notices)>;

/// Calls `tell` when the checks are over, and again with the candidates that failed. Without a
/// listener it fits the same model, but spares the assessment and the warnings about the data.
FitOutcome fit_request(const FitRequest& request, std::shared_ptr<const Dataset> data,
                       DataSpec spec, const Listener& tell);

/// Fits one recipe as a study does. The features are learnt from `rows`.
Quantifier fit_recipe(LocalEngine& engine, const Recipe& recipe,
                      const std::shared_ptr<const Dataset>& data, const DataSpec& spec,
                      const Items& rows, const TrainingRows& training);

/// Without their places in the file.
Rows subset_of(const Rows& rows, const Items& chosen);

/// The data with the embeddings of their texts, if `spec` has an encoder, which it pins there.
std::shared_ptr<const Dataset> with_embeddings(std::shared_ptr<const Dataset> data, DataSpec& spec,
                                               int threads, const Monitor& monitor);

}  // namespace ordq
