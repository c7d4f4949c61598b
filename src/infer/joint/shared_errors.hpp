#pragma once

#include "core/key.hpp"
#include "infer/joint/local_level.hpp"
#include "infer/sample_estimate.hpp"

namespace ordq {

/// Gives draws x sources: the standard normal numbers that a sample's `loadings` take. It must be
/// called for sample 0, 1 and so on in turn.
using SourceStream = std::function<Matrix(int sample)>;
/// Starts a stream of this many draws. Each start gives the same numbers.
using SharedErrors = std::function<SourceStream(int draws)>;

/// Draws x columns of standard normal numbers.
Matrix normal_draws(Index draws, Index columns, const Key& seed);

/// The labelled set errs in the mean scores of each class. Samples share that error as far as they
/// consist of the same classes.
SharedErrors errors_of_labelled_set(const std::vector<SampleEstimate>& samples,
                                    const Vector& class_sizes);

/// The errors of pooled levels, by axis and sample. Each axis has two sources.
SharedErrors errors_of_levels(std::vector<std::vector<SmoothedLevel>> levels);

}  // namespace ordq
