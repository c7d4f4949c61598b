#pragma once

// One hierarchical model for gold labels and for pooling. A sample's error has a systematic part,
// which all samples inform, and a heavy-tailed part of its own, which only its own reading informs.

#include "infer/grouping.hpp"
#include "infer/joint/gold.hpp"

namespace ordq {

/// Samples with their method's distributions, in the order of their keys.
struct PooledSamples {
  std::span<SampleEstimate> estimates;
  std::span<const SampleKey> keys;
  const Evidence& evidence;
  const ScoreModel& model;
  bool in_time = false;  ///< Whether neighbours in a series are more alike than other samples.
};

/// Corrects all the estimates by the gold labels of any of them. The reading of a sample is the
/// prediction-powered estimate, and the error that of its method.
void correct_by_gold(const PooledSamples& samples);

/// Under prior shift and without gold labels, the samples can still learn how their shares vary.
/// The reading is the least-squares estimate from the scores, and the error that of the mean
/// reading.
void pool_by_scores(const PooledSamples& samples);

}  // namespace ordq
