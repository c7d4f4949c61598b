#pragma once

#include "infer/interval.hpp"

namespace ordq {

/// An SVG of each class's share along the samples, with its interval if it has one.
/// `axis` names what tells the samples apart.
std::string trend_svg(const Names& classes, const std::vector<SampleEstimate>& samples,
                      const std::string& axis);

}  // namespace ordq
