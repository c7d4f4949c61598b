#pragma once

#include "core/error.hpp"
#include "quantify/method.hpp"

namespace ordq {

/// A warning if the method solves q = Mp, and two mixes p give the same q within the sampling noise
/// of M. `rows` are the represented labelled items. A method's own intervals show this, so such a
/// method gets no warning.
Notices warn_of_rank_deficiency(const Method& method, const Labelled& labelled,
                                std::shared_ptr<const ItemRows> rows, const Names& classes);

}  // namespace ordq
