#pragma once

// What the printed forms of a table share.

#include "report/comparison.hpp"

namespace ordq {

/// "APP-OQ".
std::string protocol_label(const std::string& name);

/// What stands over a column, beside its data set: the protocol, and the measure if there are
/// several. Where the columns are methods, it is the method.
std::string column_label(const Comparison& table, const ScoreColumn& column);

/// The same in one line with its data set.
std::string column_heading(const Comparison& table, const ScoreColumn& column);

/// "0.0330 ± 0.008", then the spread in brackets if there are repeats; or "0.0330 (+4.4%)".
std::string score_text(const Score& score, bool latex = false);

/// "Mean test NMD".
std::string title_of(const Comparison& table);
std::string row_heading(const Comparison& table);

/// The sentences under a table. `emphasis` names how the best methods are marked.
Names footnotes_of(const Comparison& table, std::string_view emphasis, bool latex = false);

}  // namespace ordq
