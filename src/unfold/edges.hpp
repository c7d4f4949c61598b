#pragma once

#include "core/error.hpp"
#include "core/types.hpp"

namespace ordq {

/// `E0,E1,..`, or `LOW:HIGH:BINS` for equal bins, or that with `:log` for equal ratios. These throw
/// InputError at `source`, the option that gave the edges.
Vector parse_edges(const std::string& text, const std::string& source);
void require_ascending(const Vector& edges, const std::string& source);

/// `[0, 0.5)`, with as few digits as tell the edges apart.
Names names_of_bins(const Vector& edges);

/// Whether the edges grow by equal ratios rather than by equal steps.
bool is_geometric(const Vector& edges);

/// With `count` more bins at each end, which continue the step or the ratio of the outermost bin.
Vector extended(const Vector& edges, Index count);

}  // namespace ordq
