#include "data/annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/classes.hpp"
#include "data/doubts.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

std::optional<double> number_at(const Column& column, int row) {
  return column.is_word(row) ? parse_number(canonical_name(column.text(row))) : column.numbers[row];
}

/// Each cell's position in `choices`.
Labels positions_in(const Table& table, const Column& column, const Names& choices,
                    const Aliases& aliases = {}) {
  return KnownValues(choices, aliases).of_rows(column, [&](int row) -> int {
    throw InputError(
        fmt::format("column {} cannot hold {}", ticked(column.name), ticked(column.text(row))),
        table.place(row), "give " + listed(choices, "or"));
  });
}

/// Under cuts, a value label that names no class stands for its code.
Column with_codes_as_numbers(Column gold, const Names& classes, const LabelScale& scale) {
  for (const std::string& name : classes) gold.aliases.erase(name);
  if (scale.is_known()) decode_numbers(gold, scale.low, scale.high);
  return gold;
}

}  // namespace

Reals weights_in(const Table& table, const Column& column, const Items& rows) {
  constexpr double kWidestRange = 1e100;  // Their squares are summed.
  Reals weights;
  for (const int row : rows) {
    const auto refuse = [&](const std::string& fault) {
      throw InputError(fmt::format("the weight in column {} is {}", ticked(column.name), fault),
                       table.place(row),
                       "give each row a positive weight, or 0 to leave the row out");
    };
    const std::optional<double> weight = number_at(column, row);
    if (!weight) {
      const std::string text = column.text(row);
      refuse(is_missing(text) ? "missing" : ticked(text) + ", which is not a number");
    }
    const double value = weights.emplace_back(weight.value_or(0));
    if (value < 0) refuse(fmt::format("negative: {}", value));
    if (value > kWidestRange || (value > 0 && value < 1 / kWidestRange))
      refuse(fmt::format("{}, which is not between 1e-100 and 1e100", value));
  }
  return weights;
}

Labels gold_labels_in(const Table& table, const Column& column, const KnownValues& classes,
                      const LabelScale& scale) {
  const Reals cuts = cuts_between(classes.names());
  const Column gold = with_codes_as_numbers(column, classes.names(), scale);
  return classes.of_rows(column, [&](int row) {
    const std::string text = column.text(row);
    if (is_missing(text)) return -1;
    if (const std::optional<double> number = number_at(gold, row); number && !cuts.empty())
      return static_cast<int>(std::ranges::upper_bound(cuts, *number) - cuts.begin());
    throw InputError(
        fmt::format("the gold label {} is not one of the model's classes", ticked(text)),
        table.place(row), suggest(text, classes.names(), "leave the cell empty, or use one of"));
  });
}

Reals gold_values_in(const Table& table, const Column& column, const Names& classes,
                     const LabelScale& scale) {
  const Reals cuts = cuts_between(classes);
  if (cuts.empty()) return {};
  const auto of_spellings = column_of<Reals>(column.spellings, [](const std::string& text) {
    return is_missing(text) ? NAN : parse_number(canonical_name(text)).value_or(NAN);
  });
  Reals values = with_codes_as_numbers(column, classes, scale).numbers;
  for (int row = 0; row < count_of(column.words); ++row) {
    if (column.is_word(row) && std::isnan(values[row]))
      values[row] = of_spellings[column.words[row]];
  }
  const std::optional<int> row = first_implausible_gold(values, scale, cuts);
  if (!row) return values;
  const double value = values[*row];
  throw InputError(
      fmt::format("the gold label {} looks like a code for a missing value, since {}", value,
                  scale.is_known() ? fmt::format("the labelled rows lie from {:.6g} to {:.6g}",
                                                 scale.low, scale.high)
                                   : "it lies far from the model's cuts"),
      table.place(*row),
      "leave the cell empty where a row has no label; if it is a true value, write its class, " +
          ticked(classes[std::ranges::upper_bound(cuts, value) - cuts.begin()]));
}

