#pragma once

#include "core/params.hpp"

namespace ordq {

/// A key that the job reader asks for.
struct JobKey {
  std::string table;  ///< Its dotted path, which is empty at the top level.
  Param param;
  std::string default_text;  ///< In Markdown; empty if it has no default.
};

/// Every key but the parameters of methods and classifiers, in the order in which they are read.
/// A table that the user names is called `NAME`.
std::vector<JobKey> job_keys();

}  // namespace ordq
