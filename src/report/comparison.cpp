#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "report/scores.hpp"

namespace ordq {
namespace {

Names default_measures(const std::vector<Result>& results) {
  Names measures;
  for (const Result& result : results) {
    for (const std::string& measure : result.selection_measures()) {
      const auto has_it = [&](const Result& other) {
        return other.one_of_several() || other.suits(measure_named(measure));
      };
      if (!position_in(measures, measure) && std::ranges::all_of(results, has_it))
        measures.push_back(measure);
    }
  }
  return measures;
}

/// Each file must have one of the protocols, and each protocol be in one of the files.
void require_protocols(const std::vector<Result>& results, const Names& wanted) {
  Names known;
  for (const Result& result : results) {
    std::ranges::copy_if(result.protocols(), std::back_inserter(known),
                         [&](const std::string& name) { return !position_in(known, name); });
  }
  for (const std::string& name : wanted) {
    if (!position_in(known, casefold(name)))
      throw InputError("no result has the protocol " + ticked(name), {},
                       suggest(name, known, "there are"));
  }
  for (const Result& result : results) {
    if (wanted.empty() || result.one_of_several() ||
        std::ranges::any_of(wanted, [&](const std::string& name) {
          return position_in(result.protocols(), casefold(name)).has_value();
        }))
      continue;
    throw InputError("the result has none of these protocols", {.file = result.path()},
                     "leave it out, or add " + listed(result.protocols(), "or"));
  }
}

int common_sample_size(const Result& result) {
  const std::int64_t largest = result.record().integer("study/sample_size");
  const bool alike = std::ranges::all_of(result.record().integers("test/size"),
                                         [&](std::int64_t size) { return size == largest; });
  return alike ? static_cast<int>(largest) : 0;
}

/// By file, protocol and measure.
std::vector<ColumnSource> list_columns(const std::vector<Result>& results, const Choice& choice) {
  std::vector<ColumnSource> sources;
  for (const Result& result : results) {
    for (const std::string& wanted :
         choice.protocols.empty() ? result.protocols() : choice.protocols) {
      const int protocol = position_in(result.protocols(), casefold(wanted)).value_or(-1);
      if (protocol < 0) continue;
      Names shown;
      for (const std::string& name : choice.measures) {
        const Measure& measure = table_measure_named(name);
        if (position_in(shown, measure.name)) continue;
        shown.emplace_back(measure.name);
        const auto has_it = [&](const Result& other) { return other.suits(measure); };
        if (!has_it(result) && result.one_of_several() && std::ranges::any_of(results, has_it))
          continue;
        if (!has_it(result)) {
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
                                      .sample_size = common_sample_size(result)},
                           .result = &result,
                           .contest = {.selection = selection, .protocol = protocol}});
      }
    }
  }
  return sources;
}

Comparison compare_methods(const std::vector<Result>& results,
                           const std::vector<ColumnSource>& sources) {
  Comparison table;
  Names methods;
  for (const Result& result : results) {
    for (int method = 0; method < count_of(result.methods()); ++method) {
      if (position_in(methods, result.methods()[method])) continue;
      methods.push_back(result.methods()[method]);
      table.labels.push_back(result.record().texts("methods/label")[method]);
    }
  }
  if (!position_in(methods, kTrainingShares) &&
      std::ranges::any_of(sources, [](const ColumnSource& source) {
        return source.column.protocol == "natural";
      })) {
    methods.emplace_back(kTrainingShares);
    table.labels.emplace_back(kTrainingShares);
  }
  for (const ColumnSource& source : sources) table.columns.push_back(test_scores(source, methods));
  return table;
}

