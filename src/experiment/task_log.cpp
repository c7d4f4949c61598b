#include "experiment/task_log.hpp"

#include <fmt/format.h>

#include <sstream>

namespace ordq {
namespace {

Key key_of_report(std::size_t number) { return Key().with("task report", number); }

const char* kind_of(const Task& task) {
  if (task.is_fit()) return "fit";
  return task.stage == Stage::kValidation ? "validation" : "test";
}

}  // namespace

std::vector<TaskReport> read_task_log(const Ledger& ledger) {
  std::vector<TaskReport> reports;
  while (ledger.state(key_of_report(reports.size())) == Ledger::State::kDone) {
    std::istringstream line(ledger.payload(key_of_report(reports.size())));
    TaskReport& report = reports.emplace_back();
    line >> report.run >> report.kind >> report.repeat >> report.rank >> report.pieces >>
        report.seconds;
  }
  return reports;
}

TaskLog::TaskLog(const Ledger& ledger) {
  const std::vector<TaskReport> earlier = read_task_log(ledger);
  count_ = count_of(earlier);
  run_ = earlier.empty() ? 0 : earlier.back().run + 1;
}

Entry TaskLog::next(const Task& task, int rank, double seconds) {
  return {.key = key_of_report(count_++),
          .payload = fmt::format("{} {} {} {} {} {}", run_, kind_of(task), task.repeat, rank,
                                 std::max(1, count_of(task.units)), seconds)};
}

}  // namespace ordq
