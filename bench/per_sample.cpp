// Times the methods of a job on their classifier's posteriors, and writes those posteriors, the
// samples and the estimates to HDF5, so that a peer can do the same work.

#include <cstdio>
#include <ctime>

#include "core/file.hpp"
#include "data/encoder.hpp"
#include "experiment/loaded_model.hpp"
#include "experiment/study.hpp"
#include "hdf5/hdf5.hpp"

namespace ordq {
namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Each sample is embedded by itself, as if no other shared its items.
Record time_trial(const Trial& trial, const Labelled& labelled, const Matrix& posteriors,
                  const std::vector<Items>& samples) {
  Record record;
  const double start = cpu_seconds();
  const Embed embed = trial.method->embedding(trial.params).learn(labelled);
  const Solver solver = trial.method->solver(trial.params, response_of(embed, labelled));
  record.set("fit_seconds", cpu_seconds() - start);

  Matrix estimates(count_of(samples), labelled.classes());
  Sample sample;
  double seconds = 0;
  for (Index i = 0; const Items& items : samples) {
    const Scores scores = scores_from(posteriors(items, Eigen::all));
    const Items all = all_items(count_of(items));
    const double before = cpu_seconds();
    const ItemRows rows = embed(scores);
    sample.assign(rows, all);
    estimates.row(i++) = solver(sample).shares;
    seconds += cpu_seconds() - before;
  }
  record.set("sample_seconds", seconds);
  record.set("estimates", estimates);
  return record;
}

Record time_methods(const Job& job) {
  Notices notices;
  const Dataset data = load_dataset(job.data, job.seed_key(), job.places, notices);
  const Study study = make_study(job, data.outline);
  if (study.grid.models.size() != 1) throw std::invalid_argument("the job must have one model");
  const Repeat& repeat = study.repeats.front();
  const Encoder encoder(data, repeat.pools.train, job.data);
  const Features training(encoder.encode(data.rows, repeat.pools.train));
  const Features pool(encoder.encode(data.rows, repeat.pools.validation));
  std::vector<Record> states;
  for (const int fit : repeat.fits_of_model.front())
    states.push_back(run_fit(repeat.fits[fit].spec, *repeat.training, training));
  const Model model = assemble(study.grid.models.front(), states, *repeat.training, training);
  const Matrix posteriors = model.classifier->score(pool, all_items(pool.items())).posteriors;
  const SampleSeries& series = repeat.validation.series().front();
  const std::vector<Items> samples = series.draw(0, series.count, repeat.validation.members());

  Record record;
  record.set("labelled/posteriors", model.labelled.scores.posteriors);
  record.set("labelled/labels", model.labelled.labels);
  record.set("posteriors", posteriors);
  Integers items;
  for (const Items& sample : samples) items.insert(items.end(), sample.begin(), sample.end());
  record.set("samples", Array{.shape = {series.count, series.size}, .values = std::move(items)});
  for (const Row& row : study.grid.rows) {
    record.set(row.method->name, time_trial(study.grid.trials[row.trials.front()], model.labelled,
                                            posteriors, samples));
  }
  return record;
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: bench_per_sample JOB OUT.h5 [KEY=VALUE]...");
  const ordq::Job job = ordq::read_job(argv[1], ordq::Names(argv + 3, argv + argc));
  ordq::replace_file(argv[2], ordq::hdf5::file_image(ordq::time_methods(job)));
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
