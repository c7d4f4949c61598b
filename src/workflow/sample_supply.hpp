#pragma once

#include "workflow/study.hpp"

namespace ordq {

/// Unless items may repeat, throws InputError if a sample wants more of a class than its pool has.
/// If they may, it warns where samples repeat a few items many times.
void check_sample_supply(const Study& study, Notices& notices);

}  // namespace ordq
