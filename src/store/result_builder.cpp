#include "store/result_builder.hpp"

#include <fmt/format.h>

#include <boost/version.hpp>
#include <limits>

#include "core/version.hpp"
#include "engine/task_log.hpp"
#include "hdf5/hdf5.hpp"
#include "numeric/kernels.hpp"
#include "plugin/python_measure.hpp"
#include "store/result_samples.hpp"

namespace ordq {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

void add_study(const Study& study, Record& result) {
  const Job& job = study.job;
  result.set("study/name", job.name);
  result.set("study/job", to_toml(job));
  result.set("study/seed", job.seed);
  result.set("study/data_hash", study.info.hash.hex());
  result.set("study/sample_size", study.sample_size());
  result.set("study/epsilon", smoothing_epsilon(study.sample_size()));
  result.set("study/ordered", study.info.ordered);
  result.set("classes", study.info.classes);
  result.set("measures", names_of(study.measures));
  result.set("selection_measures", names_of(job.selection));
  result.set("protocols", names_of(job.samples.protocols));
  result.set("methods/name", names_of(study.grid.rows));
  result.set("methods/label", column_of<Names>(study.grid.rows, &Row::label));
  result.set("methods/algorithm",
             column_of<Names>(study.grid.rows, [](const Row& row) { return row.method->name; }));
  if (job.sweep.keys.empty()) return;
  result.set("sweep/dataset", job.sweep.dataset);
  result.set("sweep/key", job.sweep.keys);
  result.set("sweep/value", job.sweep.values);
  result.set("sweep/word", job.sweep.words);
}

void add_training(const Study& study, Record& result) {
  Matrix shares = Matrix::Zero(study.job.repeats, study.classes());
  for (Index i = 0; const Repeat& repeat : study.repeats) {
    const Fitting& fitting = *repeat.fittings.test;
    shares(i++, fitting.classes) = fitting.pool->strata().shares().transpose();
  }
  result.set("training/shares", shares);
}

/// Only a study that format version 2 cannot describe gets this group.
void add_design(const Study& study, Record& result) {
  const Job& job = study.job;
  const Repeat& first = study.repeats.front();
  const bool has_plain_measures =
      !job.level && !job.requires_coverage && std::ranges::all_of(study.measures, &Measure::error);
  const bool is_plain = has_plain_measures && job.time.empty() && job.data.weight.empty() &&
                        job.data.strata.empty() && job.data.cluster.empty() &&
                        job.samples.gold == 0 && !job.data.groups_duplicates &&
                        first.validation.count() > 0 &&
                        count_of(first.fittings.validation->classes) == study.classes() &&
                        std::ranges::none_of(job.methods, [](const MethodGrid& row) {
                          return row.method == &fit_method() || !row.questions.pooling.empty() ||
                                 !row.questions.target.empty() || row.picks();
                        });
  const bool has_later_protocols =
      !job.data.domain.empty() ||
      std::ranges::any_of(job.samples.protocols,
                          [](const Protocol& own) { return own.origin > Origin::kGroups; });
  if (is_plain && !has_later_protocols) return;
  result.set("design/gold", job.samples.gold);
  result.set("design/level", job.chosen_level());
  result.set("design/weighted", !study.info.weights.empty());
  result.set("design/pooling", column_of<Names>(study.grid.rows, [](const Row& row) {
               return row.questions.pools() ? row.questions.pooling : "none";
             }));
}

void add_software(std::map<std::string, std::string> software, Record& result) {
  software.insert({{"ordq", version()},
                   {"compiler", __VERSION__},
                   {"Boost", BOOST_LIB_VERSION},
                   {"Eigen", fmt::format("{}.{}.{}", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                                         EIGEN_MINOR_VERSION)},
                   {"HDF5", hdf5::library_version()},
                   {"instruction set", kernels::instruction_set()}});
  result.set("software/name",
             column_of<Names>(software, [](const auto& entry) { return entry.first; }));
  result.set("software/version",
             column_of<Names>(software, [](const auto& entry) { return entry.second; }));
}

/// The file lists a trial once for each row that it competes in.
struct Listing {
  const Row* row;
  int trial;
};

std::vector<Listing> list_trials(const Grid& grid) {
  std::vector<Listing> listings;
  for (const Row& row : grid.rows) {
    for (const int trial : row.trials) listings.push_back({.row = &row, .trial = trial});
  }
  return listings;
}

void add_trials(const Grid& grid, const std::vector<Listing>& listings, Record& result) {
  const auto add = [&](const char* path, auto field) {
    result.set(path, column_of<Names>(listings, field));
  };
  const auto classifier = [&](const Listing& listing) -> const ClassifierSpec& {
    return grid.trials[listing.trial].recipe.classifier;
  };
  add("trials/method", [](const Listing& listing) { return listing.row->name; });
  add("trials/parameters",
      [&](const Listing& listing) { return grid.trials[listing.trial].params().text(); });
  add("trials/classifier", [&](const Listing& listing) { return classifier(listing).kind->name; });
  add("trials/classifier_parameters",
      [&](const Listing& listing) { return classifier(listing).params.text(); });
}

/// With the intervals' coverage and width, if `add_test` has added any intervals.
void add_validation(const Study& study, const Plan& plan, const std::vector<Listing>& listings,
                    Record& result) {
  const std::vector<Protocol>& protocols = study.job.samples.protocols;
  Names statuses;
  Names failures;
  Integers unconverged;
  Reals means;
  Reals deviations;
  Reals coverages;
  Reals widths;
  for (int repeat = 0; repeat < study.job.repeats; ++repeat) {
    for (const Listing& listing : listings) {
      const TrialState& state = plan.trial(repeat, listing.trial);
      statuses.emplace_back(state.failure ? "failed" : "ok");
      failures.push_back(state.failure.value_or(""));
      unconverged.push_back(state.unconverged);
      for (const ValidationSummary& summary : state.validation) {
        coverages.push_back(summary.intervals ? summary.intervals->coverage : kNan);
        widths.push_back(summary.intervals ? summary.intervals->width : kNan);
        for (const auto& [mean, deviation] : summary.errors) {
          means.push_back(mean);
          deviations.push_back(deviation);
        }
      }
      coverages.resize(statuses.size() * protocols.size(), kNan);
      widths.resize(coverages.size(), kNan);
      means.resize(coverages.size() * study.measures.size(), kNan);
      deviations.resize(means.size(), kNan);
    }
  }
  const Shape by_trial{study.job.repeats, count_of(listings)};
  const Shape by_measure{study.job.repeats, count_of(listings), count_of(protocols),
                         count_of(study.measures)};
  result.set("validation/status", Array{.shape = by_trial, .values = std::move(statuses)});
  result.set("validation/failure", Array{.shape = by_trial, .values = std::move(failures)});
  result.set("validation/unconverged", Array{.shape = by_trial, .values = std::move(unconverged)});
  result.set("validation/mean", Array{.shape = by_measure, .values = std::move(means)});
  result.set("validation/std", Array{.shape = by_measure, .values = std::move(deviations)});
  const SampleSet& samples = study.repeats.front().validation;
  result.set("validation/samples", column_of<Items>(protocols, [&](const Protocol& protocol) {
               return count_of(samples.chosen_by(protocol));
             }));
  if (!result.has("intervals/winner")) return;
  const Shape by_protocol{study.job.repeats, count_of(listings), count_of(protocols)};
  result.set("intervals/validation_coverage",
             Array{.shape = by_protocol, .values = std::move(coverages)});
  result.set("intervals/validation_width",
             Array{.shape = by_protocol, .values = std::move(widths)});
}

struct Winner {
  int repeat;
  int protocol;
  std::string_view selected_by;
  const Row* row;
  int trial;    ///< In the grid.
  int listing;  ///< In the file.
};

std::vector<Winner> list_winners(const Study& study, const Plan& plan) {
  const Job& job = study.job;
  std::vector<Winner> winners;
  for (int repeat = 0; repeat < job.repeats; ++repeat) {
    for (int selection = 0; selection < count_of(job.selection); ++selection) {
      for (int protocol = 0; protocol < count_of(job.samples.protocols); ++protocol) {
        for (int number = 0, listed = 0; const Row& row : study.grid.rows) {
          const int trial = plan.winner(repeat, number++, protocol, selection);
          const auto position =
              static_cast<int>(std::ranges::find(row.trials, trial) - row.trials.begin());
          winners.push_back({.repeat = repeat,
                             .protocol = protocol,
                             .selected_by = job.selection[selection].name,
                             .row = &row,
                             .trial = trial,
                             .listing = trial < 0 ? -1 : listed + position});
          listed += count_of(row.trials);
        }
      }
    }
  }
  return winners;
}

void add_winners(const Study& study, const std::vector<Winner>& winners, Record& result) {
  result.set("winners/repeat", column_of<Items>(winners, &Winner::repeat));
  result.set("winners/selected_by", column_of<Names>(winners, &Winner::selected_by));
  result.set("winners/protocol", column_of<Names>(winners, [&](const Winner& winner) {
               return study.job.samples.protocols[winner.protocol].name;
             }));
  result.set("winners/method",
             column_of<Names>(winners, [](const Winner& winner) { return winner.row->name; }));
  result.set("winners/trial", column_of<Items>(winners, &Winner::listing));
}

/// Samples x measures. `answers` has each sample's estimate, and the ends of any intervals.
Matrix errors_of(const Study& study, const Matrix& truths, const Matrix& answers,
                 const Integers& sizes) {
  const Index classes = study.classes();
  Matrix errors(truths.rows(), count_of(study.measures));
  for (Index sample = 0; sample < truths.rows(); ++sample) {
    const Shares truth(&truths(sample, 0), classes);
    const auto part = [&](Index number) {
      return Shares(&answers(sample, number * classes), classes);
    };
    std::optional<IntervalScore> score;
    if (answers.cols() > classes)
      score = score_intervals(truth, part(1), part(2), study.job.chosen_level());
    for (Index column = 0; const Measure& measure : study.measures)
      errors(sample, column++) = measure.of(truth, part(0), static_cast<int>(sizes[sample]), score);
  }
  add_python_measures(study.measures, truths, answers, errors);
  return errors;
}

/// A dataset of winners x samples x values, which is NaN outside each winner's samples.
struct BySample {
  Index samples;
  Index width;
  Index winners = 0;
  Reals values{};

