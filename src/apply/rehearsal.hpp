#pragma once

// Trying recipes on the labelled rows themselves: some of them stand for the labelled set, and
// samples come from the others.

#include "apply/recipe.hpp"
#include "measure/intervals.hpp"

namespace ordq {

/// The rows of a pool in their order, each scored by the fit that lacks its fold.
struct OutOfFold {
  const Strata* strata = nullptr;
  Scores scores{};  ///< Its features are the probes.
  bool measures_drift = false;

  [[nodiscard]] Scores scores_of(const Items& items) const;
  [[nodiscard]] Labelled labelled(const Items& items) const;
};

struct Rehearsal {
  Items labelled{};  ///< No class is missing from them.
  Items held_out{};
  std::vector<Items> samples{};  ///< Positions in `held_out`.
};

/// The ascending `items` in `count` random parts, which divide no cluster. Each part is held out
/// once, and has no samples yet.
std::vector<Rehearsal> rehearsals_on(const Strata& strata, const Items& items, int count,
                                     const Key& seed);

/// Adds random draws of this size from the held-out rows.
void add_unshifted_samples(Rehearsal& rehearsal, int count, int size, const Key& seed);
/// Adds samples with uniformly drawn shares. A class without held-out rows borrows labelled ones.
void add_shifted_samples(Rehearsal& rehearsal, const Strata& strata, int count, int size,
                         const Key& seed);

/// A smaller group says little about drift.
inline constexpr int kLeastGroupSize = 10;
/// The positions in `items` of each group that is large enough, the largest first.
std::vector<Items> large_groups(const Strata& strata, const Items& items);

struct SampleScore {
  double error = 0;           ///< By the measure.
  double training_error = 0;  ///< That of the labelled rows' shares.
  std::optional<IntervalScore> intervals{};
  double loss = 0;  ///< Of the estimate and the intervals together, if there are any.
};
using SampleScores = std::vector<SampleScore>;

SampleScore mean_of(const SampleScores& scores);

/// For each setting of the method, its score on each sample.
std::vector<SampleScores> rehearse(const Method& method, const std::vector<Params>& settings,
                                   const OutOfFold& rows, const Rehearsal& rehearsal,
                                   const Measure& measure);

}  // namespace ordq
