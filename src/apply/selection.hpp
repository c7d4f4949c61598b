#pragma once

#include "apply/candidates.hpp"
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

/// Scores each item by the fits on the other folds. One half of the items then measures the
/// classifier, samples with uniformly drawn shares come from the other, and the halves swap.
/// The best `standing` wins.
Selection select_recipe(const Candidates& candidates, bool ordered, const TrainingPool& pool,
                        const Features& features, int threads);

}  // namespace ordq
