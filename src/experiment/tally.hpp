#pragma once

#include "experiment/plan.hpp"

namespace ordq {

struct Count {
  std::int64_t done = 0;
  std::int64_t total = 0;

  void add(bool is_done) {
    done += is_done ? 1 : 0;
    ++total;
  }
  [[nodiscard]] bool complete() const { return done == total; }
};

/// How far a plan has come, over all repeats.
struct Tally {
  Count fits{};
  Count validated{};  ///< Trials.
  Count tested{};     ///< Winners, one for each row, protocol and selection measure.

  struct RowTally {
    Count validated{};
    Count tested{};
    int failed = 0;
  };
  std::vector<RowTally> rows{};
  Names failures{};  ///< Each failed trial with its cause.

  /// "fitting", "validating" or "testing".
  [[nodiscard]] std::string_view phase() const;
};

Tally tally_of(const Study& study, const Plan& plan);

}  // namespace ordq
