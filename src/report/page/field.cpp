#include "report/page/field.hpp"

#include <algorithm>

#include "measure/many_tests.hpp"
#include "measure/statistics.hpp"
#include "report/wording.hpp"

namespace ordq {
namespace {

Matrix pairwise_p_values(const std::vector<Entrant>& entrants) {
  const int count = count_of(entrants);
  Reals raw;
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b)
      raw.push_back(wilcoxon(entrants[a].errors, entrants[b].errors).p_value);
  }
  const Reals adjusted = holm(raw);
  Matrix p_values = Matrix::Ones(count, count);
  for (int a = 0, pair = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b) p_values(a, b) = p_values(b, a) = adjusted[pair++];
  }
  return p_values;
}

void add_entrants(Field& field) {
  const Result& result = *field.result;
  const int column = position_in(result.measures(), field.measure.name).value_or(0);
  for (Contest own = field.contest; own.method < count_of(result.methods()); ++own.method) {
    Entrant entrant{.label = result.record().texts("methods/label")[own.method], .contest = own};
    if (!result.always_has_winner(own)) {
      field.absent.push_back(entrant.label);
      continue;
    }
    result.for_each_sample(own, [&](const Contest& contest, int sample) {
      entrant.errors.push_back(result.errors(contest, sample)[column]);
    });
    entrant.mean = summarise(entrant.errors).mean;
    field.entrants.push_back(std::move(entrant));
  }
  Items order = all_items(count_of(field.entrants));
  std::ranges::sort(order, {}, [&](int i) { return std::pair(field.entrants[i].mean, i); });
  std::vector<Entrant> unsorted = std::exchange(field.entrants, {});
  for (const int i : order) field.entrants.push_back(std::move(unsorted[i]));
}

}  // namespace

Names Field::labels() const {
  Names found;
  for (const Entrant& entrant : entrants) found.push_back(entrant.label);
  return found;
}

std::vector<Field> fields_of(const Result& result, const std::string& measure) {
  const Measure& shown =
      measure_named(measure.empty() ? result.selection_measures().front() : measure);
  const int selection = position_in(result.selection_measures(), shown.name).value_or(0);
  std::vector<Field> fields;
  for (int protocol = 0; const std::string& name : result.protocols()) {
    Field field{.result = &result,
                .protocol = protocol_label(name),
                .measure = shown,
                .contest = {.selection = selection, .protocol = protocol++}};
    add_entrants(field);
    field.p_values = pairwise_p_values(field.entrants);
    fields.push_back(std::move(field));
  }
  return fields;
}

Field leaders_of(Field field) {
  constexpr int kMostShown = 21;
  if (count_of(field.entrants) > kMostShown)
    field.entrants.erase(field.entrants.begin() + kMostShown, field.entrants.end());
  return field;
}

}  // namespace ordq
