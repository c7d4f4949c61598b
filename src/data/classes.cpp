#include "data/classes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "data/code_lists.hpp"
#include "table/cell_text.hpp"
#include "table/column_profile.hpp"
#include "table/known_values.hpp"
#include "table/text_file.hpp"

namespace ordq {
namespace {

constexpr int kDropped = -1;

/// Rounding to 14 digits makes an edge such as 0.3 the number that a file means by `0.3`.
Reals edges_of(const Bins& bins) {
  Reals edges{bins.from};
  for (int i = 1; i < bins.count; ++i) {
    const double edge = (bins.from * (bins.count - i) + bins.to * i) / bins.count;
    const bool zero = std::abs(edge) < 1e-14 * (bins.to - bins.from);
    edges.push_back(zero ? 0 : parse_number(fmt::format("{:.14g}", edge)).value_or(edge));
  }
  edges.push_back(bins.to);
  return edges;
}

Classes by_cuts(const Column& label, const Reals& cuts) {
  Classes classes{.names = {fmt::format("< {}", cuts.front())}};
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    classes.names.push_back(fmt::format("[{}, {})", cuts[i - 1], cuts[i]));
  }
  classes.names.push_back(fmt::format(">= {}", cuts.back()));
  for (int row = 0; row < count_of(label.numbers); ++row) {
    const auto below = std::ranges::upper_bound(cuts, label.numbers[row]) - cuts.begin();
    classes.labels.push_back(label.is_word(row) ? kDropped : static_cast<int>(below));
  }
  return classes;
}

Classes by_bins(const Column& label, const Bins& bins, Notices& notices) {
  const Reals edges = edges_of(bins);
  Classes classes = by_cuts(label, Reals(edges.begin() + 1, edges.end() - 1));
  classes.names.front() = fmt::format("[{}, {})", edges[0], edges[1]);
  classes.names.back() = fmt::format("[{}, {}]", edges[bins.count - 1], edges[bins.count]);
  int outside = 0;
  for (int row = 0; row < count_of(label.numbers); ++row) {
    if (label.numbers[row] < bins.from || label.numbers[row] > bins.to) {
      ++outside;
      if (bins.drop_outside) classes.labels[row] = kDropped;
    }
  }
  if (outside > 0) {
    notices.push_back(
        omission(fmt::format("{} outside the bins {}", counted(outside, "row"),
                             bins.drop_outside ? "dropped" : "put into the end bins")));
  }
  return classes;
}

Classes by_list(const Table& table, const Column& label, const KnownValues& known) {
  const auto unless_missing = [&](int row) {
    const std::string text = label.text(row);
    if (label.means_missing(text)) return kDropped;
    throw InputError(fmt::format("the label {} is not one of the listed classes", ticked(text)),
                     table.place(row), suggest(text, known.names(), "add it there, or use one of"));
  };
  return {.names = known.names(),
          .labels = known.of_rows(label, unless_missing),
          .aliases = known.aliases_from(label.aliases)};
}

/// In the order that the file gives them. Empty without one, and for plain numbers.
Names levels_in_use(const Column& label) {
  const bool has_numbers = label.words.empty() || std::ranges::count(label.words, -1) > 0;
  if ((has_numbers && label.aliases.empty()) || label.levels.size() > kMostClasses) return {};
  Names names = label.levels;
  std::erase_if(names,
                [&](const std::string& name) { return !position_in(label.spellings, name); });
  return names;
}

/// The only word among the numbers, with its own number, if it is an open end above them: `3+` or
/// `3 or more` after 0, 1 and 2. Otherwise empty.
Aliases open_end_of(const Column& label) {
  if (label.words.empty()) return {};
  const Names names = categories_of(label).names;
  if (names.size() < 2) return {};
  const std::string& last = names.back();
  const std::string number = last.substr(0, last.find_first_not_of("0123456789"));
  const std::string rest = casefold(last.substr(number.size()));
  const std::optional<double> before = parse_number(names[names.size() - 2]);
  const bool is_open = rest == "+" || rest.starts_with("or ") || rest.starts_with("and ");
  return is_open && before && parse_number(number) > before ? Aliases{{last, number}} : Aliases{};
}

/// Grades are few, and their numbers are round.
bool are_like_measurements(const Names& classes) {
  constexpr std::size_t kMostGrades = 50;
  constexpr std::size_t kMostFractions = 12;
  return classes.size() > kMostGrades ||
         (classes.size() > kMostFractions &&
          std::ranges::any_of(classes, [](const std::string& name) {
            return name.size() - std::min(name.find('.'), name.size()) > 2;
          }));
}

Classes by_value(const Table& table, const Column& label, const ClassRule& rule,
                 const Places& places, Notices& notices) {
  const ColumnProfile profile = profile_of(label);
  const Aliases open_end = open_end_of(label);
  const bool numeric = profile.is_numeric() || !open_end.empty();
  if (numeric && open_end.empty())
    require_numbers(table, label, profile, "if it is a class, list all in " + option("classes"));
  Categories categories = categories_of(label);
  if (categories.names.size() > kMostClasses) {
    throw InputError(
        fmt::format("column {} has {}, and the most classes are {}", ticked(label.name),
                    counted(std::ssize(categories.names), "distinct value"), kMostClasses),
        places.of("data.label"),
        "make classes of them with " + option("cuts") + clause(" or ", "bins"));
  }
  if (label.merged) categories.merged = label.merged;
  if (categories.merged) {
    notices.push_back(
        note(fmt::format("labels such as {} are one class; ", listed(*categories.merged)) +
             option("classes") + " can list them apart"));
  }
  if (numeric && rule.ordered.value_or(true))
    warn_of_measurements(categories.names, label.name, notices);
  return {.names = std::move(categories.names),
          .ordered = numeric,
          .labels = std::move(categories.codes),
          .aliases = open_end.empty() ? label.aliases : open_end};
}

void require_items(const Classes& classes, const Table& table, const Place& rule) {
  if (classes.names.size() < 2) {
    throw InputError(fmt::format("the labels in {} make fewer than two classes", table.file), rule,
                     "check the labels" + clause(", and the column in ", "label"));
  }
  Labels kept = classes.labels;
  std::erase(kept, kDropped);
  const std::vector<int> sizes = class_sizes(kept, count_of(classes.names));
  Names empty;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] == 0) empty.push_back(classes.names[i]);
  }
  if (empty.empty()) return;
  throw InputError(fmt::format("{} has no items of class {}", table.file, listed(empty, "or")),
                   rule, "leave the class out, or merge it with a neighbour");
}

