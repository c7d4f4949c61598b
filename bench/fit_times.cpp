// Prints the CPU seconds of encoding a job's training pool, and of each of its fits, on one thread.
// With `-o`, it also writes each fit's state and its posteriors of the validation pool to HDF5,
// and prints the time of that scoring last.

#include <fmt/format.h>

#include <cstdio>
#include <ctime>

#include "core/file.hpp"
#include "features/encoder.hpp"
#include "hdf5/hdf5.hpp"
#include "workflow/study.hpp"

namespace ordq {
namespace {

void time_fits(const Job& job, const std::string& output) {
  Notices notices;
  const Dataset data = load_dataset(job.data, job.seed_key(), job.places, notices);
  const Study study = make_study(job, data.info);
  const Repeat& repeat = study.repeats.front();
  std::clock_t start = std::clock();
  const auto report = [&](const std::string& work) {
    const std::clock_t before = std::exchange(start, std::clock());
    fmt::print("{:.4f} {}\n", static_cast<double>(start - before) / CLOCKS_PER_SEC, work);
  };
  const Encoder encoder(data, repeat.pools.train, job.data);
  const Features training(encoder.encode(data.rows, repeat.pools.train));
  report(fmt::format("encoding {} features", training.width()));
  std::vector<Record> states;
  for (const FitSpec& fit : repeat.fittings.test->fits) {
    Record state;
    for (int single = 0; single < fit.singles(study.classes()); ++single)
      state.merge(run_single_fit(fit, single, *repeat.fittings.test->pool, training));
    if (!output.empty()) states.push_back(std::move(state));
    const auto& [kind, params] = fit.classifier;
    report(fmt::format("{} {}", kind->name, identity(kind->params, params)));
  }
  if (output.empty()) return;
  const Features validation(encoder.encode(data.rows, repeat.pools.validation));
  Record record;
  start = std::clock();
  for (int i = 0; const FitSpec& fit : repeat.fittings.test->fits) {
    const ClassifierPtr classifier = restore_committee(fit.classifier, states[i]);
    record.set(fmt::format("{}/state", i), states[i]);
    record.set(fmt::format("{}/posteriors", i++),
               classifier->score(validation, all_items(validation.items())).posteriors);
  }
  report("scoring");
  replace_file(output, hdf5::file_image(record));
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc < 2)
    throw std::invalid_argument("usage: bench_fit_times JOB [-o OUT.h5] [KEY=VALUE]...");
  const bool writes = argc > 3 && std::string_view(argv[2]) == "-o";
  ordq::time_fits(
      ordq::read_job_file(argv[1], ordq::Names(argv + (writes ? 4 : 2), argv + argc)).jobs.front(),
      writes ? argv[3] : "");
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
