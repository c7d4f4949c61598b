#pragma once

#include "core/status.hpp"
#include "unfold/unfolder.hpp"

namespace ordq {

/// Unfolds toy experiments, whose truth is what `smooth` makes of the observed counts. Each draws
/// the counts and the response's statistical error anew.
Closure closure_test(const Detector& detector, const Procedure& procedure, const Vector& observed,
                     SpectrumUnit unit, int toys, int threads, const Monitor& monitor);

}  // namespace ordq
