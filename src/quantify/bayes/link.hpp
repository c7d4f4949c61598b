#pragma once

#include "quantify/embedding.hpp"

namespace ordq::bayes {

/// `link` and `rarities`.
ParamTable link_params();

/// Relearns the posteriors on the labelled set, for classes of equal size. An item's row holds
/// them as they are, and as they would be if the class were rare.
///
/// Of an ensemble it takes the mean of the members' rows. The mean row of a class is then that of
/// the labelled set, which single members scored, and only the noise is less.
Embedding linked_posteriors(const Params& params);

}  // namespace ordq::bayes