/// A rule says what the values mean, so only a label without one is in doubt.
void require_single_labels(const Column& label, const ClassRule& rule, const Places& places) {
  if (label.words.empty() || rule.bins || !rule.cuts.empty() || !rule.classes.empty()) return;
  refuse_code_lists(categories_of(label).names, label.name, places.of("data.label"));
}

const char* key_of(const ClassRule& rule) {
  if (rule.bins) return "data.bins";
  if (!rule.cuts.empty()) return "data.cuts";
  return rule.classes.empty() ? "data.label" : "data.classes";
}

}  // namespace

void decode_label(Column& label, Notices& notices) {
  const Names levels = levels_in_use(label);
  const auto codes = column_of<Reals>(levels, [&](const std::string& level) {
    return parse_number(level) ? NAN : parse_number(alias_of(label.aliases, level)).value_or(NAN);
  });
  if (levels.empty() || vector_of(codes).hasNaN() ||
      codes.back() - codes.front() + 1 != count_of(codes)) {
    decode_numbers(label, NAN, NAN);  // Only the codes without a label are numbers.
    return;
  }
  decode_numbers(label, codes.front(), codes.back());
  notices.push_back(note(fmt::format("column {} counts by its codes, from {} for {} to {} for {}",
                                     ticked(label.name), codes.front(), ticked(levels.front()),
                                     codes.back(), ticked(levels.back()))));
}

Reals cuts_between(const Names& classes) {
  Reals cuts;
  for (const std::string_view name : std::span(classes).subspan(1)) {
    std::optional<double> low;
    if (name.starts_with(">= ")) low = parse_number(name.substr(3));
    if (name.starts_with('[')) low = parse_number(name.substr(1, name.find(',') - 1));
    if (!low) return {};
    cuts.push_back(*low);
  }
  return cuts;
}

