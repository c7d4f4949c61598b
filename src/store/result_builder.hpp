#pragma once

#include "workflow/plan.hpp"

namespace ordq {

/// The content of a result for each plan, all of which are done. `software` adds names and
/// versions.
std::vector<Record> build_results(const Plans& plans,
                                  const std::map<std::string, std::string>& software);

}  // namespace ordq
