#include "store/saved_run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "store/result_builder.hpp"

namespace ordq {
namespace {

std::vector<StudyInputs> inputs_for(const std::vector<std::shared_ptr<const Study>>& studies) {
  return column_of<std::vector<StudyInputs>>(
      studies, [](const auto& study) { return StudyInputs{.study = study}; });
}

/// Without the rows and repeats that are not finished. Imported estimates are not in a journal.
Study finished_part(const Plan& plan) {
  Study part = plan.study();
  Items rows = all_items(count_of(part.grid.rows));
  std::erase_if(rows, [&](int row) {
    return part.grid.rows[row].method == &imported_method() || !has_finished(plan, 0, row);
  });
  int repeats = 1;
  while (repeats < part.job.repeats &&
         std::ranges::all_of(rows, [&](int row) { return has_finished(plan, repeats, row); }))
    ++repeats;
  part.grid.rows = pick(part.grid.rows, rows);
  part.job.repeats = repeats;
  part.repeats.erase(part.repeats.begin() + repeats, part.repeats.end());
  for (Measure& measure : part.measures) {  // Reading a run must not run its code.
    if (!std::exchange(measure.plugin, {}).empty())
      measure.error = [](Shares, Shares, double) -> double { return NAN; };
  }
  return part;
}

/// "2 of 5 rows and 3 of 10 repeats", with a range where data sets differ.
std::string extent_of(const Studies& whole,
                      const std::vector<std::shared_ptr<const Study>>& parts) {
  const auto share = [&](const auto& count, const char* noun) {
    const auto [least, most] = std::ranges::minmax(column_of<Items>(parts, count));
    return fmt::format("{}{} of {}", least, most > least ? fmt::format(" to {}", most) : "",
                       counted(std::ranges::max(column_of<Items>(whole.all, count)), noun));
  };
  std::string text = share([](const auto& study) { return count_of(study->grid.rows); }, "row") +
                     " and " +
                     share([](const auto& study) { return study->job.repeats; }, "repeat");
  if (!whole.has_several()) return text;
  return fmt::format("{} of {}, with {}", parts.size(), counted(count_of(whole.all), "data set"),
                     text);
}

}  // namespace

std::unique_ptr<SavedRun> SavedRun::at(const OutputPaths& paths) {
  if (std::error_code ignored; !std::filesystem::exists(paths.journal, ignored)) return nullptr;
  auto journal = std::make_unique<Journal>(paths.journal, Journal::Mode::kRead);
  std::optional<Studies> studies = studies_in(*journal);
  return studies ? std::make_unique<SavedRun>(paths, std::move(journal), std::move(*studies))
                 : nullptr;
}

SavedRun::SavedRun(OutputPaths paths, std::unique_ptr<Journal> journal, Studies studies)
    : paths_(std::move(paths)),
      journal_(std::move(journal)),
      studies_(std::move(studies)),
      graph_(*journal_, TaskGraph::OldFailures::kKeep),
      plans_(plan_studies(inputs_for(studies_.all), graph_)) {}

bool SavedRun::is_finished() const {
  const auto is_of = [](const Result& result, const auto& study) {
    return result.record().text("study/job") == to_toml(study->job) &&
           result.record().text("study/data_hash") == study->info.hash.hex();
  };
  try {
    return graph_.done() &&
           std::ranges::equal(read_result_file(paths_.result).results, studies_.all, is_of);
  } catch (const InputError&) {
    return false;
  }
}

ResultFile SavedRun::partial_results() const {
  std::vector<std::shared_ptr<const Study>> parts;
  for (const Plan& plan : plans_) {
    Study part = finished_part(plan);
    if (std::ranges::any_of(part.grid.rows, [](const Row& row) { return !row.trials.empty(); }))
      parts.push_back(std::make_shared<Study>(std::move(part)));
  }
  if (parts.empty())
    throw InputError("the run has not finished any row yet, so there is no partial table",
                     {.file = paths_.result}, "`ordq status` tells how far it is");
  TaskGraph graph(*journal_, TaskGraph::OldFailures::kKeep);
  ResultFile file{.name = name(), .results = {}, .warnings = {}};
  const std::string extent = extent_of(studies_, parts);
  for (Record& record : build_results(plan_studies(inputs_for(parts), graph), {})) {
    record.set(kPartialExtent, extent);
    file.results.emplace_back(paths_.result, std::move(record), studies_.has_several());
  }
  file.warnings.push_back(warning(fmt::format(
      "the run of {} is unfinished, so this is a partial result: {}", paths_.result, extent)));
  return file;
}

ResultFile read_results_so_far(const std::string& path) {
  const OutputPaths paths(path);
  std::error_code no_result;
  std::error_code no_journal;
  const auto written = std::filesystem::last_write_time(paths.result, no_result);
  const auto worked = std::filesystem::last_write_time(paths.journal, no_journal);
  if (!no_journal && (no_result || worked > written) && !conclusion_at(paths)) {
    if (const auto run = SavedRun::at(paths); run && !run->is_finished())
      return run->partial_results();
  }
  return read_result_file(path);
}

}  // namespace ordq
