#include "workflow/job/datasets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "data/paths.hpp"
#include "workflow/job/keys.hpp"

namespace ordq {
namespace {

const JobNode* child_of(const JobNode& table, std::string_view key) {
  return find_named(table.children, key);
}

bool names_a_source(const JobNode& table) {
  return child_of(table, "path") != nullptr || child_of(table, "generator") != nullptr;
}

/// These keys name files that go with one `path`.
bool is_companion_of_path(const JobNode& key) {
  return key.name == "validation_path" || key.name == "test_path" || key.name == "label_path";
}

/// An own key also removes the shared keys that it excludes, and an empty list only removes.
JobNode overridden(JobNode shared, const JobNode& own) {
  if (names_a_source(own)) std::erase_if(shared.children, is_companion_of_path);
  JobForm form;
  const OptionTable options = data_keys(form);
  for (const JobNode& key : own.children) {
    std::erase_if(shared.children, [&](const JobNode& other) {
      return other.name == key.name || exclude_each_other(options, key.name, other.name);
    });
  }
  std::ranges::copy_if(own.children, std::back_inserter(shared.children), [](const JobNode& key) {
    return key.kind != JobNode::Kind::kList || !key.children.empty();
  });
  shared.key_place = own.key_place;
  return shared;
}

/// A table for each file, named after it; empty if the path is no pattern.
std::vector<DatasetTable> matched_by(const JobNode& data, const std::string& folder) {
  const JobNode* path = child_of(data, "path");
  const auto* pattern = path != nullptr ? std::get_if<std::string>(&path->value) : nullptr;
  if (pattern == nullptr) return {};
  std::vector<DatasetTable> tables;
  for (const std::string& file : files_matching(*pattern, folder, path->value_place)) {
    if (!is_text(file))
      throw InputError("the pattern matches a file whose name is not UTF-8", path->value_place,
                       "rename that file");
    tables.push_back({.name = stem_of(file), .data = data});
    std::ranges::find(tables.back().data.children, "path", &JobNode::name)->value = file;
  }
  const auto companion = std::ranges::find_if(data.children, is_companion_of_path);
  if (tables.size() > 1 && companion != data.children.end()) {
    throw InputError(ticked(companion->name) + " would serve every file that the pattern matches",
                     companion->key_place,
                     "move it to a table `[datasets.NAME]` for each data set");
  }
  return tables;
}

void require_table(const JobNode& node, const std::string& path) {
  if (node.kind == JobNode::Kind::kTable) return;
  throw InputError(fmt::format("{} must be a table", ticked(path)), node.value_place,
                   "give each data set a table, as `[datasets.NAME]` with its `path`");
}

void require_distinct(const std::vector<DatasetTable>& tables, const Place& place) {
  if (count_of(tables) > kMostDatasets) {
    throw InputError(fmt::format("the job has more than {}", counted(kMostDatasets, "data set")),
                     place, "narrow the pattern, or split the job");
  }
  std::set<std::string> names;
  for (const DatasetTable& table : tables) {
    if (names.insert(table.name).second) continue;
    throw InputError("two data sets are named " + ticked(table.name), table.data.key_place,
                     "narrow the pattern, or give one of them another name in `[datasets.NAME]`");
  }
}

JobNode* node_at(JobNode& job, std::string_view table, std::string_view key) {
  const auto own = std::ranges::find(job.children, table, &JobNode::name);
  if (own == job.children.end()) return nullptr;
  const auto node = std::ranges::find(own->children, key, &JobNode::name);
  return node == own->children.end() ? nullptr : &*node;
}

Reals numbers_in(const JobNode& list) {
  Reals numbers;
  for (const JobNode& entry : list.children) {
    const std::optional<Value> number = real_param("", 0, {}).accept(entry.value);
    if (!number || std::ranges::count(numbers, std::get<double>(*number)) > 0)
      throw InputError(fmt::format("the list `{}` must hold distinct numbers", list.name),
                       entry.value_place, "remove this entry");
    numbers.push_back(std::get<double>(*number));
  }
  return numbers;
}

/// A list, and the node of the job in which its entries take turns.
struct SweptKey {
  JobNode* node;
  JobNode list;
  Reals numbers;
};

void visit_combinations(const JobNode& job, std::span<const SweptKey> keys, const Sweep& sweep,
                        const SweepVisitor& visit) {
  if (keys.empty()) return visit(job, sweep);
  const auto& [node, list, numbers] = keys.front();
  for (int i = 0; const JobNode& entry : list.children) {
    *node = entry;
    node->name = list.name;
    Sweep longer = sweep;
    longer.keys.push_back(list.name);
    longer.values.push_back(numbers[i++]);
    visit_combinations(job, keys.subspan(1), longer, visit);
  }
}

}  // namespace

std::vector<DatasetTable> datasets_in(const JobNode& job, const std::string& folder) {
  const JobNode* given = child_of(job, "data");
  const JobNode shared = given != nullptr ? *given : JobNode{.name = "data"};
  std::vector<DatasetTable> tables = matched_by(shared, folder);
  const bool by_pattern = !tables.empty();
  const JobNode* named = child_of(job, "datasets");
  if (named != nullptr) require_table(*named, "datasets");
  const std::vector<JobNode> own_tables =
      named != nullptr ? named->children : decltype(own_tables){};

  // The file of [data] is a data set too, unless a named one takes it over.
  const JobNode* path = child_of(shared, "path");
  if (!by_pattern && !own_tables.empty() && names_a_source(shared) &&
      std::ranges::all_of(own_tables, names_a_source)) {
    const Value& source = (path != nullptr ? path : child_of(shared, "generator"))->value;
    tables.push_back({.name = stem_of(to_text(source)), .data = shared});
  }
  for (const JobNode& own : own_tables) {
    require_table(own, "datasets." + own.name);
    const JobNode data = overridden(shared, own);
    if (const auto same = std::ranges::find(tables, own.name, &DatasetTable::name);
        same != tables.end() && !names_a_source(own)) {
      same->data = overridden(same->data, own);
    } else if (by_pattern && !names_a_source(own)) {
      throw InputError(
          fmt::format("the data set {} has no file", ticked(own.name)), own.key_place,
          "give it a `path`, or " + suggest(own.name, names_of(tables), "name one of"));
    } else if (std::vector<DatasetTable> files = matched_by(data, folder); !files.empty()) {
      for (DatasetTable& file : files) tables.push_back({own.name + '-' + file.name, file.data});
    } else {
      tables.push_back({.name = own.name, .data = data});
    }
  }
  require_distinct(tables, job.key_place);
  return tables;
}

void for_each_sweep(JobNode job, const SweepVisitor& visit) {
  std::vector<SweptKey> keys;
  std::size_t studies = 1;
  for (const auto& [table, key] : {std::pair("data", "train"),
                                   {"data", "train_subset"},
                                   {"data", "label_noise"},
                                   {"samples", "size"},
                                   {"samples", "gold"}}) {
    JobNode* list = node_at(job, table, key);
    if (list == nullptr || list->kind != JobNode::Kind::kList || list->children.empty()) continue;
    studies *= list->children.size();
    if (studies > kMostDatasets)
      throw InputError(fmt::format("the lists make more than {} studies", kMostDatasets),
                       list->value_place, "list fewer values");
    keys.push_back({.node = list, .list = *list, .numbers = numbers_in(*list)});
  }
  visit_combinations(job, keys, {}, visit);
}

}  // namespace ordq