Reals gold_weights_in(const Table& table, const Column& column, const Labels& gold) {
  constexpr double kLeastProbability = 1e-100;
  Reals weights(gold.size());
  for (int row = 0; row < count_of(gold); ++row) {
    if (gold[row] < 0 && column.is_word(row)) continue;
    const double probability = number_at(column, row).value_or(NAN);
    const double least = gold[row] < 0 ? 0 : kLeastProbability;
    if (std::isnan(probability) || probability < least || probability > 1) {
      const std::string text = column.text(row);
      throw InputError(
          fmt::format("the probability in column {} is {}", ticked(column.name),
                      is_missing(text) ? "missing" : ticked(text) + ", which is not in (0, 1]"),
          table.place(row),
          "give each gold row its chance to have been chosen, such as 0.05; of a sampling weight, "
          "give the inverse");
    }
    if (gold[row] >= 0) weights[row] = 1 / probability;
  }
  return weights;
}

Partition units_in(const Table& table, const Column& column, const char* unit,
                   const std::function<int(const std::string& name, int row)>& number_of) {
  return map_distinct_cells(column, [&](int row) {
    const std::string name = casefold(column.text(row));
    if (name.empty())
      throw InputError(fmt::format("the {} in column {} is missing", unit, ticked(column.name)),
                       table.place(row), fmt::format("give each row its {}", unit));
    return number_of(name, row);
  });
}

Partition domains_in(const Table& table, const Column& column, const Items& rows,
                     const DataSpec& spec, const Places& places) {
  constexpr int kUnknown = -1;
  const KnownValues targets(spec.target_domain);
  const int source = count_of(targets.names());
  const auto side_of = [&](int row) {
    if (!spec.domain_cut) return column.means_missing(column.text(row)) ? kUnknown : source;
    const double number = number_at(column, row).value_or(NAN);
    return std::isnan(number) ? kUnknown : static_cast<int>(number >= *spec.domain_cut);
  };
  const Labels found = targets.of_rows(column, side_of);
  Partition in_target = pick(found, rows);
  if (const auto unknown = std::ranges::find(in_target, kUnknown); unknown != in_target.end()) {
    const int row = rows[unknown - in_target.begin()];
    throw InputError(fmt::format("{} in column {} tells no domain", ticked(column.text(row)),
                                 ticked(column.name)),
                     table.place(row),
                     spec.domain_cut ? "give each row a number" : "give each row its domain");
  }
  const Place key = places.of(spec.domain_cut ? "data.domain_cut" : "data.target_domain");
  for (int position = 0; const std::string& target : spec.target_domain) {
    if (std::ranges::count(found, position++) > 0) continue;
    throw InputError(fmt::format("column {} has no value {}", ticked(column.name), ticked(target)),
                     key, suggest(target, categories_of(column).names, "it has"));
  }
  if (!spec.domain_cut) {
    for (int& side : in_target) side = static_cast<int>(side != source);
  }
  if (std::ranges::count(in_target, in_target.front()) == count_of(rows)) {
    throw InputError(
        fmt::format("all rows are in the {} domain", in_target.front() == 1 ? "target" : "source"),
        key, "leave some rows to each domain");
  }
  return in_target;
}

Labels pools_of(const SourceTable& source, const Places& places) {
  if (!source.roles.pool) return source.pools;
  const Column& column = source.table.columns[*source.roles.pool];
  if (!source.pools.empty()) {
    throw InputError(
        fmt::format("both the three files and the column {} give the pools", ticked(column.name)),
        places.of("data.test_path"), "keep one of them");
  }
  return positions_in(source.table, column, {"train", "validation", "test"},
                      {{"validation", "val"}});
}

Labels held_out_of(const SourceTable& source) {
  if (!source.roles.holdout) return {};
  return positions_in(source.table, source.table.columns[*source.roles.holdout], {"0", "1"});
}

}  // namespace ordq
