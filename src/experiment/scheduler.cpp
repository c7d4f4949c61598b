#include "experiment/scheduler.hpp"

namespace ordq {

Scheduler::Scheduler(const Study& study, Plan& plan, Ledger& ledger, Runner& runner,
                     const Spool* spool)
    : study_(study),
      plan_(plan),
      ledger_(ledger),
      runner_(runner),
      spool_(spool),
      forecast_(study),
      backlog_(study, forecast_, runner.threads_per_rank()),
      log_(ledger) {
  const std::vector<int> threads = runner.threads_per_rank();
  for (int rank = 0; rank < count_of(threads); ++rank)
    idle_.insert(idle_.end(), threads[rank], rank);
}

void Scheduler::dispatch() {
  backlog_.add(plan_.take_ready());
  for (; !idle_.empty() && !backlog_.empty(); idle_.pop_back()) {
    const int rank = idle_.back();
    auto [task, needs_model] = backlog_.take(rank);
    task.id = next_id_++;
    running_.emplace(task.id, Running{.rank = rank, .task = task});
    const Repeat& repeat = study_.repeats[task.repeat];
    if (needs_model) {
      for (const int fit : repeat.fits_of_model[task.model])
        task.fits.push_back(ledger_.payload(repeat.fits[fit].key));
    }
    if (!task.is_fit() && repeat.samples(task.stage).in_files()) {
      const SampleBlock& block = repeat.samples(task.stage).blocks()[task.units.front().block];
      for (int i = 0; i < block.count; ++i)
        task.samples.push_back(spool_->get(task.stage, block.first + i));
    }
    runner_.start(rank, std::move(task));
  }
}

void Scheduler::collect() {
  std::optional<Outcome> outcome = runner_.wait();
  if (!outcome) return;
  const auto [rank, task] = std::move(running_.extract(outcome->task).mapped());
  outcome->entries.push_back(log_.next(task, rank, outcome->seconds));
  ledger_.append(outcome->entries);  // Saved first: a rerun skips what is stored.
  forecast_.observe(task, *outcome);
  backlog_.finish(rank, task);
  plan_.finish(task);
  busy_seconds_ += outcome->seconds;
  idle_.push_back(rank);
}

}  // namespace ordq
