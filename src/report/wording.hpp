#pragma once

// What the printed forms of a table share.

#include "report/comparison.hpp"

namespace ordq {

/// What stands over a column, beside its data set: the protocol, and the measure if there are
/// several.
std::string column_label(const Comparison& table, const ScoreColumn& column);

/// "0.0330 ± 0.008", then the spread in brackets if there are repeats. `plus_minus` is the sign.
std::string score_text(const Score& score, std::string_view plus_minus, bool leading_zeros = true);

/// "Mean test NMD".
std::string title_of(const Comparison& table);

/// The sentences under a table. `emphasis` names how the best methods are marked.
Names footnotes_of(const Comparison& table, std::string_view emphasis, std::string_view plus_minus);

}  // namespace ordq
