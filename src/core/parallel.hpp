#pragma once

#include "core/status.hpp"

namespace ordq {

/// Calls `work` for 0..count-1 on several threads. The calling one also reports its progress to
/// `carry_on`, if there is one; if that returns false, so does this.
/// Of several failures it throws that of the lowest number, as a single thread would.
bool for_each_number(int count, int threads, const std::function<void(int)>& work,
                     const std::function<bool(int done)>& carry_on = {});

/// The same, while the calling thread only tells the monitor how far this phase has come. If the
/// monitor throws, the calls that have started still end first.
void for_each_monitored(int count, int threads, const std::function<void(int)>& work,
                        std::string_view phase, const Monitor& monitor);

}  // namespace ordq
