#pragma once

// The headings, titles and notes of a table.

#include "report/cells.hpp"

namespace ordq {

/// "APP-OQ".
std::string protocol_label(const std::string& name);

/// What stands over a column, beside its data set: the protocol, and the measure if there are
/// several. Where the columns are methods, it is the method.
std::string column_label(const Comparison& table, const ScoreColumn& column);

/// The same in one line with its data set.
std::string column_heading(const Comparison& table, const ScoreColumn& column);

inline std::string_view plus_minus(bool latex) { return latex ? "$\\pm$" : "±"; }

/// "Mean test NMD".
std::string title_of(const Comparison& table);
std::string row_heading(const Comparison& table);

/// The sentences under a table, escaped.
Names footnotes_of(const Comparison& table, const Dialect& dialect);

/// Those of them that name the data sets outside its standings.
Names notes_on_left_out(const Comparison& table, const Dialect& dialect);

/// What Friedman's test says, and if the ranks differ, Nemenyi's critical difference.
std::string verdict_on(const Standings& standings);

}  // namespace ordq
