#pragma once

#include "workflow/grid.hpp"

namespace ordq {

/// What `fit` chooses from: each setting of one method, on each classifier.
struct Candidates {
  /// Its first row holds the candidates, in the order of preference. The second holds the baseline,
  /// which is plain PCC, or for labels CC.
  Grid grid{};
  /// Whether artificial samples can judge the settings.
  bool tunes_on_shifted_samples = false;

  [[nodiscard]] const Items& trials() const { return grid.rows.front().trials; }
  [[nodiscard]] int baseline() const { return grid.rows.back().trials.front(); }
};

/// What the user has fixed.
struct Constraints {
  const Method* method = nullptr;  ///< Null, or one with its own grid.
  Params params{};                 ///< Those of the method, or without one of `bayes`.
  std::optional<ClassifierSpec> classifier{};
};

/// Without a method it is `bayes`; or past the classes that it takes, a quick method, which a
/// warning names.
Candidates candidates_for(const Constraints& fixed, const DataTraits& data, bool has_groups,
                          Notices& warnings);

}  // namespace ordq
