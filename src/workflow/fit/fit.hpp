#pragma once

// From a request to a fitted quantifier, on the engine and in memory.

#include "infer/quantifier.hpp"
#include "workflow/fit/assessment.hpp"
#include "workflow/fit/request.hpp"

namespace ordq {

struct FitOutcome {
  Quantifier quantifier;
  int candidates = 1;                      ///< The pairs of a classifier and a setting.
  std::optional<Assessment> assessment{};  ///< If ordq made the choice.
};

using Listener = std::function<void(const Notices& notices)>;

/// Calls `tell` when the checks are over, and again with the candidates that failed.
FitOutcome fit_request(const FitRequest& request, std::shared_ptr<const Dataset> data,
                       DataSpec spec, const Listener& tell);

/// Fits one recipe on these rows of the data, which are the pool's items.
Quantifier fit_recipe(LocalEngine& engine, const Recipe& recipe,
                      const std::shared_ptr<const Dataset>& data, const DataSpec& spec,
                      const Items& rows, std::shared_ptr<const TrainingPool> pool);

}  // namespace ordq
