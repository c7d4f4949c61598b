#pragma once

#include <functional>

namespace ordq::cli {

/// Runs the command, and words any advice about a job's keys as advice about its flags.
int with_flags_for_keys(const std::function<int()>& command);

}  // namespace ordq::cli
