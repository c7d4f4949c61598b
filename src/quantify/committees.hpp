#pragma once

// Methods that run another one on each fit of a committee: one-vs-all, and ensembles.

#include "quantify/method.hpp"

namespace ordq {

/// `one_vs_all`, `members`, `policy` and `keep`.
ParamTable committee_params();

/// `base` with those keys. Its rows must be stored, and as wide for any classifier; its solver is
/// given M without the labelled rows.
Method with_committees(Method base);

/// The same for a method of two classes, which is always one-vs-all on more.
Method binary_with_committees(Method base);

}  // namespace ordq
