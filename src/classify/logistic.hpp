#pragma once

#include "classify/classifier.hpp"

namespace ordq {

ClassifierKind logistic_regression();

}  // namespace ordq
