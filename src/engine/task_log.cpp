#include "engine/task_log.hpp"

#include <algorithm>

#include "core/version.hpp"

namespace ordq {
namespace {

struct LoggedBundle {
  std::vector<TaskReport> reports;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & reports;
  }
};

Key key_of_bundle(int number) { return Key().with("bundle", version(), number); }

int logged_bundles(const ResultStore& store) {
  int count = 0;
  while (store.state(key_of_bundle(count)) == ResultStore::State::kDone) ++count;
  return count;
}

std::vector<TaskReport> reports_of(const ResultStore& store, int bundle) {
  return store.payload(key_of_bundle(bundle)).as<LoggedBundle>().reports;
}

}  // namespace

std::vector<TaskReport> read_task_log(const ResultStore& store) {
  std::vector<TaskReport> reports;
  for (const int bundle : all_items(logged_bundles(store)))
    std::ranges::move(reports_of(store, bundle), std::back_inserter(reports));
  return reports;
}

TaskLog::TaskLog(const ResultStore& store)
    : bundles_(logged_bundles(store)),
      run_(bundles_ == 0 ? 0 : reports_of(store, bundles_ - 1).front().run + 1) {}

Entry TaskLog::next(int rank, std::span<const TaskPtr> tasks, std::span<const Outcome> outcomes) {
  std::vector<TaskReport> reports;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const Names& tags = tasks[i]->array->tags;
    auto report = std::ranges::find(reports, tags, &TaskReport::tags);
    if (report == reports.end())
      report = reports.insert(report, {.run = run_, .rank = rank, .tags = tags});
    ++report->tasks;
    report->seconds += outcomes[i].seconds;
  }
  return {.key = key_of_bundle(bundles_++),
          .payload = Artifact::of(LoggedBundle{.reports = std::move(reports)})};
}

}  // namespace ordq
