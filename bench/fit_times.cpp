// Prints the CPU seconds of encoding a job's training pool, and of each of its fits, on one thread.

#include <fmt/format.h>

#include <cstdio>
#include <ctime>

#include "data/encoder.hpp"
#include "experiment/study.hpp"

namespace ordq {
namespace {

void time_fits(const Job& job) {
  Notices notices;
  const Dataset data = load_dataset(job.data, job.seed_key(), job.places, notices);
  const Study study = make_study(job, data.outline);
  const Repeat& repeat = study.repeats.front();
  std::clock_t start = std::clock();
  const auto report = [&](const std::string& work) {
    const std::clock_t before = std::exchange(start, std::clock());
    fmt::print("{:.4f} {}\n", static_cast<double>(start - before) / CLOCKS_PER_SEC, work);
  };
  const Features training(
      Encoder(data, repeat.pools.train, job.data).encode(data.rows, repeat.pools.train));
  report(fmt::format("encoding {} features", training.width()));
  for (const Fit& fit : repeat.fits) {
    static_cast<void>(run_fit(fit.spec, *repeat.training, training));
    const auto& [kind, params] = fit.spec.classifier;
    report(fmt::format("{} {}", kind->name, identity(kind->params, params)));
  }
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: bench_fit_times JOB [KEY=VALUE]...");
  ordq::time_fits(ordq::read_job(argv[1], ordq::Names(argv + 2, argv + argc)));
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
