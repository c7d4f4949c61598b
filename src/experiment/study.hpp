#pragma once

#include "data/dataset.hpp"
#include "experiment/grid.hpp"
#include "experiment/sample_set.hpp"

namespace ordq {

struct Fit {
  FitSpec spec;
  Key key;
};

/// One split of the data, with its fits and samples.
struct Repeat {
  Pools pools;  ///< Where the samples are files, all rows train.
  std::unique_ptr<TrainingPool> training;
  SampleSet validation;
  SampleSet test;
  std::vector<Fit> fits{};
  std::vector<Items> fits_of_model{};

  [[nodiscard]] const SampleSet& samples(Stage stage) const {
    return stage == Stage::kValidation ? validation : test;
  }
};

/// All that follows from a job, the labels and what is given of the samples. Each rank derives the
/// same study, so a task needs only positions in it.
struct Study {
  Job job;  ///< With the defaults that depend on the data filled in.
  Outline outline;
  ByStage<GivenSamples> given;
  Grid grid;
  std::vector<Measure> measures;  ///< All that suit the classes; each is recorded.
  std::vector<Repeat> repeats{};

  [[nodiscard]] int classes() const { return count_of(outline.classes); }
  /// Equal on two ranks only if their positions mean the same work.
  [[nodiscard]] Key fingerprint() const;
  /// Each measure for one estimate, into `errors`.
  void measure(Shares truth, Shares estimate, std::span<double> errors) const;
};

/// The pools of a repeat, and its training pool as its fits see it. The job has its defaults filled
/// in.
Pools pools_of(const Job& job, const Outline& outline, int repeat);
std::unique_ptr<TrainingPool> training_pool(const Job& job, const Outline& outline, int repeat,
                                            const Items& rows);

/// Throws InputError if the job does not suit the data.
Study make_study(Job job, Outline outline, ByStage<GivenSamples> given = {});

/// What a study is made from, for another rank or a later run.
Bytes pack_study(const Study& study);
/// `origin` names the bytes in messages.
Study unpack_study(const Bytes& bytes, const std::string& origin);

}  // namespace ordq
