// The tables with a row for each data set, and the standings over those.

#include <algorithm>
#include <set>

#include "measure/statistics.hpp"
#include "report/scores.hpp"

namespace ordq {
namespace {

/// "size=100", or nothing.
std::string swept_values(const Result& result) {
  return std::string(
      trim(std::string_view(result.name())
               .substr(std::min(result.sweep().dataset.size(), result.name().size()))));
}

/// The columns with a score on some data set.
Items competitors(const Comparison& table) {
  Items methods = all_items(count_of(table.columns));
  std::erase_if(methods, [&](int method) {
    return std::ranges::none_of(table.columns[method].scores, &std::optional<Score>::has_value);
  });
  return methods;
}

/// The rows that can be compared. It names the others in the table.
Items comparable_rows(Comparison& table, const Items& methods,
                      const std::vector<const Result*>& results) {
  Items rows;
  std::set<std::string> seen;
  for (int row = 0; row < count_of(results); ++row) {
    if (!std::ranges::all_of(
            methods, [&](int method) { return table.columns[method].scores[row].has_value(); })) {
      table.left_out["some method has no score there"].push_back(table.labels[row]);
    } else if (!seen.insert(results[row]->record().text("study/data_hash")).second) {
      table.left_out["an earlier row has the same data"].push_back(table.labels[row]);
    } else {
      rows.push_back(row);
    }
  }
  return rows;
}

Standings standings_of(const Comparison& table, const Items& rows, const Items& methods) {
  const Measure& measure = table.columns.front().measure;
  const auto score = [&](Index row, Index method) {
    return table.columns[methods[method]].scores[rows[row]].value_or(Score{});
  };
  const Matrix means =
      Matrix::NullaryExpr(count_of(rows), count_of(methods),
                          [&](Index row, Index method) { return score(row, method).mean; });
  const Matrix losses = means.unaryExpr([&](double mean) { return measure.loss(mean); });
  const Vector ranks = mean_ranks(losses);
  const Vector least = losses.rowwise().minCoeff();
  Index best = 0;
  losses.colwise().mean().minCoeff(&best);
  const Vector of_best = losses.col(best);
  Standings standings{
      .methods = decltype(Standings::methods)(table.columns.size()),
      .datasets = count_of(rows),
      .friedman_p_value = friedman_p_value(losses),
      .critical_difference = critical_difference(count_of(methods), count_of(rows))};
  for (Index method = 0; method < losses.cols(); ++method) {
    const Vector own = losses.col(method);
    std::optional<double> seconds;
    for (Index row = 0; row < losses.rows(); ++row) {
      if (const std::optional<double> spent = score(row, method).seconds)
        seconds = seconds.value_or(0) + *spent;
    }
    standings.methods[methods[method]] = {
        .mean = means.col(method).mean(),
        .rank = ranks[method],
        .wins = static_cast<int>((own.array() == least.array()).count()),
        .seconds = seconds,
        .near_best_mean = wilcoxon(span_of(own), span_of(of_best)).p_value >= kSignificanceLevel,
        .near_best_rank = !standings.ranks_differ() ||
                          ranks[method] - ranks.minCoeff() < standings.critical_difference};
  }
  return standings;
}

Comparison table_of(const Comparison& methods, const std::vector<ColumnSource>& sources,
                    const Items& chosen) {
  Comparison table{.kind = RowKind::kDatasets};
  const ScoreColumn& first = methods.columns[chosen.front()];
  for (const std::string& label : methods.labels)
    table.columns.push_back({.protocol = first.protocol,
                             .measure = first.measure,
                             .selected_by = first.selected_by,
                             .repeats = first.repeats,
                             .sample_size = first.sample_size,
                             .heading = label});
  std::vector<const Result*> results;
  for (const int source : chosen) {
    const ScoreColumn& dataset = methods.columns[source];
    results.push_back(sources[source].result);
    table.labels.push_back(dataset.dataset);
    for (int method = 0; ScoreColumn & column : table.columns) {
      column.scores.push_back(dataset.scores[method++]);
      column.repeats = std::max(column.repeats, dataset.repeats);
      if (dataset.sample_size != column.sample_size) column.sample_size = 0;
      if (dataset.selected_by != dataset.measure.name) column.selected_by = dataset.selected_by;
    }
  }
  const auto base_of = [](const Result* result) { return result->sweep().dataset; };
  const bool is_curve =
      !results.front()->sweep().keys.empty() &&
      std::ranges::count(results, base_of(results.front()), base_of) == count_of(results);
  if (is_curve) return table;
  const Items competing = competitors(table);
  const Items rows = comparable_rows(table, competing, results);
  if (rows.size() > 1 && competing.size() > 1)
    table.standings = standings_of(table, rows, competing);
  return table;
}

}  // namespace

std::vector<Comparison> by_dataset(const Comparison& methods,
                                   const std::vector<ColumnSource>& sources,
                                   const std::vector<Result>& results) {
  // Of several data sets, each value from a job's lists gets its own table.
  const bool several = std::ranges::any_of(results, [&](const Result& result) {
    return result.sweep().dataset != results.front().sweep().dataset;
  });
  const auto sweep_of = [&](const Result& result) { return several ? swept_values(result) : ""; };
  const auto kind_of = [&](int source) {
    return std::tuple(sources[source].column.protocol, sources[source].column.measure.name,
                      sweep_of(*sources[source].result));
  };
  std::vector<Comparison> tables;
  for (Items open = all_items(count_of(sources)); !open.empty();) {
    const auto kind = kind_of(open.front());
    const auto others =
        std::ranges::stable_partition(open, [&](int source) { return kind_of(source) == kind; });
    const Items chosen(open.begin(), others.begin());
    open.erase(open.begin(), others.begin());
    Comparison& table = tables.emplace_back(table_of(methods, sources, chosen));
    table.sweep = std::get<2>(kind);
    for (const Result& result : results) {
      if (sweep_of(result) == table.sweep && std::ranges::none_of(chosen, [&](int source) {
            return sources[source].result == &result;
          }))
        table.left_out["the measure or the protocol is missing there"].push_back(result.name());
    }
  }
  return tables;
}

}  // namespace ordq
