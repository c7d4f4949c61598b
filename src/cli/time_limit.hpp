#pragma once

#include <string>

namespace ordq::cli {

/// The seconds in `90`, `90s`, `30m`, `2h`, `1d`, or in SLURM's `MM:SS`, `HH:MM:SS` and
/// `D-HH:MM:SS`. Infinite for an empty text. Throws InputError for anything else.
double parse_time_limit(const std::string& text);

}  // namespace ordq::cli
