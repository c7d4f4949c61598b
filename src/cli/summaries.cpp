#include "cli/summaries.hpp"

#include <fmt/format.h>

#include "report/columns.hpp"

namespace ordq::cli {
namespace {

std::string number(std::int64_t value) { return fmt::format("{}", fmt::group_digits(value)); }

Names count_row(std::string name, const Count& count) {
  return {std::move(name), number(count.total), number(count.done),
          number(count.total - count.done)};
}

std::string megabytes(double bytes) {
  return number(std::max(1LL, std::llround(bytes / 1e7)) * 10) + " MB";
}

}  // namespace

std::string study_summary(const Study& study) {
  const Repeat& first = study.repeats.front();
  const Outline& outline = study.outline;
  std::string features = counted(outline.width, "feature");
  const std::string sparse = study.job.data.text.empty() ? "sparse features" : "text";
  if (outline.sparse_entries > 0)
    features = outline.width > 0 ? sparse + " and " + features : sparse;
  const std::string samples =
      study.job.samples.in_files()
          ? fmt::format("{} validation and {} test files of {}", number(first.validation.count()),
                        number(first.test.count()), counted(study.job.samples.size, "item"))
          : fmt::format("pools of {}, {} and {}", number(count_of(first.pools.train)),
                        number(count_of(first.pools.validation)),
                        number(count_of(first.pools.test)));
  return fmt::format(
      "{}: {}, {}, {}; {}; {}{}\n", study.job.name, counted(count_of(outline.labels), "row"),
      features, counted(study.classes(), outline.ordered ? "ordered class" : "unordered class"),
      samples, counted(count_of(study.grid.trials), "trial"),
      study.job.repeats > 1 ? fmt::format(", {} times", study.job.repeats) : "");
}

std::string progress_summary(const Study& study, const Tally& tally) {
  const std::vector<Names> totals{{"", "all", "done", "left"},
                                  count_row("fits", tally.fits),
                                  count_row("trials", tally.validated),
                                  count_row("winners", tally.tested)};
  std::vector<Names> rows{{"method", "trials", "done", "left", "failed", "winners tested"}};
  for (std::size_t i = 0; i < tally.rows.size(); ++i) {
    const Tally::RowTally& row = tally.rows[i];
    Names& cells = rows.emplace_back(count_row(study.grid.rows[i].name, row.validated));
    cells.push_back(number(row.failed));
    cells.push_back(fmt::format("{} of {}", row.tested.done, row.tested.total));
  }
  return align_columns(totals) + '\n' + align_columns(rows);
}

std::string demand_summary(const Demand& demand, int threads) {
  const std::string disk = fmt::format("disk: about {} beside the output, during the run\n",
                                       megabytes(demand.spool_bytes));
  return fmt::format(
      "tasks: about {}\nmemory: about {} for rank 0 and {} for each other rank, with {} each\n{}",
      number(demand.tasks), megabytes(demand.leader_bytes), megabytes(demand.worker_bytes),
      counted(threads, "thread"), demand.spool_bytes > 0 ? disk : "");
}

std::string failure_list(const Names& failures, int most) {
  if (failures.empty()) return "";
  std::string text = fmt::format("\n{} failed and cannot win; a new run tries again:\n",
                                 counted(count_of(failures), "trial"));
  for (int i = 0; i < std::min(most, count_of(failures)); ++i)
    text += fmt::format("  {}\n", failures[i]);
  return count_of(failures) > most ? text + "  `ordq status` lists the rest\n" : text;
}

}  // namespace ordq::cli