  /// `rows` are those of the `chosen` samples; there are none for a winner without values.
  void add(const Items& chosen = {}, const Matrix& rows = {}) {
    values.resize(++winners * samples * width, kNan);
    Eigen::Map<Matrix> own(values.data() + (winners - 1) * samples * width, samples, width);
    if (rows.size() > 0) own(chosen, Eigen::all) = rows;
  }
  Array take() { return {.shape = {winners, samples, width}, .values = std::move(values)}; }
};

/// Adds the estimates, their errors and their intervals. The samples are there already.
void add_test(const Study& study, const Plan& plan, const std::vector<Winner>& winners,
              Record& result) {
  constexpr Index kLevels = kCalibrationLevels.size();
  const Index samples = result.array("test/size").shape[1];
  const Index classes = study.classes();
  const Eigen::Map<const Matrix> truths(result.reals("test/true").data(),
                                        study.job.repeats * samples, classes);
  BySample estimates{.samples = samples, .width = classes};
  BySample errors{.samples = samples, .width = count_of(study.measures)};
  BySample lows = estimates;
  BySample highs = estimates;
  for (BySample* all : {&estimates, &errors})
    all->values.reserve(winners.size() * samples * all->width);
  Items bounded;
  Reals calibration;
  const Memo<std::pair<int, int>, Items> samples_of;
  for (const Winner& winner : winners) {
    if (winner.trial < 0) {
      estimates.add();
      errors.add();
      continue;
    }
    const SampleSet& set = study.repeats[winner.repeat].test;
    const Items chosen = *samples_of.get({winner.repeat, winner.protocol}, [&] {
      return set.chosen_by(study.job.samples.protocols[winner.protocol]);
    });
    const Matrix values =
        chosen.empty()
            ? Matrix(0, classes)
            : plan.values(winner.repeat, winner.trial, Stage::kTest).values(chosen, Eigen::all);
    const bool has_intervals = values.cols() > classes;
    if (has_intervals) {
      bounded.push_back(static_cast<int>(estimates.winners));
      lows.add(chosen, values.middleCols(classes, classes));
      highs.add(chosen, values.middleCols(2 * classes, classes));
      const bool is_calibrated = set.knows_shares() && values.cols() > 3 * classes;  // Or imported.
      for (Index level = 0; level < kLevels; ++level)
        calibration.push_back(is_calibrated ? values.col(3 * classes + level).mean() : kNan);
    }
    estimates.add(chosen, values.leftCols(classes));
    const auto rows =
        column_of<Items>(chosen, [&](int sample) { return winner.repeat * samples + sample; });
    errors.add(chosen, set.knows_shares()
                           ? errors_of(study, truths(rows, Eigen::all),
                                       values.leftCols(has_intervals ? 3 * classes : classes),
                                       pick(result.integers("test/size"), rows))
                           : Matrix());
  }
  result.set("test/estimate", estimates.take());
  result.set("test/error", errors.take());
  if (bounded.empty()) return;
  result.set("intervals/winner", bounded);
  result.set("intervals/low", lows.take());
  result.set("intervals/high", highs.take());
  result.set("intervals/calibration_level",
             Reals(kCalibrationLevels.begin(), kCalibrationLevels.end()));
  result.set("intervals/calibration",
             Array{.shape = {count_of(bounded), kLevels}, .values = std::move(calibration)});
}

/// A row of the task log.
struct LoggedWork : TaskReport, Attribution {};

/// For each plan. Work goes by its data set's name, or if that has been renamed, by its hash.
std::vector<std::vector<LoggedWork>> logs_of(const Plans& plans) {
  const auto names = column_of<Names>(plans, [](const Plan& own) { return own.study().job.name; });
  const auto hashes =
      column_of<Names>(plans, [](const Plan& own) { return own.study().info.hash.hex(); });
  std::vector<std::vector<LoggedWork>> logs(plans.size());
  const TaskGraph& graph = plans.front().graph();
  for (const TaskReport& report : log_of_needed(read_task_log(graph.store()), graph.needed())) {
    LoggedWork work{report, Attribution::of(report.tags)};
    std::optional<int> plan = position_in(names, work.dataset);
    if (!plan || hashes[*plan] != work.data_hash) plan = position_in(hashes, work.data_hash);
    if (!plan) continue;
    if (work.kind != "fit") {
      logs[*plan].push_back(work);
      continue;
    }
    for (const LoggedTask& fit : report.tasks) {  // Each has a row, even within a bundle.
      work.tasks = {fit};
      logs[*plan].push_back(work);
    }
  }
  return logs;
}

void add_log(const std::string& group, std::span<const LoggedWork> log, Record& result) {
  result.set(group + "/run", column_of<Items>(log, &LoggedWork::run));
  result.set(group + "/kind", column_of<Names>(log, &LoggedWork::kind));
  result.set(group + "/repeat", column_of<Items>(log, &LoggedWork::repeat));
  result.set(group + "/method", column_of<Names>(log, &LoggedWork::method));
  result.set(group + "/classifier", column_of<Names>(log, &LoggedWork::classifier));
  result.set(group + "/rank", column_of<Items>(log, &LoggedWork::rank));
  result.set(group + "/pieces", column_of<Items>(log, &LoggedWork::pieces));
  result.set(group + "/seconds", column_of<Reals>(log, &LoggedWork::seconds));
}

void add_logs(std::vector<LoggedWork> log, Record& result) {
  const auto preparation = std::ranges::stable_partition(
      log, [](const LoggedWork& work) { return work.kind != "encode" && work.kind != "score"; });
  add_log("tasks", {log.begin(), preparation.begin()}, result);
  add_log("preparation", preparation, result);
}

Record build_result(const Plan& plan, const std::map<std::string, std::string>& software) {
  const Study& study = plan.study();
  const std::vector<Listing> listings = list_trials(study.grid);
  const std::vector<Winner> winners = list_winners(study, plan);
  Record result;
  add_study(study, result);
  add_training(study, result);
  add_design(study, result);
  add_software(software, result);
  add_trials(study.grid, listings, result);
  add_winners(study, winners, result);
  add_samples(study, result);
  add_test(study, plan, winners, result);
  add_validation(study, plan, listings, result);
  return result;
}

}  // namespace

std::vector<Record> build_results(const Plans& plans,
                                  const std::map<std::string, std::string>& software) {
  std::vector<Record> results;
  for (std::vector<LoggedWork>& log : logs_of(plans)) {
    results.push_back(build_result(plans[results.size()], software));
    add_logs(std::move(log), results.back());
  }
  return results;
}

}  // namespace ordq
