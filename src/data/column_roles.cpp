#include "data/column_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "table/cell_text.hpp"

namespace ordq {
namespace {

class ColumnFinder {
 public:
  ColumnFinder(const TableHeader& header, const Places& places, Problems& problems)
      : names_(header.names), header_(header), places_(places), problems_(problems) {
    for (int i = 0; i < count_of(names_); ++i) {
      const std::string name = casefold(names_[i]);
      by_folded_name_[name].push_back(i);
      for (std::size_t end = 0; end = name.find_first_of(".[", end + 1), end != std::string::npos;)
        parts_[name.substr(0, end)].push_back(i);
    }
  }

  /// The columns that the job's `key` names. One that is not there is a problem.
  Items find(const Names& wanted, const std::string& key, bool several = true) {
    Items found;
    std::set<int> seen;
    for (const std::string& name : with_commas_restored(wanted, names_)) {
      Items matches = by_folded_name_[casefold(name)];
      if (matches.size() > 1) std::erase_if(matches, [&](int i) { return names_[i] != name; });
      if (matches.size() == 1) {
        if (seen.insert(matches.front()).second) found.push_back(matches.front());
      } else if (several && parts_.contains(casefold(name))) {
        std::ranges::copy_if(parts_[casefold(name)], std::back_inserter(found),
                             [&](int i) { return seen.insert(i).second; });
      } else if (by_folded_name_[casefold(name)].empty()) {
        problems_.add(fmt::format("{} has no column {}", header_.place.file, ticked(name)),
                      places_.of(key), fix_for_unknown(name));
      } else {
        problems_.add(fmt::format("several columns are named {}", ticked(name)), header_.place,
                      "give each column a name of its own");
      }
    }
    return found;
  }

  std::optional<int> find_optional(const std::string& name, const std::string& key) {
    const Items found = name.empty() ? Items{} : find({name}, key, false);
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  /// Splits each entry at its commas, unless a column has just that name.
  Names split_lists(const Names& entries) {
    Names names;
    for (const std::string& entry : entries) {
      if (!by_folded_name_[casefold(entry)].empty()) {
        names.push_back(entry);
      } else {
        std::ranges::move(entries_of_list(entry), std::back_inserter(names));
      }
    }
    return names;
  }

  /// The column that the job names, or else the one with ordq's own name for it.
  std::optional<int> find_reserved(const std::string& name, const std::string& role) {
    const bool present = !by_folded_name_["ordq_" + role].empty();
    return find_optional(name.empty() && present ? "ordq_" + role : name, "data." + role);
  }

 private:
  [[nodiscard]] Message fix_for_unknown(const std::string& name) const {
    if (header_.numbered) {
      return fmt::format("without a header, give a column's number from 1 to {}", names_.size());
    }
    if (header_.place.line == 0) {
      Names reachable = names_;
      std::ranges::copy(header_.within_lists, std::back_inserter(reachable));
      // A list of objects is seldom wanted as a whole.
      for (const std::string& inner : header_.within_lists)
        if (const std::size_t end = inner.rfind("[0]."); end != std::string::npos)
          std::erase(reachable, inner.substr(0, end));
      return suggest(name, reachable, "it has");
    }
    if (std::ranges::all_of(names_, is_formatted_number) || parse_number(name)) {
      return "if the file has no header, set " + option("header", {false}) +
             " and give the column's number from 1";
    }
    return suggest(name, names_, fmt::format("line {} names", header_.place.line));
  }

  const Names& names_;
  const TableHeader& header_;
  const Places& places_;
  Problems& problems_;
  std::map<std::string, Items> by_folded_name_;
  std::map<std::string, Items> parts_;  ///< Such as `X[0]` of `X`, and `user.age` of `user`.
};

}  // namespace

bool is_nameless(const std::string& name) { return name.empty() || name.starts_with("Unnamed: "); }

ColumnRoles assign_roles(const TableHeader& header, const DataSpec& spec, const Places& places,
                         Notices& notices) {
  Problems problems;
  const Names& names = header.names;
  ColumnFinder finder(header, places, problems);
  const Items label = finder.find({spec.label}, "data.label", false);
  problems.throw_if_any();  // Without the label, the header itself is in doubt.

  const Items dropped = finder.find(spec.drop, "data.drop");
  ColumnRoles roles{.label = label.front(),
                    .indicators = finder.find(spec.indicators, "data.labels", false),
                    .group = finder.find_optional(spec.group, "data.group"),
                    .weight = finder.find_optional(spec.weight, "data.weight"),
                    .strata = finder.find_optional(spec.strata, "data.strata"),
                    .cluster = finder.find_optional(spec.cluster, "data.cluster"),
                    .domain = finder.find_optional(spec.domain, "data.domain"),
                    .text = finder.find_optional(spec.text, "data.text"),
                    .pool = finder.find_reserved(spec.pool, "pool"),
                    .holdout = finder.find_reserved(spec.holdout, "holdout"),
                    .features = finder.find(spec.features, "data.features"),
                    .categorical = finder.find(spec.categorical, "data.categorical")};
  const Items answers = finder.find(finder.split_lists(spec.predictions), "data.predictions");
  const auto is_label = [&](std::optional<int> column) {
    return column == roles.label || std::ranges::count(roles.indicators, column) > 0;
  };
  if (std::ranges::any_of(answers, is_label)) {
    problems.add("the label is among the predictions", {},
                 "remove it from " + option("predictions"));
  } else if (answers.size() == 1) {
    roles.text = answers.front();
  } else if (!answers.empty()) {
    roles.features = roles.answers = answers;
  }
  if (roles.weight && (is_label(roles.weight) || roles.weight == roles.text))
    problems.add("the weight cannot be the label or the text", {}, "name another column");
  if (std::ranges::any_of(roles.features, is_label)) {
    problems.add("the label is among the features", places.of("data.features"),
                 "remove it from " + option("features"));
  }
  if (is_label(roles.group)) {
    problems.add("the label cannot be the group", places.of("data.group"),
                 "name a column such as an author or a post");
  }
  if (is_label(roles.text))
    problems.add("the label cannot be the text", places.of("data.text"), "name another column");
  problems.throw_if_any();

  std::ranges::copy(header.categorical, std::back_inserter(roles.categorical));
  if (roles.text) std::erase(roles.features, *roles.text);
  for (int i = 0; spec.features.empty() && answers.empty() && !roles.text && i < count_of(names);
       ++i) {
    if (is_label(i) || i == roles.group || i == roles.weight || i == roles.strata ||
        i == roles.cluster || i == roles.pool || i == roles.holdout ||
        std::ranges::count(dropped, i) > 0)
      continue;
    if (std::ranges::count(header.auxiliary, i) > 0) {
      notices.push_back(omission(fmt::format("column {} is left out; ", ticked(names[i])) +
                                 option("group") + " can use it"));
    } else if (is_nameless(names[i])) {
      notices.push_back(omission(fmt::format("column {} has no name and is left out", i + 1)));
    } else {
      roles.features.push_back(i);
    }
  }
  return roles;
}

}  // namespace ordq
