#include "workflow/job_inputs.hpp"

#include <fmt/format.h>

#include <set>

#include "core/parallel.hpp"
#include "core/status.hpp"
#include "data/duplicates.hpp"
#include "features/encoder.hpp"
#include "workflow/listed_samples.hpp"
#include "workflow/sample_supply.hpp"
#include "workflow/study_checks.hpp"

namespace ordq {
namespace {

/// Among several data sets, an error says which one it is about.
template <class Work>
auto naming_dataset(const Job& job, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (!job.one_of_several) throw;
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems)
      problem.cause = "in the data set " + ticked(job.name) + ", " + problem.cause;
    throw InputError(problems);
  }
}

void tell_of_duplicates(const Job& job, const Dataset& data, const Pools& pools, Notices& notices) {
  const auto rows = [&](int count) {
    return counted(count, "row") + (job.one_of_several ? " of " + ticked(job.sweep.dataset) : "");
  };
  if (const int twins = rows_in_several_pools(data, {pools.train, pools.validation, pools.test})) {
    notices.push_back(warning(
        fmt::format("{} have an identical row in another pool, which flatters a classifier that "
                    "memorises; `duplicates = \"group\"` keeps them together",
                    rows(twins))));
  }
  if (const int unused = twins_left_out(job, data.info, 0)) {
    notices.push_back(note(fmt::format(
        "{} left out of the first split, for an identical row in a later pool", rows(unused))));
  }
}

}  // namespace

JobInputs::JobInputs(JobFile job, int threads, CarryOn carry_on)
    : job_(std::move(job)),
      threads_(threads),
      carry_on_(std::move(carry_on)),
      inputs_(job_.jobs.size()),
      notices_(job_.jobs.size()) {}

void JobInputs::read_dataset(int number) {
  Job& job = job_.jobs[number];
  Notices& notices = notices_[number];
  auto& [study, data, files, imports, texts] = inputs_[number];
  Dataset loaded = load_dataset(job.data, job.seed_key(), job.places, notices);
  pin_encoder(job.data, loaded.info, job.places);
  data = std::make_shared<Dataset>(std::move(loaded));
  if (!job.data.encoder.empty()) texts = std::make_shared<TextBlocks>(data->rows.texts);
  files = std::make_shared<SampleFiles>(job, *data, notices);
  study = std::make_shared<Study>(make_study(job, data->info, files->given(), [&](Study& own) {
    list_samples(own, *inputs_[number].data);
  }));
  check_sample_supply(*study, notices);
  const Pools& pools = study->repeats.front().pools;
  require_terms(*data, pools.train, job.data.terms, job.places);
  tell_of_duplicates(job, *data, pools, notices);
  std::ranges::copy(study->notices, std::back_inserter(notices));
}

bool JobInputs::read_datasets() {
  const int count = count_of(inputs_);
  const Stopwatch watch;
  const bool ended = for_each_number(
      count, threads_,
      [&](int number) { naming_dataset(job_.jobs[number], [&] { read_dataset(number); }); },
      [&](int done) {
        return done == count || carry_on_(Status::extrapolated(
                                    "reading data sets", 1.0 * done / count, watch.seconds()));
      });
  if (ended) require_trials(studies());
  return ended;
}

bool JobInputs::read_sample_files(const ResultStore& saved, Runner* ranks) {
  for (std::size_t number = 0; number < inputs_.size(); ++number) {
    const Job& job = job_.jobs[number];
    StudyInputs& own = inputs_[number];
    if (SampleFiles& files = *own.files; files.count() > 0) {
      const Stopwatch watch;
      const auto carry_on = [&](int done) {
        return carry_on_(Status::extrapolated("reading sample files", 1.0 * done / files.count(),
                                              watch.seconds()));
      };
      if (!naming_dataset(
              job, [&] { return files.check(saved, ranks, threads_, carry_on, notices_[number]); }))
        return false;
      own.study = std::make_shared<Study>(make_study(job, own.data->info, files.given()));
    }
    own.imports =
        std::make_shared<Imports>(naming_dataset(job, [&] { return read_imports(*own.study); }));
  }
  return true;
}

bool JobInputs::has_sample_files() const {
  return std::ranges::any_of(job_.jobs, [](const Job& job) { return job.samples.in_files(); });
}

std::vector<Entry> JobInputs::new_summaries(const ResultStore& saved) const {
  std::vector<Entry> entries;
  for (const StudyInputs& own : inputs_) {
    std::ranges::copy_if(
        own.files->summaries(), std::back_inserter(entries),
        [&](const Entry& entry) { return saved.state(entry.key) != ResultStore::State::kDone; });
  }
  return entries;
}

Studies JobInputs::studies() const {
  return {.name = job_.name,
          .all = column_of<decltype(Studies::all)>(inputs_, &StudyInputs::study)};
}

Notices JobInputs::notices() const {
  Notices all;
  std::set<std::pair<std::string, std::string>> told;  // The studies of a curve share their data.
  for (int number = 0; const Job& job : job_.jobs) {
    std::ranges::copy_if(notices_[number++], std::back_inserter(all), [&](const Notice& notice) {
      return told.emplace(job.sweep.dataset, notice.line()).second;
    });
  }
  return all;
}

}  // namespace ordq
