#include "workflow/job/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ordq {
namespace {

using enum JobNode::Kind;

std::string describe(const JobNode& node) {
  if (node.kind == kValue) return ticked(toml_value(node.value));
  return node.kind == kList ? "a list" : "a table";
}

}  // namespace

JobSection::JobSection(const JobNode& node, std::string path, std::string title, Places& places,
                       Problems& problems)
    : node_(&node),
      path_(std::move(path)),
      title_(std::move(title)),
      places_(&places),
      problems_(&problems) {
  if (!node.key_place.file.empty()) places.set(path_, node.key_place);
  // Each key would hold a copy of a huge name. Without a place of its own it has the table's.
  constexpr std::size_t kLongestPath = 1000;
  if (path_.size() > kLongestPath) return;
  for (const JobNode& child : node.children) {
    places.set(path_of(child.name), child.kind == kTable ? child.key_place : child.value_place);
  }
}

std::string JobSection::path_of(const std::string& key) const {
  return path_.empty() || key.empty() ? path_ + key : fmt::format("{}.{}", path_, key);
}

const JobNode* JobSection::ask(const std::string& key) {
  if (std::ranges::count(known_, key) == 0) known_.push_back(key);
  return find_named(node_->children, key);
}

std::optional<Value> JobSection::accept(const Param& param, const JobNode& node) {
  std::optional<Value> value = node.kind == kValue ? param.accept(node.value) : std::nullopt;
  const auto* word = std::get_if<std::string>(&node.value);
  if (value && (word == nullptr || is_text(*word))) return value;
  problems_->add(fmt::format("`{}` cannot be {}", param.name, describe(node)), node.value_place,
                 word != nullptr && !param.choices.empty()
                     ? suggest(*word, param.choices, "the choices are")
                     : "give " + param.requirement());
  return std::nullopt;
}

void JobSection::read(const OptionTable& keys) {
  for (const Option& key : keys) {
    if (const std::vector<Value> given = values_of(key); !given.empty()) key.set(given);
    for (const std::string& other : key.excludes) allow_one_of({other, key.name});
  }
}

std::vector<Value> JobSection::values_of(const Option& key) {
  const JobNode* node = ask(key.name);
  if (node == nullptr) return {};
  if (key.is_list()) {
    const bool are_numbers = std::holds_alternative<Reals*>(key.field);
    return are_numbers || !key.choices.empty() ? values(key.param(), are_numbers) : names(key.name);
  }
  if (key.is_column) {
    std::vector<Value> columns = names(key.name);
    if (columns.size() < 2) return columns;
    reject(key.name, fmt::format("`{}` cannot be a list", key.name), "name one column");
    return {};
  }
  const std::optional<Value> value = accept(key.param(), *node);
  return value ? std::vector{*value} : std::vector<Value>();
}

std::vector<const JobNode*> JobSection::elements(const std::string& key) {
  const JobNode* node = ask(key);
  if (node == nullptr) return {};
  if (node->kind != kList) return {node};
  std::vector<const JobNode*> found;
  found.reserve(node->children.size());
  for (const JobNode& element : node->children) found.push_back(&element);
  if (found.empty())
    reject(key, fmt::format("the list `{}` is empty", key), "add a value, or remove the key");
  return found;
}

std::vector<Value> JobSection::values(const Param& param, bool may_repeat) {
  std::vector<Value> found;
  std::set<Value> seen;
  for (const JobNode* element : elements(param.name)) {
    const std::optional<Value> value = accept(param, *element);
    if (value && (may_repeat || seen.insert(*value).second)) found.push_back(*value);
  }
  return found;
}

std::vector<const JobNode*> JobSection::unasked() const {
  std::vector<const JobNode*> nodes;
  for (const JobNode& child : node_->children) {
    if (!knows(child.name)) nodes.push_back(&child);
  }
  return nodes;
}

std::vector<Value> JobSection::names(const std::string& key) {
  std::vector<Value> found;
  std::set<std::string> seen;
  for (const JobNode* element : elements(key)) {
    const std::string text = to_text(element->value);
    if (element->kind != kValue || !is_text(text)) {
      problems_->add(fmt::format("`{}` cannot hold {}", key, describe(*element)),
                     element->value_place, "give a name in quotes, or a number");
    } else if (!seen.insert(text).second) {
      problems_->add(fmt::format("`{}` lists {} twice", key, ticked(text)), element->value_place,
                     "remove one of them");
    } else {
      found.emplace_back(text);
    }
  }
  return found;
}

Axes JobSection::axes(const ParamTable& table) {
  Axes found;
  for (const Param& param : table) {
    std::vector<Value> given = values(param);
    if (given.empty()) continue;
    if (param.only_with) {
      const auto& [other, needed] = *param.only_with;
      const Axis* axis = find_named(found, other);
      if (axis == nullptr ? find_named(table, other)->default_value != needed
                          : std::ranges::count(axis->values, needed) == 0)
        reject(param.name, fmt::format("`{}` has no effect here", param.name),
               fmt::format("remove it, or set `{} = {}`", other, toml_value(needed)));
    }
    found.push_back({.name = param.name, .values = std::move(given)});
  }
  return found;
}

JobSection JobSection::section(const std::string& key) {
  static const JobNode empty;
  const JobNode* node = ask(key);
  if (node != nullptr && node->kind != kTable) {
    reject(key, fmt::format("`{}` must be a table, not {}", key, describe(*node)),
           fmt::format("put its keys under a line `[{}]`", path_of(toml_key(key))));
    node = nullptr;
  }
  return {node != nullptr ? *node : empty, path_of(key), fmt::format("[{}]", path_of(key)),
          *places_, *problems_};
}

std::vector<JobSection> JobSection::subsections(std::string_view noun) {
  std::vector<JobSection> sections;
  for (const JobNode& child : node_->children) {
    JobSection entry = section(child.name);
    entry.title_ = fmt::format("{} {}", noun, ticked(child.name));
    if (child.kind == kTable) sections.push_back(std::move(entry));
  }
  return sections;
}

void JobSection::reject(const std::string& key, std::string cause, std::string fix) {
  problems_->add(std::move(cause), place_of(key), std::move(fix));
}

void JobSection::require_name(const std::string& key, const std::string& name) {
  if (!trim(name).empty() && std::ranges::none_of(name, [](unsigned char c) { return c < ' '; }))
    return;
  reject(key, fmt::format("{} cannot be a name", ticked(name)), "give one line of text");
}

void JobSection::allow_one_of(const Names& keys) {
  Names present = keys;
  std::erase_if(present, [&](const std::string& key) { return !has(key); });
  if (present.size() < 2) return;
  reject(present.back(), fmt::format("{} exclude each other", listed(present)), "keep one of them");
}

void JobSection::reject_unknown_keys() {
  for (const JobNode* child : unasked()) {
    problems_->add(fmt::format("{} has no key {}", title_, ticked(child->name)), child->key_place,
                   suggest(child->name, known_, "its keys are"));
  }
}

}  // namespace ordq
