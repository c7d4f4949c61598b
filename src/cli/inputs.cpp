#include "cli/inputs.hpp"

#include <fmt/format.h>

#include "cli/status_line.hpp"
#include "core/parallel.hpp"
#include "features/encoder.hpp"
#include "workflow/study_checks.hpp"

namespace ordq::cli {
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

}  // namespace

Inputs::Inputs(const JobFile& job, const Cluster& cluster, const Deadline& deadline)
    : job_(job),
      cluster_(cluster),
      deadline_(deadline),
      inputs_(job.jobs.size()),
      files_(job.jobs.size()),
      notices_(job.jobs.size()) {}

void Inputs::read_dataset(int number) {
  const Job& job = job_.jobs[number];
  Notices& notices = notices_[number];
  auto& [study, data, spool] = inputs_[number];
  data = std::make_shared<Dataset>(load_dataset(job.data, job.seed_key(), job.places, notices));
  files_[number] = std::make_unique<SampleFiles>(job, *data, notices);
  study = std::make_shared<Study>(make_study(job, data->info, files_[number]->given()));
  check_sample_supply(*study);
  const Pools& pools = study->repeats.front().pools;
  require_terms(*data, pools.train, job.data.terms, job.places);
  if (const int twins = rows_in_several_pools(*data, {pools.train, pools.validation, pools.test})) {
    notices.emplace_back(
        fmt::format("warning: {}{} have an identical row in another pool, which flatters a "
                    "classifier that memorises; `group` keeps related rows together",
                    counted(twins, "row"), job.one_of_several ? " of " + ticked(job.name) : ""));
  }
  std::ranges::copy(study->notices, std::back_inserter(notices));
}

bool Inputs::stoppable(std::string_view phase,
                       const std::function<bool(const std::function<bool(double)>&)>& work) const {
  const Stopwatch watch;
  StatusLine line;
  const bool ended = work([&, show = line.monitor()](double share) {
    show(Status::extrapolated(phase, share, watch.seconds()));
    return cluster_.signal() == 0 && !deadline_.passed();
  });
  line.clear();
  if (!ended) announce_stop(cluster_.signal());
  return ended;
}

bool Inputs::read_datasets() {
  const int count = count_of(inputs_);
  const bool ended = stoppable("reading data sets", [&](const auto& carry_on) {
    return for_each_number(
        count, cluster_.threads_per_rank().front(),
        [&](int number) { naming_dataset(job_.jobs[number], [&] { read_dataset(number); }); },
        [&](int done) { return done == count || carry_on(1.0 * done / count); });
  });
  if (ended) require_trials(studies());
  return ended;
}

bool Inputs::read_sample_files(const std::string& spool_path) {
  for (std::size_t number = 0; number < inputs_.size(); ++number) {
    SampleFiles& files = *files_[number];
    if (files.count() == 0) continue;
    const Job& job = job_.jobs[number];
    const auto spool = spool_path.empty() ? nullptr : std::make_shared<Spool>(spool_path);
    const auto read = [&](const auto& carry_on) {
      return files.read(
          spool.get(), cluster_.threads_per_rank().front(),
          [&](int done) { return carry_on(1.0 * done / files.count()); }, notices_[number]);
    };
    if (!naming_dataset(job, [&] { return stoppable("reading sample files", read); })) return false;
    StudyInputs& own = inputs_[number];
    own.study = std::make_shared<Study>(make_study(own.study->job, own.data->info, files.given()));
    own.spool = spool;
  }
  return true;
}

Studies Inputs::studies() const {
  return {.name = job_.name,
          .all = column_of<decltype(Studies::all)>(inputs_, &StudyInputs::study)};
}

Notices Inputs::notices() const {
  Notices all;
  for (const Notices& own : notices_) std::ranges::copy(own, std::back_inserter(all));
  return all;
}

}  // namespace ordq::cli
