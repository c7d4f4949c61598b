#pragma once

// The options that say how labelled data are read. A job's keys, the flags of `fit`, the fields of
// the API and their help all derive from this one table.

#include "core/params.hpp"
#include "data/data_spec.hpp"

namespace ordq {

/// A column's name, which a job may write as a number.
struct ColumnName {
  std::string* name;

  std::string& operator*() const { return *name; }
};

/// Where an option's value is kept in a `DataSpec`, whose initial value is the default.
using DataField = std::variant<std::string*, ColumnName, Names*, Reals*, int*, bool*,
                               std::optional<bool>*, std::optional<char>*>;

struct DataOption {
  std::string name;  ///< Its key in a job.
  DataField (*field)(DataSpec& spec);
  std::string flag{};  ///< Empty if only a job has it. That of a truth value sets it to false.
  std::string help{};  ///< Of the flag.
  Range range{};
  Names choices{};
  std::string needs{};         ///< The key without which it has no effect.
  std::string description{};   ///< Of the key, in the reference; without one, `help` serves.
  std::string default_text{};  ///< In words, where the field's initial value does not tell it.
};

/// All but `bins`, which is a table of its own in a job, and the keys of a study's training pool.
const std::vector<DataOption>& data_options();

/// Whether the option differs from its default.
bool is_given(const DataOption& option, DataSpec spec);

/// `--no-header`. An option that is not in the table has the flag of its own name.
std::optional<std::string> as_flag(const OptionRef& option);

/// Sets of keys of which at most one may be given.
const std::vector<Names>& exclusive_data_keys();

/// Trims the names of the classes, and notes what is wrong with the rule that makes them.
void check_class_rule(ClassRule& rule, const Places& places, Problems& problems);

}  // namespace ordq
