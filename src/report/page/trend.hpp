#pragma once

// Figures of what `estimate` has found. `samples` are positions among the findings' samples, and
// `rows` among their quantities.

#include "figure/figure.hpp"
#include "infer/findings.hpp"

namespace ordq {

/// Each quantity along the samples, with its interval if it has one. Within one series, gaps in
/// time show as such. The quantities must all be shares, or be the mean alone.
figure::Figure trend_figure(const Findings& findings, const Items& samples, const Items& rows);

/// One quantity with its interval, in a line for each sample.
figure::Figure ranking_figure(const Findings& findings, const Items& samples, int row);

}  // namespace ordq
