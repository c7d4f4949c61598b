#include "engine/worker_pool.hpp"

#include <condition_variable>
#include <queue>

#include "core/cancellation.hpp"
#include "core/spare_cores.hpp"
#include "core/status.hpp"

namespace ordq {

std::function<BundleReport()> Executor::accept(Bundle bundle) {
  const std::scoped_lock lock(mutex_);
  for (const Key& key : bundle.forgotten) held_.erase(key);
  std::vector<Artifact> inputs;
  for (const auto& [key, data, keeps] : std::exchange(bundle.inputs, {})) {
    inputs.push_back(data.empty() ? held_.at(key) : data);
    if (keeps) held_[key] = inputs.back();
  }
  return [this, bundle = std::move(bundle), inputs = std::move(inputs)] {
    return run(bundle, inputs);
  };
}

BundleReport Executor::run(const Bundle& bundle, Inputs inputs) {
  const Stopwatch watch;
  std::vector<Outcome> outcomes(bundle.calls.size());
  Outcome whole;
  whole.attempt([&] { bundle.operation->run(inputs, bundle.calls, outcomes); });
  // What the operation has not timed itself is shared equally.
  double untimed = watch.seconds();
  for (const Outcome& outcome : outcomes) untimed -= outcome.seconds;

  const std::scoped_lock lock(mutex_);
  for (int i = 0; Outcome & outcome : outcomes) {
    outcome.seconds += std::max(untimed, 0.0) / count_of(outcomes);
    if (whole.failure) outcome.failure = whole.failure;
    outcome.lacks_source = outcome.lacks_source || whole.lacks_source;
    if (const Call& call = bundle.calls[i++]; call.keeps && !outcome.failure)
      held_[call.key] = outcome.result;
  }
  return {.bundle = bundle.id, .outcomes = std::move(outcomes)};
}

struct WorkerPool::Shared {
  void work() {
    cancellation_token() = stop.get_token();
    spare_cores() = &spare;
    std::unique_lock lock(mutex);
    while (true) {
      ++spare;
      bundle_added.wait(lock, [&] { return stop.stop_requested() || !bundles.empty(); });
      --spare;
      if (stop.stop_requested()) return;
      std::function<BundleReport()> bundle = std::move(bundles.front());
      bundles.pop();
      lock.unlock();
      BundleReport report = std::exchange(bundle, nullptr)();
      lock.lock();
      reports.push(std::move(report));
      report_added.notify_one();
    }
  }

  Executor executor;
  std::mutex mutex;
  std::condition_variable bundle_added;
  std::condition_variable report_added;
  std::queue<std::function<BundleReport()>> bundles;
  std::queue<BundleReport> reports;
  std::stop_source stop;
  std::atomic<int> spare = 0;
};

WorkerPool::WorkerPool(int threads) : shared_(std::make_shared<Shared>()) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([shared = shared_] { shared->work(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->stop.request_stop();
  }
  shared_->bundle_added.notify_all();
  for (std::thread& thread : threads_) unfinished_ > 0 ? thread.detach() : thread.join();
}

void WorkerPool::start(int /*rank*/, Bundle bundle) {
  std::function<BundleReport()> work = shared_->executor.accept(std::move(bundle));
  ++unfinished_;
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->bundles.push(std::move(work));
  }
  shared_->bundle_added.notify_one();
}

std::optional<BundleReport> WorkerPool::wait(double seconds) {
  std::unique_lock lock(shared_->mutex);
  const auto has_report = [&] { return !shared_->reports.empty(); };
  if (seconds > 0)
    shared_->report_added.wait_for(lock, std::chrono::duration<double>(seconds), has_report);
  if (!has_report()) return std::nullopt;
  BundleReport report = std::move(shared_->reports.front());
  shared_->reports.pop();
  --unfinished_;
  return report;
}

}  // namespace ordq
