#pragma once

#include "infer/findings.hpp"
#include "report/page/page.hpp"

namespace ordq {

/// What `estimate` has found, for a reader who does not know ordq. The findings have intervals.
/// `method` describes the model, and `notices` are the warnings and notes that hold for all
/// samples.
Page findings_page(const Findings& findings, const std::string& method, const Notices& notices);

}  // namespace ordq
