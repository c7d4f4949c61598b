#pragma once

#include "report/page/page.hpp"
#include "store/result.hpp"

namespace ordq {

/// If `measure` is empty, the figures show each job's first.
Page report_on(const std::vector<Result>& results, const std::string& measure);

}  // namespace ordq
