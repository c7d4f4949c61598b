#include "cli/summaries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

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

std::string shell_word(const std::string& text) {
  if (std::regex_match(text, std::regex(R"([\w./=:,+-]+)"))) return text;
  return '\'' + std::regex_replace(text, std::regex("'"), R"('\'')") + '\'';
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
  const std::string python = fmt::format("  That includes {} for each thread's Python worker.\n",
                                         megabytes(resources.python_bytes));
  return fmt::format(
      "tasks: about {}\nmemory: about {} for rank 0 and {} for each other rank, with {} each\n{}",
      number(resources.tasks), megabytes(resources.leader_bytes), megabytes(resources.worker_bytes),
      counted(threads, "thread"), resources.python_bytes > 0 ? python : "");
}

std::string pilot_summary(const WorkEstimate& work, const Allocation& allocation,
                          const ResourceEstimate& resources, const Names& arguments) {
  // Both estimates may be too low by half. The script stops a run two minutes before its limit.
  constexpr double kMargin = 2;
  constexpr int kSpareMinutes = 5;
  const auto minutes = std::llround(kMargin * allocation.seconds / 60) + kSpareMinutes;
  const double bytes = std::max(resources.leader_bytes, resources.worker_bytes);
  return fmt::format(
      "CPU time: about {} ({:.2f} CPU hours)\n"
      "workers: {} of {} would take about {}; more would be busy for under {:.0f}% of the run\n"
      "sbatch --ntasks={} --cpus-per-task={} --mem-per-cpu={:.0f}M --time={}:{:02}:00 "
      "slurm/study.sbatch {}\n",
      duration_text(work.seconds), work.seconds / 3600, counted(allocation.ranks, "rank"),
      counted(allocation.threads, "thread"), duration_text(allocation.seconds),
      100 * kLeastEfficiency, allocation.ranks, allocation.threads,
      std::ceil(kMargin * bytes / allocation.threads / (1U << 20U)), minutes / 60, minutes % 60,
      fmt::join(column_of<Names>(arguments, shell_word), " "));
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
