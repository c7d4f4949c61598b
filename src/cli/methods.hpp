#pragma once

#include "quantify/method.hpp"

namespace ordq::cli {

/// One line on what it is, its other names and the classes that it needs.
std::string summary_of(const Method& method);
std::string summary_of(const ClassifierKind& kind);

}  // namespace ordq::cli
