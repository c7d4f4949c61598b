#include "store/schema.hpp"

#include <toml++/toml.h>

#include <algorithm>

#include "schema_texts.hpp"

namespace ordq {
namespace {

Names listed_texts(toml::node_view<const toml::node> list) {
  Names texts;
  if (const toml::array* array = list.as_array()) {
    for (const toml::node& text : *array) texts.emplace_back(text.value_or(""));
  }
  return texts;
}

DatasetRule parse_rule(std::string_view name, const toml::table& keys) {
  const DatasetRule defaults;
  const bool is_index = keys.contains("index_of");
  return {.name = std::string(name),
          .type = keys["type"].value_or(""),
          .about = keys["about"].value_or(""),
          .axes = listed_texts(keys["axes"]),
          .least = keys["least"].value_or(is_index ? 0.0 : defaults.least),
          .most = keys["most"].value_or(defaults.most),
          .optional = keys["optional"].value_or(false),
          .added_later = keys["added_later"].value_or(false),
          .may_be_nan = keys["may_be_nan"].value_or(false),
          .shares = keys["shares"].value_or(false),
          .unique = keys["unique"].value_or(false),
          .one_of = listed_texts(keys["one_of"]),
          .member_of = keys["member_of"].value_or(""),
          .index_of = keys["index_of"].value_or("")};
}

/// One that it `extends` is among the `earlier` ones.
Schema parse_schema(std::string_view text, const std::vector<Schema>& earlier) {
  const toml::table root = toml::parse(text);
  Schema schema{.format = root["format"].value_or(""),
                .version = root["version"].value_or(0),
                .datasets = {}};
  for (const Schema& base : earlier) {
    if (base.format != schema.format || base.version != root["extends"].value_or(0)) continue;
    schema.datasets = base.datasets;
    schema.groups = base.groups;
  }
  for (const auto& [name, keys] : *root["datasets"].as_table()) {
    std::erase_if(schema.datasets,
                  [own = name.str()](const DatasetRule& rule) { return rule.name == own; });
    schema.datasets.push_back(parse_rule(name.str(), *keys.as_table()));
  }
  if (const toml::table* groups = root["groups"].as_table()) {
    for (const auto& [name, about] : *groups) schema.groups.emplace_back(name.str());
  }
  return schema;
}

}  // namespace

const std::vector<Schema>& all_schemas() {
  static const std::vector<Schema> schemas = [] {
    std::vector<Schema> parsed;
    parsed.reserve(kSchemaTexts.size());
    for (const auto& [file, text] : kSchemaTexts) parsed.push_back(parse_schema(text, parsed));
    return parsed;
  }();
  return schemas;
}

const Schema& schema_named(std::string_view format, int version) {
  return *std::ranges::find_if(all_schemas(), [&](const Schema& schema) {
    return schema.format == format && schema.version == version;
  });
}

void Schema::annotate(Record& record) const {
  for (const DatasetRule& rule : datasets) {
    if (!record.has(rule.name)) continue;
    record.set(rule.name + "@about", rule.about);
    if (!rule.axes.empty()) record.set(rule.name + "@DIMENSION_LABELS", rule.axes);
  }
}

}  // namespace ordq
