#pragma once

#include "experiment/plan.hpp"

namespace ordq {

/// The content of a result file, for a plan that is done. `software` adds names and versions.
Record build_result(const Study& study, const Plan& plan, const Ledger& ledger,
                    std::map<std::string, std::string> software);

}  // namespace ordq
