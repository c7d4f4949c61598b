#pragma once

// Trying recipes on the labelled rows themselves: some of them stand for the labelled set, and
// samples come from the others.

#include "workflow/evaluation.hpp"

namespace ordq {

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

/// The tasks that validate trials on one rehearsal.
class RehearsalTasks {
 public:
  /// The rehearsal has samples.
  RehearsalTasks(const Rehearsal& rehearsal, const Strata& strata, bool ordered);

  /// `out_of_fold` gives the `OutOfFold` of the trial's classifier.
  [[nodiscard]] std::vector<TaskPtr> validation(const Trial& trial,
                                                const TaskPtr& out_of_fold) const;
  /// For each sample, the error of the labelled rows' shares.
  [[nodiscard]] Reals errors_of_training_shares(const Measure& measure) const;

 private:
  std::shared_ptr<const Rehearsal> rehearsal_;
  Vector training_shares_;
  bool ordered_;
  Key key_;
  std::shared_ptr<const SampleSet> samples_;
};

}  // namespace ordq
