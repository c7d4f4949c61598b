#pragma once

#include "apply/recipe.hpp"

namespace ordq {

/// What `fit` chooses from: each setting of one method, on each classifier.
struct Candidates {
  const Method* method = nullptr;
  std::vector<ClassifierSpec> classifiers{};
  std::vector<Params> settings{};  ///< The first is the one to beat.
  /// The classifier whose plain PCC or CC the choice is compared with.
  ClassifierSpec baseline{};
  /// Whether artificial samples can judge the settings. They cannot judge the scales of drift.
  bool tunes_on_shifted_samples = false;

  [[nodiscard]] Recipe recipe(int classifier, int setting) const {
    return {.method = method, .params = settings[setting], .classifier = classifiers[classifier]};
  }
};

/// What the user has fixed.
struct Constraints {
  const Method* method = nullptr;  ///< Null, or one with its own grid.
  Params params{};                 ///< Those of the method, or without one of `bayes`.
  std::optional<ClassifierSpec> classifier{};
};

/// Without a method it is `bayes`; or past the classes that it takes, a quick method, which a
/// warning names. With `has_groups`, the settings include scales of the drift for them to judge.
Candidates candidates_for(const Constraints& fixed, const DataTraits& data, bool has_groups,
                          Notices& warnings);

}  // namespace ordq
