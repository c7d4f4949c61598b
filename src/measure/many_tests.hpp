#pragma once

// Comparing many methods at once (Demšar, 2006).

#include "core/types.hpp"

namespace ordq {

/// Holm's adjustment: rejecting where these are below a level holds that level for all tests
/// together.
std::vector<double> holm(const std::vector<double>& p_values);

/// Each column's mean rank within the rows, 1 for the lowest; ties share their mean rank.
Vector mean_ranks(const Matrix& errors);

/// The p-value of Friedman's test that all columns rank alike, with the correction for ties.
double friedman_p_value(const Matrix& errors);

/// Nemenyi's least difference of two mean ranks that is significant at 5%.
double critical_difference(int methods, int datasets);

}  // namespace ordq
