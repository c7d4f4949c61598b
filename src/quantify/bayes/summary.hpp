#pragma once

#include "numeric/simplex_normal.hpp"
#include "quantify/method.hpp"

namespace ordq::bayes {

Param point_param();

/// The estimate that `point` names, and the shortest interval of each share.
Estimate summarise(const SimplexMoments& posterior, double size, std::string_view point);

}  // namespace ordq::bayes
