#pragma once

#include "quantify/representation.hpp"

namespace ordq::bayes {

/// `link` and `rarities`.
ParamTable link_params();

/// Relearns the posteriors on the labelled set, for classes of equal size. An item's row holds
/// them as they are, and as they would be if the class were rare. Where there are only labels, it
/// is the one-hot label.
Representation linked_posteriors(const Params& params);

/// The labelled items' posteriors for classes of equal size, each by a link that has not seen it.
Matrix balanced_posteriors(const Labelled& labelled);

}  // namespace ordq::bayes
