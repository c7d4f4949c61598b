#include "report/page/leaderboard.hpp"

#include <algorithm>

#include "measure/statistics.hpp"
#include "report/cells.hpp"

namespace ordq {
namespace {

Matrix pairwise_p_values(const std::vector<Entrant>& entrants) {
  const int count = count_of(entrants);
  Reals raw;
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b)
      raw.push_back(wilcoxon(entrants[a].errors.units(), entrants[b].errors.units()).p_value);
  }
  const Reals adjusted = holm(raw);
  Matrix p_values = Matrix::Ones(count, count);
  for (int a = 0, pair = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b) p_values(a, b) = p_values(b, a) = adjusted[pair++];
  }
  return p_values;
}

void add_entrants(Leaderboard& board) {
  const Result& result = *board.result;
  for (Contest own = board.contest; own.method < count_of(result.methods()); ++own.method) {
    Entrant entrant{.label = result.record().texts("methods/label")[own.method], .contest = own};
    if (!result.always_has_winner(own)) {
      board.absent.push_back(entrant.label);
      continue;
    }
    entrant.errors = test_errors(result, own, board.measure);
    entrant.mean = summarise(entrant.errors.all).mean;
    board.entrants.push_back(std::move(entrant));
  }
  std::ranges::stable_sort(
      board.entrants, {}, [&](const Entrant& entrant) { return board.measure.loss(entrant.mean); });
}

}  // namespace

Names Leaderboard::labels() const { return column_of<Names>(entrants, &Entrant::label); }

std::vector<Leaderboard> leaderboards_of(const Result& result, const std::string& measure) {
  const Measure& shown =
      measure_named(measure.empty() ? result.selection_measures().front() : measure);
  if (!result.suits(shown)) return {};
  const int selection = position_in(result.selection_measures(), shown.name).value_or(0);
  std::vector<Leaderboard> boards;
  for (int protocol = 0; const std::string& name : result.protocols()) {
    Leaderboard board{.result = &result,
                      .protocol = protocol_label(name),
                      .measure = shown,
                      .contest = {.selection = selection, .protocol = protocol++}};
    add_entrants(board);
    board.p_values = pairwise_p_values(board.entrants);
    boards.push_back(std::move(board));
  }
  return boards;
}

Leaderboard leaders_of(Leaderboard board) {
  constexpr int kMostShown = 21;
  if (count_of(board.entrants) > kMostShown)
    board.entrants.erase(board.entrants.begin() + kMostShown, board.entrants.end());
  return board;
}

}  // namespace ordq
