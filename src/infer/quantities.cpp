#include "infer/quantities.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "numeric/normal.hpp"
#include "numeric/products.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

/// A class's name may hold commas, so the longest run of parts that names one wins.
Vector members_in(const std::string& list, const KnownValues& known) {
  const Names& classes = known.names();
  const auto without_spaces = [](std::string_view name) {
    return fmt::format("{}", fmt::join(column_of<Names>(parts_of(name, ','), canonical_name), ","));
  };
  const Names parts = parts_of(list, ',');
  Vector members = Vector::Zero(count_of(classes));
  for (auto first = parts.begin(); first != parts.end();) {
    auto end = parts.end();
    std::optional<int> found;
    for (; end != first; --end) {
      const std::string name = fmt::format("{}", fmt::join(first, end, ","));
      found = position_in(classes, name, without_spaces);
      if (!found) found = known.find(name);
      if (found) break;
    }
    if (!found)
      throw InputError(option("combine") + " names " + ticked(*first) + ", which is not a class",
                       {}, suggest(*first, classes, "the classes are"));
    members[*found] = 1;
    first = end;
  }
  return members;
}

/// The first `=` that is no part of `<=` or `>=`.
std::size_t sign_in(const std::string& combination) {
  std::size_t sign = combination.find('=');
  while (sign != std::string::npos && sign > 0 &&
         (combination[sign - 1] == '<' || combination[sign - 1] == '>'))
    sign = combination.find('=', sign + 1);
  return sign;
}

void add_quantity(Quantities& all, const std::string& name, const Vector& coefficients) {
  if (position_in(all.names, name, canonical_name))
    throw InputError(fmt::format("two rows would be named {}", ticked(name)), {},
                     "give each class and each combination a name of its own");
  all.names.push_back(name);
  all.coefficients.conservativeResize(count_of(all.names), Eigen::NoChange);
  all.coefficients.bottomRows(1) = coefficients.transpose();
}

}  // namespace

Vector Quantities::estimates(const SampleEstimate& sample) const {
  Vector values = coefficients * sample.shares();
  if (mean_has_deviation) values[values.size() - 1] += sample.deviation.mean;
  return values;
}

Vector Quantities::row_variances(const Vector& shares, const LabelDeviation& deviation) const {
  Vector variances = sandwich(coefficients, multinomial_covariance(shares)).diagonal().cwiseMax(0);
  if (mean_has_deviation) variances[variances.size() - 1] += deviation.row_variance;
  return variances;
}

Quantities quantities_of(const KnownValues& known, bool ordered, const Questions& questions,
                         const LabelScale& scale) {
  const Names& classes = known.names();
  Quantities all{.names = classes,
                 .coefficients = Matrix::Identity(count_of(classes), count_of(classes)),
                 .has_mean = questions.mean};
  for (const std::string& combination : questions.combine) {
    const std::size_t sign = sign_in(combination);
    const std::string name(trim(combination.substr(0, sign)));
    if (sign == std::string::npos || name.empty())
      throw InputError(
          ticked(combination) + " is not NAME=A,B", {},
          "write, for example, " + option("combine", {"low=" + classes[0] + ',' + classes[1]}));
    add_quantity(all, name, members_in(combination.substr(sign + 1), known));
  }
  if (!questions.mean) return all;
  if (!ordered)
    throw InputError(
        "the model's classes have no order, so they have no mean", {},
        "remove " + option("mean") + ", or fit with the " + option("classes") + " in their order");
  const auto numbers_by = [&](const Aliases& aliases) {
    return vector_of(column_of<Reals>(classes, [&](const std::string& name) {
      return parse_number(canonical_name(alias_of(aliases, name))).value_or(NAN);
    }));
  };
  Vector values = numbers_by({});
  // Classes that are listed in another order than that of their codes count by that order.
  const Vector codes = numbers_by(known.aliases());
  all.mean_is_of_codes = values.hasNaN() && !codes.hasNaN() && std::ranges::is_sorted(codes);
  if (all.mean_is_of_codes) values = codes;
  all.mean_has_deviation = scale.is_known();
  if (scale.is_known()) values = scale.means;
  all.mean_is_of_ranks = values.hasNaN();
  add_quantity(
      all, "mean",
      all.mean_is_of_ranks ? Vector(as_vector(all_items(values.size())).array() + 1) : values);
  return all;
}

}  // namespace ordq
