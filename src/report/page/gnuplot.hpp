#pragma once

#include <string>

namespace ordq {

/// What the program gnuplot prints for this script. Throws InputError if it is not installed, and
/// std::runtime_error if it fails.
std::string run_gnuplot(const std::string& script);

}  // namespace ordq
