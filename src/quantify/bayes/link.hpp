#pragma once

#include "quantify/representation.hpp"

namespace ordq::bayes {

/// `link` and `rarities`.
ParamTable link_params();

/// Recalibrates the posteriors on the labelled set, for equal prevalences. An item's row holds
/// them as they are, and as they would be if the class were rare. Where there are only labels, it
/// is the one-hot label.
Representation linked_posteriors(const Params& params);

/// The labelled items' posteriors for classes of equal size, each out of fold.
Matrix balanced_posteriors(const Labelled& labelled);

}  // namespace ordq::bayes
