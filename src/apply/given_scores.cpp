#include "apply/given_scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "data/cell_text.hpp"
#include "data/prevalences.hpp"

namespace ordq {
namespace {

/// The names without what they all start with: `p_low` and `p_high` become `low` and `high`.
Names without_common_start(Names names) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < names.front().size(); ++i) {
    const char letter = names.front()[i];
    if (std::ranges::any_of(names, [&](const std::string& name) {
          return i + 1 >= name.size() || name[i] != letter;
        }))
      break;
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) length = i + 1;
  }
  for (std::string& name : names) name.erase(0, length);
  return names;
}

/// The same at both ends: `P(low)` and `P(high)` become `low` and `high`.
Names distinct_parts(Names names) {
  for (int end = 0; end < 2; ++end) {
    names = without_common_start(names);
    for (std::string& name : names) std::ranges::reverse(name);
  }
  return names;
}

bool mentions(const std::string& name, const std::string& label) {
  return !parse_number(label) && fold(name).find(fold(label)) != std::string::npos;
}

void require_probabilities(const Matrix& values, const Rows& rows) {
  // To two decimals.
  const double rounding = std::max(0.02, 0.005 * static_cast<double>(values.cols()));
  for (int row = 0; row < values.rows(); ++row) {
    const auto own = values.row(row);
    std::string fault;
    if (std::abs(own.sum() - 1) > std::min(rounding, 0.1))
      fault = fmt::format("the probabilities sum to {:.4g}, not to 1", own.sum());
    if (own.minCoeff() < 0 || own.maxCoeff() > 1) fault = "a probability is not between 0 and 1";
    if (own.hasNaN()) fault = "a probability is missing";
    if (!fault.empty())
      throw InputError(fault, rows.place(row),
                       "give each row a probability for each class, not a score or a percentage");
  }
}

int predicted_class(const GivenScores& given, const Rows& rows, int row) {
  const std::string& text = rows.texts[row];
  if (!given.cuts.empty()) {
    if (const std::optional<double> number = parse_number(canonical_name(text)))
      return static_cast<int>(std::ranges::upper_bound(given.cuts, *number) - given.cuts.begin());
    throw InputError(fmt::format("the prediction {} is not a number", ticked(text)),
                     rows.place(row), "correct it, or remove the row");
  }
  if (const std::optional<int> found = position_in(given.labels, text, canonical_name))
    return *found;
  throw InputError(fmt::format("the prediction {} is not a class", ticked(text)), rows.place(row),
                   suggest(text, given.labels, "remove the row, or give one of"));
}

}  // namespace

GivenScores GivenScores::of_posteriors(const Dataset& data, Notices& notices) {
  const Names& classes = data.outline.classes;
  const Names names = names_of(data.features);
  const Place& header = data.plan.header.place;
  for (const Feature& feature : data.features) {
    if (!feature.categories.empty())
      throw InputError(
          fmt::format("column {} holds words, not probabilities", ticked(feature.name)), header,
          "for another model's labels, use `--predictions`");
  }
  GivenScores given{.columns = positions_among(distinct_parts(names), classes), .labels = classes};
  if (!given.columns.empty()) return given;
  if (names.size() == 1 && classes.size() == 2) {
    const std::string& name = names.front();
    // One label may be part of the other, as `spam` is of `not spam`.
    const bool second = mentions(name, classes[1]) &&
                        (!mentions(name, classes[0]) || classes[1].size() > classes[0].size());
    const bool names_first = !second && (mentions(name, classes[0]) || name == classes[0] ||
                                         name.ends_with('_' + classes[0]));
    given.columns = names_first ? Items{0, -1} : Items{-1, 0};
    notices.push_back(fmt::format("note: {} is taken for the probability of {}",
                                  ticked(names.front()), ticked(classes[names_first ? 0 : 1])));
    return given;
  }
  if (names.size() != classes.size()) {
    throw InputError(
        fmt::format("there are {} of probabilities for {}", counted(count_of(names), "column"),
                    counted(count_of(classes), "class")),
        header, "give `--posteriors` a column for each of " + listed(classes));
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto other = std::ranges::find_if(classes, [&](const std::string& label) {
      return label.size() > 1 && mentions(names[i], label);
    });
    if (other == classes.end() || mentions(names[i], classes[i])) continue;
    throw InputError(fmt::format("column {} stands where class {} belongs", ticked(names[i]),
                                 ticked(classes[i])),
                     header, "list the columns in the order of the classes: " + listed(classes));
  }
  given.columns = all_items(count_of(names));
  notices.push_back(fmt::format("note: the columns {} are taken for the classes {}", listed(names),
                                listed(classes)));
  return given;
}

Matrix GivenScores::read(const Rows& rows) const {
  Matrix values = Matrix::Zero(rows.count(), count_of(labels));
  if (columns.empty()) {
    std::unordered_map<std::string_view, int> known;
    for (int row = 0; row < rows.count(); ++row) {
      const auto [entry, is_new] = known.try_emplace(rows.texts[row]);
      if (is_new) entry->second = predicted_class(*this, rows, row);
      values(row, entry->second) = 1;
    }
    return values;
  }
  for (Index label = 0; const int column : columns)
    values.col(label++) =
        column >= 0 ? Vector(rows.values.col(column)) : Vector(1 - rows.values.col(0).array());
  require_probabilities(values, rows);
  return values;
}

}  // namespace ordq
