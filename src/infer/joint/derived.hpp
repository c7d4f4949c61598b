#pragma once

// Means, combined classes and differences, from joint draws of all samples' shares.

#include "infer/findings.hpp"

namespace ordq {

/// The sample that each is compared with, or -1. `against` is a sample's name, or `previous` for
/// the one before in its series. Throws InputError if that leaves nothing to compare.
Items references_in(const SampleOrder& order, const std::string& against);

/// Sets the values of the findings' quantities, and a difference for each sample with a reference.
/// `references` may be empty.
void derive(Findings& findings, const Items& references);

/// Calls `take` for each sample with draws x quantities; or if the findings have differences, for
/// each of those. Draws with the same number belong together.
void for_each_draw(const Findings& findings, int count,
                   const std::function<void(int sample, const Matrix& draws)>& take);

}  // namespace ordq
