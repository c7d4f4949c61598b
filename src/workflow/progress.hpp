#pragma once

// How far a run has come, and what the rest of it will need.

#include "workflow/plan.hpp"

namespace ordq {

struct Count {
  std::int64_t done = 0;
  std::int64_t total = 0;

  void add(bool is_done) {
    done += is_done ? 1 : 0;
    ++total;
  }
  [[nodiscard]] std::int64_t left() const { return total - done; }
  [[nodiscard]] bool complete() const { return done == total; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & done & total;
  }
};

/// How far a job's plans have come, over all repeats.
struct Progress {
  Count embedded{};   ///< Blocks of texts.
  Count fits{};       ///< Single fits.
  Count validated{};  ///< Trials.
  Count tested{};     ///< Winners, one for each row, protocol and selection measure.

  struct RowProgress {
    std::string name{};
    Count validated{};
    Count tested{};
    int failed = 0;

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive & name & validated & tested & failed;
    }
  };
  std::vector<RowProgress> rows{};
  Names failures{};  ///< Each failed trial with its cause.

  /// "embedding", "fitting", "validating" or "testing".
  [[nodiscard]] std::string_view phase() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & embedded & fits & validated & tested & rows & failures;
  }
};

Progress progress_of(const Plans& plans);

/// Whether all winners of the row have been chosen and tested.
bool has_finished(const Plan& plan, int repeat, int row);

/// A guess of the work that is left, in seconds of one thread.
double seconds_left(const Plans& plans);

/// What a run will need, estimated before it starts.
struct ResourceEstimate {
  std::int64_t tasks = 0;
  double worker_bytes = 0;  ///< The peak memory of a rank.
  double leader_bytes = 0;  ///< That of rank 0, which also reads the data and builds the result.
  double python_bytes = 0;  ///< What each thread's Python worker adds to both, if it has one.
};

/// Whether its tasks need a Python worker.
bool calls_python(const Study& study);

/// A Python worker counts as the largest that this process has had. `threads` are those of one
/// rank.
ResourceEstimate estimate_resources(std::span<const StudyInputs> studies, const Plans& plans,
                                    int threads);

}  // namespace ordq
