#pragma once

#include "apply/recipe.hpp"

namespace ordq {

/// With more classes than this, only the quickest methods are tried, and on fewer samples.
inline constexpr int kManyClasses = 50;

/// Recipes to choose from, in groups that share their classifier's fits.
using Candidates = std::vector<std::vector<Recipe>>;

/// Where the user names no method: several that suit the data, on this classifier or on the usual
/// ones.
Candidates usual_candidates(const std::optional<ClassifierSpec>& classifier,
                            const DataTraits& data);

/// The method's own grid, as far as the user has left it open.
Candidates own_candidates(const Method& method, const Params& given,
                          const std::optional<ClassifierSpec>& classifier, const DataTraits& data);

}  // namespace ordq