Reals edges_around(const Names& classes) {
  Reals edges = cuts_between(classes);
  if (edges.size() < 2 || std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())
    return {};
  edges.push_back(2 * edges.back() - edges[edges.size() - 2]);
  // A positive axis stays positive.
  const double below = 2 * edges[0] - edges[1];
  edges.insert(edges.begin(), below <= 0 && edges[0] > 0 ? edges[0] * edges[0] / edges[1] : below);
  return edges;
}

void warn_of_measurements(const Names& classes, const std::string& column, Notices& notices) {
  if (!are_like_measurements(classes)) return;
  notices.push_back(warning(fmt::format("each of the {} different numbers in column {} is a "
                                        "class; if it is a measurement, make classes of it with ",
                                        classes.size(), ticked(column)) +
                            option("cuts") + clause(" or ", "bins")));
}

Classes classes_of(const Table& table, const Column& label, const ClassRule& rule,
                   const Places& places, Notices& notices) {
  require_single_labels(label, rule, places);
  Classes classes;
  if (rule.bins || !rule.cuts.empty()) {
    require_numbers(table, label, profile_of(label),
                    "the label must be a number for " + option(rule.bins ? "bins" : "cuts"));
    classes = rule.bins ? by_bins(label, *rule.bins, notices) : by_cuts(label, rule.cuts);
  } else if (!rule.classes.empty()) {
    classes = by_list(table, label, with_commas_restored(rule.classes, label.spellings));
  } else if (const Names levels = levels_in_use(label); !levels.empty()) {
    classes = by_list(table, label, {levels, label.aliases});
    classes.ordered = label.ordered;
    if (label.ordered && !rule.ordered)
      notices.push_back(note("the classes have the order that the file gives them" +
                             clause("; if it means nothing, set ", "ordered", {false})));
  } else {
    classes = by_value(table, label, rule, places, notices);
  }

  int unlabelled = 0;
  for (int row = 0; row < table.rows(); ++row) {
    if (classes.labels[row] == kDropped && label.is_word(row)) ++unlabelled;
  }
  if (unlabelled == table.rows())
    throw InputError(fmt::format("column {} is empty", ticked(label.name)), table.place(0),
                     "give the rows their labels" + clause(", or check the column in ", "label"));
  if (unlabelled > 0) {
    notices.push_back(
        omission(fmt::format("{} without a label dropped", counted(unlabelled, "row"))));
  }
  require_items(classes, table, places.of(key_of(rule)));
  if (rule.ordered.value_or(false) && !classes.ordered) {
    throw InputError("the labels are words, so their order is unknown", places.of("data.ordered"),
                     "list them in order: " + option("classes", {"low", "medium", "high"}));
  }
  classes.ordered = rule.ordered.value_or(classes.ordered);
  return classes;
}

Names names_from_label_map(const std::string& path, const Names& labels) {
  const std::string fix = "give each class one line: its name, a space, and its label";
  const TextFile file(path);
  if (!file.complete() || !is_text(file.text()))
    throw InputError("the label map is not UTF-8 text of under 2 MiB", {.file = path}, fix);
  const KnownValues known(labels);
  Names names(labels.size());
  Place place{.file = path};
  for (std::string_view rest = file.text(); !rest.empty();) {
    const std::string_view line = trim(pop_line(rest));
    ++place.line;
    if (line.empty()) continue;
    const std::size_t gap = line.find_last_of(" \t");
    if (gap == std::string_view::npos) throw InputError("the line has one word", place, fix);
    const std::string name(trim(line.substr(0, gap)));
    const std::string_view label = line.substr(gap + 1);
    const std::optional<int> found = known.find(std::string(label));
    if (!found)
      throw InputError(fmt::format("no item has the label {}", ticked(label)), place, fix);
    std::string& entry = names[*found];
    if (!entry.empty() || std::ranges::count(names, name) > 0)
      throw InputError("the line repeats a name or a label", place, fix);
    entry = name;
  }
  if (const auto empty = std::ranges::find(names, ""); empty != names.end()) {
    throw InputError(fmt::format("the label {} has no name", ticked(labels[empty - names.begin()])),
                     {.file = path}, fix);
  }
  return names;
}

}  // namespace ordq