/// "C=10 (5 of 8); C=1 (3 of 8)" for the winners of eight repeats, and "C=10" for that of one.
std::string tally_of_winners(Names chosen) {
  if (chosen.size() == 1) return chosen.front();
  const std::size_t repeats = chosen.size();
  Names parts;
  while (!chosen.empty()) {
    const std::string commonest = std::ranges::max(
        chosen, {}, [&](const std::string& own) { return std::ranges::count(chosen, own); });
    const std::size_t wins = std::erase(chosen, commonest);
    parts.push_back(fmt::format("{} ({} of {})", commonest, wins, repeats));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

Comparison compare_settings(const ColumnSource& source) {
  const Result& result = *source.result;
  const ScoreColumn unsorted = test_scores(source, result.methods());
  Items order = all_items(count_of(result.methods()));
  std::ranges::stable_sort(order, {}, [&](int method) {
    return unsorted.scores[method] ? unsorted.measure.loss(unsorted.scores[method]->mean)
                                   : std::numeric_limits<double>::infinity();
  });
  const Names settings = short_settings(result);
  Comparison table{.kind = RowKind::kSettings, .columns = {unsorted}};
  for (int row = 0; const int method : order) {
    table.labels.push_back(result.record().texts("methods/label")[method]);
    table.columns.front().methods[row] = unsorted.methods[method];
    table.columns.front().scores[row++] = unsorted.scores[method];
    Names chosen;
    Contest contest = source.contest;
    for (contest.method = method; unsorted.scores[method] && contest.repeat < result.repeats();
         ++contest.repeat)
      chosen.push_back(settings[result.winner(contest)]);
    if (std::ranges::count(chosen, "") > 0) chosen.clear();  // There was nothing to choose.
    table.settings.push_back(tally_of_winners(std::move(chosen)));
  }
  return table;
}

/// Table 1 of Bunse et al.: a row for each classifier, with the first `lr`, if any, on top.
Comparison compare_classifiers(const ColumnSource& source) {
  const Result& result = *source.result;
  Job job = result.job();
  std::erase_if(job.methods, [](const MethodGrid& grid) { return !grid.per_classifier; });
  if (job.methods.empty()) {
    throw InputError("no method has a row for each classifier", {.file = result.path()},
                     "set `per_classifier = true` for the job's methods, and run it again");
  }
  std::erase_if(job.classifiers, [&](const ClassifierGrid& grid) { return !job.uses(grid); });
  const auto baseline = std::ranges::find(
      job.classifiers, "lr", [](const ClassifierGrid& grid) { return grid.kind->name; });
  if (baseline != job.classifiers.end())
    std::rotate(job.classifiers.begin(), baseline, baseline + 1);

  Comparison table{.kind = RowKind::kClassifiers, .labels = names_of(job.classifiers)};
  for (const MethodGrid& grid : job.methods) {
    Names methods;
    for (const std::string& classifier : table.labels)
      methods.push_back(fmt::format("{}/{}", grid.name, classifier));
    ScoreColumn& column = table.columns.emplace_back(test_scores(source, methods));
    column.heading = grid.label();
    column.uniform.reset();
    const std::optional<Score>& first = column.scores.front();
    for (std::optional<Score>& score : std::span(column.scores).subspan(1)) {
      if (score && first && first->mean > 0) score->change = score->mean / first->mean - 1;
    }
  }
  return table;
}

}  // namespace

Names Comparison::measures() const {
  Names found;
  for (const ScoreColumn& column : columns) {
    if (!position_in(found, column.measure.label)) found.emplace_back(column.measure.label);
  }
  return found;
}

void rename(std::vector<Comparison>& tables, const std::string& from, const std::string& to) {
  Names known;
  bool found = false;
  const auto visit = [&](std::string& name) {
    if (!name.empty() && !position_in(known, name)) known.push_back(name);
    if (name.empty() || casefold(name) != casefold(from)) return;
    name = to;
    found = true;
  };
  for (Comparison& table : tables) {
    std::ranges::for_each(table.labels, visit);
    for (auto& [cause, names] : table.left_out) std::ranges::for_each(names, visit);
    for (ScoreColumn& column : table.columns) {
      visit(column.heading);
      visit(column.dataset);
    }
  }
  if (!found)
    throw InputError("no row or column is named " + ticked(from), {},
                     suggest(from, known, "there are"));
}

std::vector<Comparison> compare_all(const std::vector<Result>& results, const Choice& choice,
                                    RowKind kind) {
  require_protocols(results, choice.protocols);
  std::vector<Choice> choices;
  if (!choice.measures.empty()) choices.push_back(choice);
  for (const std::string& measure : choice.measures.empty() ? default_measures(results) : Names{})
    choices.push_back({.measures = {measure}, .protocols = choice.protocols});
  std::vector<Comparison> tables;
  for (const Choice& own : choices) {
    const std::vector<ColumnSource> sources = list_columns(results, own);
    if (sources.empty()) continue;
    if (kind == RowKind::kDatasets)
      std::ranges::move(by_dataset(compare_methods(results, sources), sources, results),
                        std::back_inserter(tables));
    if (kind == RowKind::kMethods) tables.push_back(compare_methods(results, sources));
    if (kind == RowKind::kTrials) tables.push_back(compare_trials(results, sources));
    for (const ColumnSource& source : sources) {
      if (kind == RowKind::kSettings) tables.push_back(compare_settings(source));
      if (kind == RowKind::kClassifiers) tables.push_back(compare_classifiers(source));
    }
  }
  if (tables.empty() && !choices.empty())
    throw InputError("no data set has both this measure and this protocol", {}, "choose others");
  return tables;
}

}  // namespace ordq
