#pragma once

#include <functional>

namespace ordq {

/// Calls `work` for 0..count-1 on several threads. The calling one also reports its progress to
/// `carry_on`, if there is one; if that returns false, so does this.
/// Of several failures it throws that of the lowest number, as a single thread would.
bool for_each_number(int count, int threads, const std::function<void(int)>& work,
                     const std::function<bool(int done)>& carry_on = {});

}  // namespace ordq
