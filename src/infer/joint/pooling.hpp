#pragma once

#include "infer/evidence.hpp"
#include "infer/grouping.hpp"
#include "infer/joint/shared_errors.hpp"
#include "infer/score_model.hpp"

namespace ordq {

/// Revises each estimate by all samples and their gold rows. `samples` are in the order of `keys`.
/// Groups lie around one level; in time, each series has a level that wanders.
SharedErrors pool_samples(std::vector<SampleEstimate>& samples, const std::vector<SampleKey>& keys,
                          const Evidence& evidence, const ScoreModel& model, bool in_time);

}  // namespace ordq
