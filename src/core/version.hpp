#pragma once

#include <string>

namespace ordq {

std::string version();

}  // namespace ordq
