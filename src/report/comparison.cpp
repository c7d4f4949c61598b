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

ScoreColumn make_column(const Result& result, int protocol, int measure, const Comparison& table) {
  Contest contest{
      .selection = position_in(result.selection_measures(), table.measure.name).value_or(0),
      .protocol = protocol};
  std::vector<std::optional<Errors>> rows;
  rows.reserve(table.methods.size());  // `best` points into it.
  const Errors* best = nullptr;
  for (const std::string& method : table.methods) {
    contest.method = position_in(result.methods(), method).value_or(-1);
    const std::optional<Errors>& row = rows.emplace_back(
        contest.method < 0 ? std::nullopt : errors_of_method(result, contest, measure));
    if (row && (best == nullptr || row->score.mean < best->score.mean)) best = &*row;
  }
  ScoreColumn column{.dataset = result.name(),
                     .protocol = result.protocols()[protocol],
                     .selected_by = result.selection_measures()[contest.selection],
                     .repeats = result.repeats(),
                     .uniform = score_of_uniform_guess(result, contest, table.measure)};
  for (const std::optional<Errors>& row : rows) {
    std::optional<Score>& score = column.scores.emplace_back();
    if (!row || best == nullptr) continue;
    score = row->score;
    score->p_value = wilcoxon(row->all, best->all).p_value;
    score->bold = score->p_value >= kSignificanceLevel;
  }
  return column;
}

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

}  // namespace

Comparison compare(const std::vector<Result>& results, const std::string& measure) {
  const Measure* known = find_named(all_measures(), fold(measure));
  if (known == nullptr) {
    throw InputError("there is no measure " + ticked(measure), {},
                     suggest(measure, names_of(all_measures()), "the measures are"));
  }
  Comparison table{.measure = *known};
  for (const Result& result : results) {
    for (int method = 0; method < count_of(result.methods()); ++method) {
      if (position_in(table.methods, result.methods()[method])) continue;
      table.methods.push_back(result.methods()[method]);
      table.labels.push_back(result.record().texts("methods/label")[method]);
    }
  }
  for (const Result& result : results) {
    const std::optional<int> position = position_in(result.measures(), known->name);
    if (!position) {
      throw InputError(
          fmt::format("measure `{}` needs ordered classes, and these have no order", known->name),
          {.file = result.path()}, "choose " + listed(result.measures(), "or"));
    }
    for (int protocol = 0; protocol < count_of(result.protocols()); ++protocol) {
      table.columns.push_back(make_column(result, protocol, *position, table));
    }
  }
  return table;
}

std::vector<Comparison> compare_all(const std::vector<Result>& results, const Names& measures) {
  std::vector<Comparison> tables;
  for (const std::string& measure : measures.empty() ? default_measures(results) : measures)
    tables.push_back(compare(results, measure));
  return tables;
}

}  // namespace ordq
