#include "report/scores.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "measure/statistics.hpp"

namespace ordq {
namespace {

struct Errors {
  TestErrors errors;
  Score score;
};

/// `errors_in` takes the contest of one repeat.
template <class ErrorsIn>
TestErrors collect(const Result& result, Contest contest, const ErrorsIn& errors_in) {
  TestErrors errors;
  for (contest.repeat = 0; contest.repeat < result.repeats(); ++contest.repeat) {
    const Reals own = errors_in(contest);
    errors.all.insert(errors.all.end(), own.begin(), own.end());
    errors.repeat_means.push_back(summarise(own).mean);
  }
  return errors;
}

Errors summarised(TestErrors errors) {
  const auto [mean, deviation] = summarise(errors.all);
  const double spread = summarise(errors.repeat_means).deviation;
  return {.errors = std::move(errors),
          .score = {.mean = mean, .deviation = deviation, .spread = spread}};
}

/// `guesses` has a row for each repeat.
Errors errors_of_guess(const Result& result, const Contest& contest, const Measure& measure,
                       const Matrix& guesses) {
  return summarised(collect(result, contest, [&](const Contest& own) {
    const auto guess = guesses.row(own.repeat);
    return result.errors(own, measure, span_of(guess));
  }));
}

std::optional<double> seconds_of_method(const Record& record, const std::string& method) {
  if (!record.has("tasks/method") || !record.has("preparation/method")) return std::nullopt;
  double sum = 0;
  for (const std::string log : {"tasks", "preparation"}) {
    const Reals& seconds = record.reals(log + "/seconds");
    for (int task = 0; const std::string& served : record.texts(log + "/method"))
      sum += seconds[task++] * (served == method ? 1 : 0);
  }
  return sum > 0 ? std::optional(sum) : std::nullopt;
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

std::optional<Errors> errors_of_method(const ColumnSource& source, const std::string& method) {
  const Result& result = *source.result;
  const Measure& measure = source.column.measure;
  Contest contest = source.contest;
  contest.method = position_in(result.methods(), method).value_or(-1);
  if (contest.method < 0 && method == kTrainingShares && measure.error != nullptr &&
      result.record().has("training/shares"))
    return errors_of_guess(result, source.contest, measure,
                           result.record().matrix("training/shares"));
  if (contest.method < 0 || !result.always_has_winner(contest)) return std::nullopt;
  const std::optional<IntervalScore> intervals = intervals_of_method(result, contest);
  if (measure.of_intervals != nullptr && !intervals) return std::nullopt;
  Names settings;
  for (contest.repeat = 0; contest.repeat < result.repeats(); ++contest.repeat)
    settings.push_back(result.setting(result.winner(contest)));
  Errors errors = summarised(test_errors(result, contest, measure));
  errors.score.chosen = fmt::format("{}", fmt::join(settings, "; "));
  if (measure.of_intervals == nullptr) errors.score.intervals = intervals;
  errors.score.seconds = seconds_of_method(result.record(), method);
  return errors;
}

}  // namespace

TestErrors test_errors(const Result& result, const Contest& contest, const Measure& measure) {
  return collect(result, contest, [&](const Contest& own) { return result.errors(own, measure); });
}

ScoreColumn test_scores(const ColumnSource& source, const Names& methods) {
  const Result& result = *source.result;
  if (!result.has_test_errors()) {
    throw InputError("the study has no test errors, as it was given no test prevalences",
                     {.file = result.path()},
                     "`--trials` shows the validation errors, and `ordq export` the estimates");
  }
  const Measure& measure = source.column.measure;
  std::vector<std::optional<Errors>> rows;
  rows.reserve(methods.size());  // `best` points into it.
  const Errors* best = nullptr;
  for (const std::string& method : methods) {
    const std::optional<Errors>& row = rows.emplace_back(errors_of_method(source, method));
    if (row && (best == nullptr || measure.loss(row->score.mean) < measure.loss(best->score.mean)))
      best = &*row;
  }

  ScoreColumn column = source.column;
  column.methods = methods;
  const int classes = count_of(result.classes());
  if (measure.error != nullptr)
    column.uniform = errors_of_guess(result, source.contest, measure,
                                     Matrix::Constant(result.repeats(), classes, 1.0 / classes))
                         .score;
  for (const std::optional<Errors>& row : rows) {
    std::optional<Score>& score = column.scores.emplace_back();
    if (!row || best == nullptr) continue;
    score = row->score;
    score->p_value = wilcoxon(row->errors.units(), best->errors.units()).p_value;
    score->bold = score->p_value >= kSignificanceLevel;
  }
  return column;
}

}  // namespace ordq
