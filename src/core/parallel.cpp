#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <thread>
#include <vector>

#include "core/status.hpp"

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

void for_each_monitored(int count, int threads, const std::function<void(int)>& work,
                        std::string_view phase, const Monitor& monitor) {
  if (!monitor) return static_cast<void>(for_each_number(count, threads, work));
  const Stopwatch watch;
  std::atomic<int> done = 0;
  std::promise<void> end;
  const std::jthread leader([&](const std::stop_token& stop) {
    try {
      const auto counted_work = [&](int number) {
        work(number);
        ++done;
      };
      for_each_number(count, threads, counted_work, [&](int) { return !stop.stop_requested(); });
      end.set_value();
    } catch (...) {
      end.set_exception(std::current_exception());
    }
  });
  std::future<void> ended = end.get_future();
  while (ended.wait_for(std::chrono::duration<double>(kSecondsBetweenStatuses)) !=
         std::future_status::ready)
    monitor(Status::extrapolated(phase, 1.0 * done / count, watch.seconds()));
  ended.get();
}

}  // namespace ordq
