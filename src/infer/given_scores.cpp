#include "infer/given_scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <unordered_map>

#include "data/code_lists.hpp"
#include "data/prevalences.hpp"
#include "table/cell_text.hpp"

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
  return !parse_number(label) && casefold(name).find(casefold(label)) != std::string::npos;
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

/// `NA` and its like are all a blank.
std::string canonical_answer(std::string_view text) {
  const std::string plain = plain_answer(text);
  return is_missing(plain) ? "" : canonical_name(plain);
}

/// The cell of a blank answer.
int blank_cell(const GivenScores& given) {
  return count_of(given.labels) +
         position_in(given.other_answers, "").value_or(count_of(given.other_answers));
}

/// Under cuts, a number falls into a class, and a class's name is an answer like any other.
int cell_under_cuts(const GivenScores& given, const KnownValues& others, const std::string& answer,
                    const Aliases& aliases) {
  std::optional<double> number = parse_number(canonical_name(answer));
  if (!number) {
    if (const std::optional<int> found = others.find(answer))
      return count_of(given.labels) + *found;
    number = parse_number(canonical_answer(alias_of(aliases, answer)));
  }
  if (!number) return KnownValues::kUnknown;
  return static_cast<int>(std::ranges::upper_bound(given.cuts, *number) - given.cuts.begin());
}

/// The cells of these distinct answers, or `kUnknown`.
Labels cells_of(const GivenScores& given, const Names& answers, const Aliases& aliases) {
  if (!given.code_separator.empty()) {
    const auto form = [](std::string_view code) { return canonical_code(plain_answer(code)); };
    return column_of<Labels>(answers, [&](const std::string& answer) {
      return position_in(codes_in(answer, given.code_separator), given.labels[1], form) ||
             position_in(codes_in(plain_answer(answer), given.code_separator), given.labels[1],
                         form);
    });
  }
  if (given.cuts.empty())
    return KnownValues(given.answers(), given.aliases).find_all(answers, aliases);
  const KnownValues others(given.other_answers);
  return column_of<Labels>(answers, [&](const std::string& answer) {
    return cell_under_cuts(given, others, answer, aliases);
  });
}

Labels predicted_cells(const GivenScores& given, const Rows& rows) {
  std::unordered_map<std::string_view, int> numbers;
  Names answers;
  const auto of_rows = column_of<Items>(rows.texts, [&](const std::string& text) {
    const auto [entry, is_new] = numbers.try_emplace(text, count_of(answers));
    if (is_new) answers.push_back(text);
    return entry->second;
  });
  Labels cells = cells_of(given, answers, rows.text_aliases);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] == KnownValues::kUnknown)
      cells[i] = canonical_answer(answers[i]).empty() ? blank_cell(given) : given.cells() - 1;
  }
  return pick(cells, of_rows);
}

/// How often each answer occurs that is no class.
std::map<std::string, int> count_by_answer(const GivenScores& given, const Rows& rows) {
  std::map<std::string, int> counts;
  for (int row = 0; const int cell : predicted_cells(given, rows)) {
    if (cell >= count_of(given.labels)) ++counts[canonical_answer(rows.texts[row])];
    ++row;
  }
  return counts;
}

void add_example(Names& examples, std::string_view answer) {
  constexpr int kMostExamples = 5;
  if (count_of(examples) == kMostExamples) return;
  const std::string shown(trim(answer).empty() ? "(blank)" : trim(answer));
  if (!position_in(examples, shown)) examples.push_back(shown);
}

}  // namespace

Items positions_by_name(const Names& columns, const Names& classes) {
  const Items positions = positions_among(distinct_parts(columns), classes);
  return positions.empty() ? positions_among(distinct_parts(columns), distinct_parts(classes))
                           : positions;
}

OtherAnswers& OtherAnswers::operator+=(const OtherAnswers& more) {
  rows += more.rows;
  count += more.count;
  unknown += more.unknown;
  for (const std::string& answer : more.examples) add_example(examples, answer);
  return *this;
}

std::string OtherAnswers::text() const {
  if (count == 0) return "";
  const std::string left_out =
      unknown == 0
          ? ""
          : " with an answer that is new to the model left out, such as " + listed(examples);
  if (count == rows)  // The model answers in other words than the classes.
    return unknown == 0 ? "" : counted(unknown, "prediction") + left_out;
  const std::string note = fmt::format("{} {} blank or not a class", counted(count, "prediction"),
                                       count == 1 ? "is" : "are");
  return unknown == 0 ? note : fmt::format("{}, {}{}", note, fmt::group_digits(unknown), left_out);
}

