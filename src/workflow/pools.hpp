#pragma once

// How a repeat divides a data set. The job has its defaults filled in.

#include "data/dataset.hpp"
#include "workflow/sample_set.hpp"

namespace ordq {

/// Throws InputError if the training pool cannot give the part that the job asks for.
Pools pools_of(const Job& job, const DatasetInfo& info, int repeat);

/// The rows that are in no pool, because a later pool has their twin in another group.
int twins_left_out(const Job& job, const DatasetInfo& info, int repeat);

inline const Items& pool_of(Stage stage, const Pools& pools) {
  return stage == Stage::kTest ? pools.test : pools.validation;
}

/// The rows that the winners are fitted on for the test.
Items final_training_rows(const Job& job, const Pools& pools);

/// Rows of the data as fits see them.
struct TrainingRows {
  Items rows;
  /// The classes that they hold. The pool's labels are positions in this list.
  Labels classes;
  std::shared_ptr<const TrainingPool> pool;
};

/// With any label noise. Their survey weights are in the pool, unless the rows are to be
/// `resampled` by them.
TrainingRows training_rows(const Job& job, const DatasetInfo& info, int repeat, const Items& rows,
                           bool resampled = false);

/// The samples of a stage, which are positions in `pool`. `split` enters their keys.
SampleSet samples_from_pool(const Job& job, const DatasetInfo& info, int repeat, Stage stage,
                            const Items& pool, const GivenSamples& given, const Key& split);

inline Key seed_of_repeat(const Job& job, int repeat) {
  return job.seed_key().with("repeat", repeat);
}

}  // namespace ordq
