#include "experiment/crew.hpp"

#include <condition_variable>
#include <queue>

namespace ordq {

struct Crew::Shared {
  Shared(std::shared_ptr<const Study> study, std::shared_ptr<const Dataset> data)
      : executor(std::move(study), std::move(data)) {}

  void work() {
    std::unique_lock lock(mutex);
    while (true) {
      task_added.wait(lock, [&] { return dismissed || !tasks.empty(); });
      if (dismissed) return;
      std::function<Outcome()> task = std::move(tasks.front());
      tasks.pop();
      lock.unlock();
      Outcome outcome = std::exchange(task, nullptr)();
      lock.lock();
      outcomes.push(std::move(outcome));
      outcome_added.notify_one();
    }
  }

  Executor executor;
  std::mutex mutex;
  std::condition_variable task_added;
  std::condition_variable outcome_added;
  std::queue<std::function<Outcome()>> tasks;
  std::queue<Outcome> outcomes;
  bool dismissed = false;
};

Crew::Crew(std::shared_ptr<const Study> study, std::shared_ptr<const Dataset> data, int threads)
    : shared_(std::make_shared<Shared>(std::move(study), std::move(data))) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([shared = shared_] { shared->work(); });
}

Crew::~Crew() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->dismissed = true;
  }
  shared_->task_added.notify_all();
  for (std::thread& thread : threads_) unfinished_ > 0 ? thread.detach() : thread.join();
}

void Crew::submit(Task task) {
  std::function<Outcome()> work = shared_->executor.accept(std::move(task));
  ++unfinished_;
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->tasks.push(std::move(work));
  }
  shared_->task_added.notify_one();
}

std::optional<Outcome> Crew::wait(double seconds) {
  std::unique_lock lock(shared_->mutex);
  const auto has_outcome = [&] { return !shared_->outcomes.empty(); };
  if (seconds > 0)
    shared_->outcome_added.wait_for(lock, std::chrono::duration<double>(seconds), has_outcome);
  if (!has_outcome()) return std::nullopt;
  Outcome outcome = std::move(shared_->outcomes.front());
  shared_->outcomes.pop();
  --unfinished_;
  return outcome;
}

}  // namespace ordq
