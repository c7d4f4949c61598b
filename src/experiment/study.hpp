#pragma once

#include "data/dataset.hpp"
#include "experiment/grid.hpp"

namespace ordq {

/// The pool that samples come from.
enum class Stage : std::uint8_t { kValidation, kTest };

/// Samples are evaluated, and their outcomes saved, in fixed blocks of this many.
inline constexpr int kBlockSamples = 50;

/// The samples of one stage of one repeat.
struct SampleSet {
  Items rows;                  ///< The pool, as rows of the data set.
  std::vector<Items> members;  ///< Positions in the pool, by class.
  SampleSeries series;
  int count;
  Key key;

  [[nodiscard]] int blocks() const { return (count + kBlockSamples - 1) / kBlockSamples; }
  [[nodiscard]] int block_size(int block) const {
    return std::min(kBlockSamples, count - block * kBlockSamples);
  }
  /// Names the outcome of a trial on a block.
  [[nodiscard]] Key outcome_key(const Trial& trial, int block) const {
    return key.with(trial.key, block, block_size(block));
  }
};

struct Fit {
  FitSpec spec;
  Key key;
};

/// One split of the data, with its fits and samples.
struct Repeat {
  Items training_rows;
  std::unique_ptr<TrainingPool> training;
  SampleSet validation;
  SampleSet test;
  std::vector<Fit> fits{};
  std::vector<Items> fits_of_model{};

  [[nodiscard]] const SampleSet& samples(Stage stage) const {
    return stage == Stage::kValidation ? validation : test;
  }
};

/// All that follows from a job and the labels. Each rank derives the same study, so a task needs
/// only positions in it.
struct Study {
  Job job;  ///< With the defaults that depend on the data filled in.
  Outline outline;
  Grid grid;
  std::vector<Measure> measures;  ///< All that suit the classes; each is recorded.
  std::vector<Repeat> repeats{};

  [[nodiscard]] int classes() const { return count_of(outline.classes); }
  /// Equal on two ranks only if their positions mean the same work.
  [[nodiscard]] Key fingerprint() const;
  /// Each measure for one estimate, into `errors`.
  void measure(Shares truth, Shares estimate, std::span<double> errors) const;
};

/// Throws InputError if the job does not suit the data.
Study make_study(Job job, Outline outline);

}  // namespace ordq
