#include "data/label_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "table/cell_text.hpp"
#include "table/text_file.hpp"

namespace ordq {

Names names_from_label_map(const std::string& path, const Names& labels) {
  const std::string fix = "give each class one line: its name, a space, and its label";
  const TextFile file(path);
  if (!file.complete() || !is_text(file.text()))
    throw InputError("the label map is not UTF-8 text of under 2 MiB", {.file = path}, fix);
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
    const auto found = std::ranges::find(labels, canonical_name(label), canonical_name);
    if (found == labels.end())
      throw InputError(fmt::format("no item has the label {}", ticked(label)), place, fix);
    std::string& entry = names[found - labels.begin()];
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
