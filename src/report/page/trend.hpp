#pragma once

#include "figure/figure.hpp"
#include "infer/interval.hpp"

namespace ordq {

/// Each class's share along the samples, with its interval if it has one.
/// `axis` names what tells the samples apart.
figure::Figure trend_figure(const Names& classes, const std::vector<SampleEstimate>& samples,
                            const std::string& axis);

}  // namespace ordq
