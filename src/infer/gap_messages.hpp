#pragma once

// What users are told of a sample's missing information.

#include "infer/evidence.hpp"
#include "infer/quantifier.hpp"
#include "infer/sample_estimate.hpp"

namespace ordq {

/// Throws InputError if a sample has no gold label, and no row that the model can use. Blank rows
/// pass if they are as common in the labelled rows that one of this many samples may have no other.
void require_usable_rows(const Quantifier& quantifier, const SampleSums& sums, double left_out,
                         const std::string& name, int samples);

/// Adds a warning if the missing information exceeds the standard error that any share may have.
void warn_of_gaps(const Quantifier& quantifier, const SampleSums& sums, SampleEstimate& estimate);

}  // namespace ordq
