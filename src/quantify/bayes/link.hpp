#pragma once

#include "quantify/embedding.hpp"

namespace ordq::bayes {

/// `link` and `rarities`.
ParamTable link_params();

/// Relearns the posteriors on the labelled set, for classes of equal size. An item's row holds
/// them as they are, and as they would be if the class were rare.
///
/// With `link = crossed`, a labelled item gets its out-of-fold link, and a new item the mean of its
/// rows under all links.
Embedding linked_posteriors(const Params& params);

}  // namespace ordq::bayes
