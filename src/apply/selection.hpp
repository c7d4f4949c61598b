#pragma once

#include "apply/recipe.hpp"
#include "measure/measures.hpp"

namespace ordq {

/// The best of a small grid, and what to expect of it.
struct Selection {
  Recipe recipe;
  int candidates;
  Measure measure;
  int sample_size;
  double error;           ///< Its mean error on samples of held-out rows.
  double counting_error;  ///< That of counting the first classifier's labels.
};

/// Recipes to choose from, in groups that share their classifier's fits.
using Candidates = std::vector<std::vector<Recipe>>;

/// Where the user names no method: several that suit the data, on this classifier or on the usual
/// ones.
Candidates usual_candidates(const std::optional<ClassifierSpec>& classifier,
                            const DataTraits& data);

/// The method's own grid, as far as the user has left it open.
Candidates own_candidates(const Method& method, const Params& given,
                          const std::optional<ClassifierSpec>& classifier, const DataTraits& data);

/// Scores each item by the fits on the other folds. One half of the items then measures the
/// classifier, samples with uniformly drawn shares come from the other, and the halves swap.
/// The best `standing` wins.
Selection select_recipe(const Candidates& candidates, bool ordered, const TrainingPool& pool,
                        const Features& features, int threads);

}  // namespace ordq
