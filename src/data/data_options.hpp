#pragma once

// The options that say how labelled data are read.

#include "core/option.hpp"
#include "data/data_spec.hpp"

namespace ordq {

/// All but `bins`, which is a table of its own in a job, and the keys of a study's training pool.
/// `excludes` may name those too.
OptionTable data_options(DataSpec& spec);

/// Those of them that say how any file is parsed.
OptionTable reading_options(DataSpec& spec);

/// `--no-header`. An option that is not in the table has the flag of its own name.
std::optional<std::string> as_flag(const OptionRef& option);

/// Trims the names of the classes, and notes what is wrong with the rule that makes them.
void check_class_rule(ClassRule& rule, const Places& places, Problems& problems);

}  // namespace ordq