GivenScores GivenScores::of_predictions(const Dataset& data, const Reals& cuts, Notices& notices) {
  constexpr int kMostOtherAnswers = 50;
  GivenScores given{.labels = data.info.classes, .cuts = cuts, .aliases = data.info.class_aliases};
  std::map<std::string, int> counts = count_by_answer(given, data.rows);
  // Numbers are the classes' codes only if all of them are: 0 and 1 may stand beside codes 1 and 2.
  if (!given.aliases.empty() && std::ranges::any_of(counts, [](const auto& other) {
        return parse_number(other.first).has_value();
      })) {
    given.aliases.clear();
    counts = count_by_answer(given, data.rows);
  }
  if (count_of(counts) > std::max(kMostOtherAnswers / 2, data.rows.count() / 2))
    throw InputError(fmt::format("the predictions hold {} besides the classes, in {}",
                                 counted(count_of(counts), "distinct answer"),
                                 counted(data.rows.count(), "row")),
                     data.plan.header.place,
                     "give one label in each row" + clause(", probabilities with ", "posteriors") +
                         ", and free text with " + option("text"));
  Names& answers = given.other_answers;
  for (const auto& [answer, count] : counts) {
    if (is_text(answer)) answers.push_back(answer);
  }
  std::ranges::stable_sort(answers, std::greater(),
                           [&](const std::string& answer) { return counts.at(answer); });
  answers.resize(std::min(count_of(answers), kMostOtherAnswers));
  if (!data.rows.text_aliases.empty())
    given.aliases = KnownValues(given.answers()).aliases_from(data.rows.text_aliases);
  if (counts.empty()) return given;
  Names shown = answers;
  std::ranges::replace(shown, std::string(), std::string("(blank)"));
  OtherAnswers others = given.count_other_answers(data.rows);
  others.unknown = 0;
  std::string text =
      others.count == others.rows
          ? "the predictions are in other words than the classes, so their meaning is learnt: " +
                listed(shown)
          : fmt::format("{}; each such answer is one more kind: {}", others.text(), listed(shown));
  if (const int pooled = count_of(counts) - count_of(answers); pooled > 0)
    text += fmt::format("; one more kind pools {}", counted(pooled, "rarer answer"));
  notices.push_back(note(text));
  return given;
}

GivenScores GivenScores::of_posteriors(const Dataset& data, Notices& notices) {
  const Names& classes = data.info.classes;
  const Names names = names_of(data.features);
  const Place& header = data.plan.header.place;
  for (const Feature& feature : data.features) {
    if (!feature.categories.empty())
      throw InputError(
          fmt::format("column {} holds words, not probabilities", ticked(feature.name)), header,
          "give numbers" + clause("; for another model's labels, use ", "predictions"));
  }
  GivenScores given{.columns = positions_by_name(names, classes), .labels = classes};
  given.matched_by_name = !given.columns.empty();
  if (given.matched_by_name) return given;
  if (names.size() == 1 && classes.size() == 2) {
    const std::string& name = names.front();
    // One label may be part of the other, as `spam` is of `not spam`.
    const bool second = mentions(name, classes[1]) &&
                        (!mentions(name, classes[0]) || classes[1].size() > classes[0].size());
    const bool names_first = !second && (mentions(name, classes[0]) || name == classes[0] ||
                                         name.ends_with('_' + classes[0]));
    given.columns = names_first ? Items{0, -1} : Items{-1, 0};
    notices.push_back(
        note(fmt::format("{} is taken for the probability of {}", ticked(names.front()),
                         ticked(classes[names_first ? 0 : 1]))));
    return given;
  }
  if (names.size() != classes.size()) {
    throw InputError(
        fmt::format("there are {} of probabilities for {}", counted(count_of(names), "column"),
                    counted(count_of(classes), "class")),
        header, "give" + clause(" ", "posteriors") + " a column for each of " + listed(classes));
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
  notices.push_back(note(
      fmt::format("the columns {} are taken for the classes {}", listed(names), listed(classes))));
  return given;
}

Names GivenScores::answers() const {
  Names all = labels;
  all.insert(all.end(), other_answers.begin(), other_answers.end());
  return all;
}

Matrix GivenScores::read(const Rows& rows) const {
  Matrix values = Matrix::Zero(rows.count(), are_predictions() ? cells() : count_of(labels));
  if (are_predictions()) {
    for (int row = 0; const int cell : predicted_cells(*this, rows)) values(row++, cell) = 1;
    return values;
  }
  for (Index label = 0; const int column : columns)
    values.col(label++) = column >= 0
                              ? Vector(rows.values.col(column))
                              : Vector(1 - rows.values.col(std::ranges::max(columns)).array());
  require_probabilities(values, rows);
  return values;
}

Vector GivenScores::losses(const Labels& row_cells) const {
  const int blank = blank_cell(*this);
  return vector_of(column_of<Reals>(
      row_cells, [&](int cell) { return cell == blank || cell == cells() - 1 ? 1.0 : 0.0; }));
}

Names GivenScores::answers_in(const Labels& row_cells) const {
  const std::vector<int> counts = class_sizes(row_cells, cells());
  Names met;
  for (int cell = 0; const std::string& answer : answers()) {
    if (counts[cell++] > 0) met.push_back(answer.empty() ? "(blank)" : answer);
  }
  return met;
}

OtherAnswers GivenScores::count_other_answers(const Rows& rows) const {
  if (!are_predictions()) return {};
  OtherAnswers others{.rows = rows.count()};
  for (int row = 0; const int cell : predicted_cells(*this, rows)) {
    const std::string& answer = rows.texts[row++];
    if (cell >= count_of(labels)) ++others.count;
    if (cell < cells() - 1) continue;
    ++others.unknown;
    add_example(others.examples, answer);
  }
  return others;
}

}  // namespace ordq
