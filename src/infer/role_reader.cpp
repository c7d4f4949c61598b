#include "infer/role_reader.hpp"

#include "data/annotations.hpp"

namespace ordq {

std::vector<ExtraColumn> extra_columns(const Questions& questions) {
  auto extras =
      column_of<std::vector<ExtraColumn>>(dividing_columns(questions), ByColumn::column_to_read);
  for (ExtraColumn& extra : std::span(extras).subspan(questions.by.size())) extra.option = "time";
  const auto add = [&](const char* option, const std::string& name, CellUse use) {
    if (!name.empty()) extras.push_back({.option = option, .name = name, .use = use});
  };
  add("weight", questions.weight, CellUse::kValues);
  add("strata", questions.strata, CellUse::kWords);
  add("cluster", questions.cluster, CellUse::kWords);
  add("gold_probability", questions.gold_probability, CellUse::kValues);
  add("gold", questions.gold, CellUse::kWords);
  return extras;
}

int gold_position(const Questions& questions) {
  return count_of(extra_columns(questions)) + (questions.gold_file.empty() ? -1 : 1);
}

RoleReader::RoleReader(const Questions& questions, KnownValues classes, const LabelScale& scale)
    : questions_(questions),
      classes_(std::move(classes)),
      scale_(scale),
      extras_(extra_columns(questions)),
      divides_(!dividing_columns(questions).empty()),
      grouping_(questions) {}

const Column& RoleReader::column(const Rows& rows, std::string_view option) const {
  return rows.extras[std::ranges::find(extras_, option, &ExtraColumn::option) - extras_.begin()];
}

RowRoles RoleReader::read(const Rows& rows, int source, const Rereading& reread) {
  RowRoles roles{.samples = divides_ ? grouping_.samples_of(rows, reread)
                                     : Partition(rows.count(), source)};
  read_design(rows, roles);
  if (!questions_.has_gold()) return roles;
  const int gold = gold_position(questions_);
  roles.gold = gold_labels_in(rows.source, rows.extras[gold], classes_, scale_);
  roles.gold_values = gold_values_in(rows.source, rows.extras[gold], classes_.names(), scale_);
  if (!questions_.gold_file.empty()) roles.gold_weights = rows.extras[gold - 1].numbers;
  if (!questions_.gold_probability.empty())
    roles.gold_weights = gold_weights_in(rows.source, column(rows, "gold_probability"), roles.gold);
  return roles;
}

void RoleReader::read_design(const Rows& rows, RowRoles& roles) {
  if (!questions_.weight.empty())
    roles.weights = weights_in(rows.source, column(rows, "weight"), all_items(rows.count()));
  weightless_rows_ += std::ranges::count(roles.weights, 0.0);
  if (!questions_.strata.empty()) {
    const Column& strata = column(rows, "strata");
    roles.strata = units_in(rows.source, strata, "stratum", [&](const std::string& name, int row) {
      const auto [entry, is_new] = stratum_numbers_.try_emplace(name, count_of(strata_));
      if (is_new) strata_.push_back(strata.text(row));
      return entry->second;
    });
  }
  if (questions_.cluster.empty()) return;
  std::vector<Key> names;
  roles.clusters =
      units_in(rows.source, column(rows, "cluster"), "cluster", [&](const std::string& name, int) {
        names.push_back(Key().with(name));
        return count_of(names) - 1;
      });
  // Surveys number their clusters afresh in each stratum.
  for (int row = 0; int& cluster : roles.clusters) {
    const Key name =
        roles.strata.empty() ? names[cluster] : names[cluster].with(roles.strata[row++]);
    cluster = clusters_.try_emplace(name.low, count_of(clusters_)).first->second;
  }
}

}  // namespace ordq
