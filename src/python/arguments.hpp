#pragma once

#include "core/message.hpp"

namespace ordq::api {

/// An option as the package's `Quantifier` has it: `ordered=False`.
std::optional<std::string> as_argument(const OptionRef& option);

}  // namespace ordq::api
