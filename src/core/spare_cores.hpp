#pragma once

#include <atomic>
#include <functional>

namespace ordq {

/// The idle threads of the calling thread's worker pool, less those that `in_blocks` has borrowed.
/// Null outside a pool.
inline std::atomic<int>*& spare_cores() {
  thread_local std::atomic<int>* count = nullptr;
  return count;
}

/// Adds the result of a block to the whole.
using Merge = std::function<void()>;

/// Calls `work` for the blocks 0..count-1, on this thread and on any spare cores, each of which is
/// returned after a block once the pool needs it. The merges run one at a time and in the order of
/// the blocks, so the whole does not depend on the threads.
void in_blocks(int count, const std::function<Merge(int block)>& work);

}  // namespace ordq
