#pragma once

// What can go wrong between a job and its data, found before any long work. Each throws InputError.

#include "workflow/study.hpp"

namespace ordq {

/// Needs no repeats yet.
void check_job_against_data(const Study& study);

/// Some study of a job must have a trial.
void require_trials(const Studies& studies);

/// Every class must be in every pool.
void check_pools(const Study& study, const Pools& pools);

/// Unless items may repeat, no sample may want more of a class than its pool has.
void check_sample_supply(const Study& study);

}  // namespace ordq
