#pragma once

// What can go wrong between a job and its data, found before any long work. Each throws InputError.

#include "workflow/study.hpp"

namespace ordq {

/// Needs no repeats yet.
void check_job_against_data(const Study& study);

/// Some study of a job must have a trial.
void require_trials(const Studies& studies);

/// Every row must name its group, and the groups must suit the job's repeats.
void check_groups_to_leave_out(const Job& job, const DatasetInfo& info);

/// Every class must be in the training pool, and in each pool that samples are drawn from.
void check_pools(const Study& study, const Pools& pools);

}  // namespace ordq
