#pragma once

// A job file as a tree of values that know their places. The only code that parses TOML.

#include "core/error.hpp"
#include "core/params.hpp"

namespace ordq {

struct JobNode {
  enum class Kind : std::uint8_t { kValue, kList, kTable };

  std::string name{};
  Kind kind = Kind::kTable;
  Value value{};
  std::vector<JobNode> children{};  ///< In the file's order.
  Place key_place{};
  Place value_place{};
};

/// Parses the text and applies the `KEY=VALUE` overrides. Throws InputError on bad syntax.
JobNode parse_job_tree(std::string_view text, const std::string& path, const Names& overrides);

/// A value or a key as TOML writes it.
std::string toml_value(const Value& value);
std::string toml_key(const std::string& key);

}  // namespace ordq
