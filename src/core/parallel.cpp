#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace ordq {

bool for_each_number(int count, int threads, const std::function<void(int)>& work,
                     const std::function<bool(int)>& carry_on) {
  std::atomic<int> next = 0;
  std::atomic<bool> stopped = false;
  std::vector<std::exception_ptr> failures(count);
  const auto serve = [&](bool leads) {
    while (!stopped) {
      const int number = next++;
      if (number >= count) return;
      try {
        work(number);
        if (leads && carry_on && !carry_on(number + 1)) stopped = true;
      } catch (...) {
        failures[number] = std::current_exception();
        stopped = true;
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (int i = 1; i < std::min(threads, count); ++i) others.emplace_back(serve, false);
    serve(true);
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return !stopped;
}

}  // namespace ordq
