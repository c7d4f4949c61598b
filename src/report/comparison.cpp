#include "report/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "measure/statistics.hpp"

namespace ordq {
namespace {

std::optional<int> position_in(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<int>(found - names.begin()));
}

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

std::optional<Errors> errors_of_method(const Result& result, Contest contest, int measure) {
  Names settings;
  for (contest.repeat = 0; contest.repeat < result.repeats(); ++contest.repeat) {
    if (result.winner(contest) < 0) return std::nullopt;
    settings.push_back(result.setting(result.winner(contest)));
  }
  Errors errors = collect(result, contest, [&](const Contest& own, int sample) {
    return result.errors(own, sample)[measure];
  });
  errors.score.chosen = fmt::format("{}", fmt::join(settings, "; "));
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

ScoreColumn make_column(const ColumnSource& source, const Comparison& table) {
  const Result& result = *source.result;
  Contest contest = source.contest;
  std::vector<std::optional<Errors>> rows;
  rows.reserve(table.methods.size());  // `best` points into it.
  const Errors* best = nullptr;
  for (const std::string& method : table.methods) {
    contest.method = position_in(result.methods(), method).value_or(-1);
    const std::optional<Errors>& row = rows.emplace_back(
        contest.method < 0 ? std::nullopt : errors_of_method(result, contest, source.measure));
    if (row && (best == nullptr || row->score.mean < best->score.mean)) best = &*row;
  }
  ScoreColumn column = source.column;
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

}  // namespace

Names default_measures(const std::vector<Result>& results) {
  Names measures;
  for (const Result& result : results) {
    for (const std::string& measure : result.selection_measures()) {
      const auto has_it = [&](const Result& other) {
        return position_in(other.measures(), measure).has_value();
      };
      if (!position_in(measures, measure) && std::ranges::all_of(results, has_it))
        measures.push_back(measure);
    }
  }
  return measures;
}

Names Comparison::measures() const {
  Names found;
  for (const ScoreColumn& column : columns) {
    if (!position_in(found, column.measure.label)) found.emplace_back(column.measure.label);
  }
  return found;
}

std::vector<ColumnSource> list_columns(const std::vector<Result>& results, const Names& measures) {
  std::vector<ColumnSource> sources;
  for (const Result& result : results) {
    for (int protocol = 0; protocol < count_of(result.protocols()); ++protocol) {
      Names shown;
      for (const std::string& name : measures) {
        const Measure& measure = measure_named(name);
        if (position_in(shown, measure.name)) continue;
        shown.emplace_back(measure.name);
        const std::optional<int> position = position_in(result.measures(), measure.name);
        if (!position) {
          throw InputError(
              fmt::format("measure `{}` needs ordered classes, and these have no order",
                          measure.name),
              {.file = result.path()}, "choose " + listed(result.measures(), "or"));
        }
        const int selection = position_in(result.selection_measures(), measure.name).value_or(0);
        sources.push_back({.column = {.dataset = result.name(),
                                      .protocol = result.protocols()[protocol],
                                      .measure = measure,
                                      .selected_by = result.selection_measures()[selection],
                                      .repeats = result.repeats(),
                                      .epsilon = result.record().reals("study/epsilon").front()},
                           .result = &result,
                           .contest = {.selection = selection, .protocol = protocol},
                           .measure = *position});
      }
    }
  }
  return sources;
}

Comparison compare_winners(const std::vector<Result>& results, const Names& measures) {
  Comparison table;
  for (const Result& result : results) {
    if (!result.has_test_errors()) {
      throw InputError("the study has no test errors, as it was given no test prevalences",
                       {.file = result.path()},
                       "`--trials` shows the validation errors, and `ordq export` the estimates");
    }
    for (int method = 0; method < count_of(result.methods()); ++method) {
      if (position_in(table.methods, result.methods()[method])) continue;
      table.methods.push_back(result.methods()[method]);
      table.labels.push_back(result.record().texts("methods/label")[method]);
    }
  }
  for (const ColumnSource& source : list_columns(results, measures))
    table.columns.push_back(make_column(source, table));
  return table;
}

std::vector<Comparison> compare_all(const std::vector<Result>& results, const Names& measures,
                                    bool of_trials) {
  const auto compare = of_trials ? compare_trials : compare_winners;
  if (!measures.empty()) return {compare(results, measures)};
  std::vector<Comparison> tables;
  for (const std::string& measure : default_measures(results))
    tables.push_back(compare(results, {measure}));
  return tables;
}

}  // namespace ordq
