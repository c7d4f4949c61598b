#include "data/column_roles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/cell_text.hpp"

namespace ordq {
namespace {

class ColumnFinder {
 public:
  ColumnFinder(const Names& names, const Place& header, const Places& places, Problems& problems)
      : names_(names), header_(header), places_(places), problems_(problems) {
    for (int i = 0; i < count_of(names); ++i) by_folded_name_[fold(names[i])].push_back(i);
  }

  /// The columns that the job's `key` names. One that is not there is a problem.
  Items find(const Names& wanted, const std::string& key) {
    Items found;
    for (const std::string& name : wanted) {
      Items matches = by_folded_name_[fold(name)];
      if (matches.size() > 1) std::erase_if(matches, [&](int i) { return names_[i] != name; });
      if (matches.size() == 1) {
        if (std::ranges::count(found, matches.front()) == 0) found.push_back(matches.front());
      } else if (by_folded_name_[fold(name)].empty()) {
        problems_.add(fmt::format("{} has no column {}", header_.file, ticked(name)),
                      places_.of(key), fix_for_unknown(name));
      } else {
        problems_.add(fmt::format("several columns are named {}", ticked(name)), header_,
                      "give each column a name of its own");
      }
    }
    return found;
  }

  std::optional<int> find_optional(const std::string& name, const std::string& key) {
    const Items found = name.empty() ? Items{} : find({name}, key);
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

 private:
  [[nodiscard]] std::string fix_for_unknown(const std::string& name) const {
    if (header_.line == 0) {
      return fmt::format("without a header, give a column's number from 1 to {}", names_.size());
    }
    if (std::ranges::all_of(names_, is_formatted_number) || parse_number(name)) {
      return "if the file has no header, set `header = false` and give the column's number from 1";
    }
    return suggest(name, names_, fmt::format("line {} names", header_.line));
  }

  const Names& names_;
  const Place& header_;
  const Places& places_;
  Problems& problems_;
  std::map<std::string, Items> by_folded_name_;
};

}  // namespace

bool is_nameless(const std::string& name) { return name.empty() || name.starts_with("Unnamed: "); }

ColumnRoles assign_roles(const Names& names, const Place& header, const DataSpec& spec,
                         const Places& places, Notices& notices) {
  Problems problems;
  ColumnFinder finder(names, header, places, problems);
  const Items label = finder.find({spec.label}, "data.label");
  problems.throw_if_any();  // Without the label, the header itself is in doubt.

  const Items dropped = finder.find(spec.drop, "data.drop");
  ColumnRoles roles{.label = label.front(),
                    .group = finder.find_optional(spec.group, "data.group"),
                    .text = finder.find_optional(spec.text, "data.text"),
                    .features = finder.find(spec.features, "data.features"),
                    .categorical = finder.find(spec.categorical, "data.categorical")};
  if (std::ranges::count(roles.features, roles.label) > 0) {
    problems.add("the label is among the features", places.of("data.features"),
                 "remove it from `features`");
  }
  if (roles.group == roles.label) {
    problems.add("the label cannot be the group", places.of("data.group"),
                 "name a column such as an author or a post");
  }
  if (roles.text == roles.label)
    problems.add("the label cannot be the text", places.of("data.text"), "name another column");
  problems.throw_if_any();

  if (roles.text) std::erase(roles.features, *roles.text);
  for (int i = 0; spec.features.empty() && !roles.text && i < count_of(names); ++i) {
    if (i == roles.label || i == roles.group || std::ranges::count(dropped, i) > 0) continue;
    if (is_nameless(names[i])) {
      notices.push_back(fmt::format("note: column {} has no name and is left out", i + 1));
    } else {
      roles.features.push_back(i);
    }
  }
  return roles;
}

}  // namespace ordq
