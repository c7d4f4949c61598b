#include "report/scores.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "measure/statistics.hpp"

namespace ordq {
namespace {

struct Errors {
  Reals all;  ///< Repeat after repeat, so that those of two methods pair up.
  Score score;
};

/// `error_of` takes a contest and a sample.
template <class ErrorOf>
Errors collect(const Result& result, Contest contest, const ErrorOf& error_of) {
  Errors errors;
  Reals means;
  for (contest.repeat = 0; contest.repeat < result.repeats(); ++contest.repeat) {
    const std::size_t first = errors.all.size();
    for (const int sample : result.samples(contest))
      errors.all.push_back(error_of(contest, sample));
    means.push_back(summarise(std::span(errors.all).subspan(first)).mean);
  }
  const Summary summary = summarise(errors.all);
  errors.score = {
      .mean = summary.mean, .deviation = summary.deviation, .spread = summarise(means).deviation};
  return errors;
}

std::optional<IntervalScore> intervals_of_method(const Result& result, Contest contest) {
  IntervalScore mean;
  for (contest.repeat = 0; contest.repeat < result.repeats(); ++contest.repeat) {
    const Items samples = result.samples(contest);
    for (const int sample : samples) {
      const auto ends = result.intervals(contest, sample);
      if (!ends) return std::nullopt;
      mean.add(score_intervals(result.truth(contest.repeat, sample), ends->first, ends->second),
               1.0 / count_of(samples) / result.repeats());
    }
  }
  return mean;
}

std::optional<Errors> errors_of_method(const Result& result, Contest contest, int measure) {
  if (!result.always_has_winner(contest)) return std::nullopt;
  Names settings;
  for (contest.repeat = 0; contest.repeat < result.repeats(); ++contest.repeat)
    settings.push_back(result.setting(result.winner(contest)));
  Errors errors = collect(result, contest, [&](const Contest& own, int sample) {
    return result.errors(own, sample)[measure];
  });
  errors.score.chosen = fmt::format("{}", fmt::join(settings, "; "));
  errors.score.intervals = intervals_of_method(result, contest);
  return errors;
}

Score score_of_uniform_guess(const Result& result, const Contest& contest, const Measure& measure) {
  const Reals uniform(result.classes().size(), 1.0 / count_of(result.classes()));
  const double epsilon = result.record().reals("study/epsilon").front();
  return collect(result, contest,
                 [&](const Contest& own, int sample) {
                   return measure.error(result.truth(own.repeat, sample), uniform, epsilon);
                 })
      .score;
}

}  // namespace

ScoreColumn test_scores(const ColumnSource& source, const Names& methods) {
  const Result& result = *source.result;
  if (!result.has_test_errors()) {
    throw InputError("the study has no test errors, as it was given no test prevalences",
                     {.file = result.path()},
                     "`--trials` shows the validation errors, and `ordq export` the estimates");
  }
  Contest contest = source.contest;
  std::vector<std::optional<Errors>> rows;
  rows.reserve(methods.size());  // `best` points into it.
  const Errors* best = nullptr;
  for (const std::string& method : methods) {
    contest.method = position_in(result.methods(), method).value_or(-1);
    const std::optional<Errors>& row = rows.emplace_back(
        contest.method < 0 ? std::nullopt : errors_of_method(result, contest, source.measure));
    if (row && (best == nullptr || row->score.mean < best->score.mean)) best = &*row;
  }
  ScoreColumn column = source.column;
  column.methods = methods;
  column.uniform = score_of_uniform_guess(result, contest, column.measure);
  for (const std::optional<Errors>& row : rows) {
    std::optional<Score>& score = column.scores.emplace_back();
    if (!row || best == nullptr) continue;
    score = row->score;
    score->p_value = wilcoxon(row->all, best->all).p_value;
    score->bold = score->p_value >= kSignificanceLevel;
  }
  return column;
}

}  // namespace ordq
