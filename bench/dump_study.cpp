// Writes a job's encoded pools, hold-out and samples to HDF5, so that a peer can do the same work.

#include <cstdio>

#include "core/file.hpp"
#include "features/encoder.hpp"
#include "hdf5/hdf5.hpp"
#include "workflow/study.hpp"

namespace ordq {
namespace {

Array sample_items(const SampleSet& set) {
  Integers all;
  const SampleSeries& series = set.series().front();
  for (const Items& sample : series.draw(0, series.count, set.members())) {
    all.insert(all.end(), sample.begin(), sample.end());
  }
  return {.shape = {series.count, series.size}, .values = std::move(all)};
}

Record dump(const Job& job) {
  Notices notices;
  const Dataset data = load_dataset(job.data, job.seed_key(), job.places, notices);
  const Study study = make_study(job, data.info);
  const Repeat& repeat = study.repeats.front();
  const Encoder encoder(data, repeat.pools.train, job.data);
  Record record;
  const auto add_pool = [&](const std::string& name, const Items& rows) {
    record.set(name + "/features", encoder.encode(data.rows, rows).dense);
    record.set(name + "/labels", pick(data.info.labels, rows));
  };
  add_pool("train", repeat.pools.train);
  add_pool("validation", repeat.pools.validation);
  add_pool("test", repeat.pools.test);
  record.set("train/held_out",
             repeat.fittings.test->pool->parts({.holdout = kDefaultHoldout}).front().scored);
  record.set("validation/samples", sample_items(repeat.validation));
  record.set("test/samples", sample_items(repeat.test));
  return record;
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: bench_dump_study JOB OUT.h5 [KEY=VALUE]...");
  ordq::replace_file(
      argv[2], ordq::hdf5::file_image(ordq::dump(
                   ordq::read_job_file(argv[1], ordq::Names(argv + 3, argv + argc)).jobs.front())));
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
