#include "cli/summaries.hpp"

#include <fmt/format.h>

#include "table/output.hpp"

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

std::string summary_of(const Study& study) {
  const Repeat& first = study.repeats.front();
  const DatasetInfo& info = study.info;
  std::string features = counted(info.width, "feature");
  const std::string sparse = study.job.data.text.empty() ? "sparse features" : "text";
  if (info.sparse_entries > 0) features = info.width > 0 ? sparse + " and " + features : sparse;
  const std::string samples =
      study.job.samples.in_files()
          ? fmt::format(
                "{} validation and {} test files of {}", number(first.validation.count()),
                number(first.test.count()),
                (study.job.samples.size > 0 ? "" : "up to ") + counted(study.sample_size(), "item"))
          : fmt::format("pools of {}, {} and {}", number(count_of(first.pools.train)),
                        number(count_of(first.pools.validation)),
                        number(count_of(first.pools.test)));
  return fmt::format("{}: {}, {}, {}; {}; {}{}\n", study.job.name,
                     counted(count_of(info.labels), "row"), features,
                     counted(study.classes(), info.ordered ? "ordered class" : "unordered class"),
                     samples, counted(count_of(study.grid.trials), "trial"),
                     study.job.repeats > 1 ? fmt::format(", {} times", study.job.repeats) : "");
}

}  // namespace

std::string study_summary(const Studies& studies) {
  if (!studies.has_several()) return summary_of(*studies.all.front());
  std::string text =
      fmt::format("{}: {}\n", studies.name, counted(count_of(studies.all), "data set"));
  for (const auto& study : studies.all) text += "  " + summary_of(*study);
  return text;
}

std::string progress_summary(const Progress& progress) {
  const std::vector<Names> totals{{"", "all", "done", "left"},
                                  count_row("fits", progress.fits),
                                  count_row("trials", progress.validated),
                                  count_row("winners", progress.tested)};
  std::vector<Names> rows{{"method", "trials", "done", "left", "failed", "winners tested"}};
  for (const Progress::RowProgress& row : progress.rows) {
    Names& cells = rows.emplace_back(count_row(row.name, row.validated));
    cells.push_back(number(row.failed));
    cells.push_back(fmt::format("{} of {}", row.tested.done, row.tested.total));
  }
  return align_columns(totals) + '\n' + align_columns(rows);
}

std::string resource_summary(const ResourceEstimate& resources, int threads) {
  const std::string disk = fmt::format("disk: about {} beside the output, during the run\n",
                                       megabytes(resources.spool_bytes));
  return fmt::format(
      "tasks: about {}\nmemory: about {} for rank 0 and {} for each other rank, with {} each\n{}",
      number(resources.tasks), megabytes(resources.leader_bytes), megabytes(resources.worker_bytes),
      counted(threads, "thread"), resources.spool_bytes > 0 ? disk : "");
}

std::string failure_list(const Names& failures, int most) {
  if (failures.empty()) return "";
  std::string text = fmt::format("\n{} failed and cannot win; a new run tries again:\n",
                                 counted(count_of(failures), "trial"));
  for (int i = 0; i < std::min(most, count_of(failures)); ++i) {
    std::string_view rest = failures[i];  // A plug-in's traceback has several lines.
    for (const char* indent = "  "; !rest.empty(); indent = "    ")
      text += fmt::format("{}{}\n", indent, pop_line(rest));
  }
  return count_of(failures) > most ? text + "  `ordq status` lists the rest\n" : text;
}

}  // namespace ordq::cli
