#pragma once

#include "classify/classifier.hpp"

namespace ordq {

/// The mean of the members' posteriors.
ClassifierPtr average(std::vector<ClassifierPtr> members, bool keeps_members = false);

}  // namespace ordq
