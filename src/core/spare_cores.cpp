#include "core/spare_cores.hpp"

#include <future>
#include <mutex>
#include <utility>
#include <vector>

#include "core/cancellation.hpp"

namespace ordq {
namespace {

class BlockQueue {
 public:
  BlockQueue(int count, const std::function<Merge(int)>& work)
      : count_(count), work_(work), merges_(count) {}

  [[nodiscard]] int waiting() const { return count_ - started_; }

  /// After a failure, no further block starts.
  void run_next() try {
    throw_if_cancelled();
    const int block = started_++;
    if (block >= count_) return;
    Merge merge = work_(block);
    const std::scoped_lock lock(mutex_);
    merges_[block] = std::move(merge);
    while (merged_ < count_ && merges_[merged_]) std::exchange(merges_[merged_++], nullptr)();
  } catch (...) {
    started_ = count_;
    throw;
  }

 private:
  int count_;
  const std::function<Merge(int)>& work_;
  std::atomic<int> started_ = 0;
  std::mutex mutex_;
  std::vector<Merge> merges_;
  int merged_ = 0;
};

struct ReturnCore {
  void operator()(std::atomic<int>* spare) const { ++*spare; }
};
using BorrowedCore = std::unique_ptr<std::atomic<int>, ReturnCore>;

/// Null if none is spare.
BorrowedCore borrow_core() {
  std::atomic<int>* spare = spare_cores();
  for (int seen = spare != nullptr ? spare->load() : 0; seen > 0;) {
    if (spare->compare_exchange_weak(seen, seen - 1)) return BorrowedCore(spare);
  }
  return nullptr;
}

}  // namespace

void in_blocks(int count, const std::function<Merge(int)>& work) {
  BlockQueue queue(count, work);
  const auto help = [&queue](BorrowedCore core) {
    while (queue.waiting() > 0 && *core >= 0) queue.run_next();
  };
  std::vector<std::future<void>> helpers;
  while (queue.waiting() > 0) {
    for (int wanted = queue.waiting() - 1; wanted > 0; --wanted) {
      BorrowedCore core = borrow_core();
      if (!core) break;
      helpers.push_back(std::async(std::launch::async, help, std::move(core)));
    }
    queue.run_next();
  }
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace ordq
