#pragma once

#include "store/result.hpp"
#include "table/table.hpp"

namespace ordq {

/// Winners' test estimates, a row for each sample and class.
void write_estimates(const Result& result, const std::vector<Contest>& contests,
                     const TableSink& sink);

/// The classes that a submission numbers 0, 1 and so on.
Items submission_order(const Result& result);

/// One winner's test estimates in LeQua's format.
Table submission_table(const Result& result, const Contest& contest);

}  // namespace ordq
