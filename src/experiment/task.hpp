#pragma once

#include "experiment/ledger.hpp"
#include "experiment/study.hpp"

namespace ordq {

/// One trial on one block of samples.
struct Unit {
  int trial = 0;
  int block = 0;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & trial & block;
  }
};

/// One fit, or else units that share a model and a stage.
struct Task {
  int id = 0;
  int repeat = 0;
  int fit = -1;
  int model = -1;
  Stage stage = Stage::kValidation;
  std::vector<Unit> units{};
  /// Where the rank keeps the model. If `fits` is not empty, they replace what the slot holds.
  int slot = 0;
  std::vector<Bytes> fits{};
  /// Where the samples are files, the units share one block, and these are its samples.
  std::vector<Bytes> samples{};

  [[nodiscard]] bool is_fit() const { return fit >= 0; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & id & repeat & fit & model & stage & units & slot & fits & samples;
  }
};

/// A failed piece of work is an outcome too. A unit's payload holds `values`, a row per sample:
/// the errors by measure in validation, and the estimate in the test. With intervals, their
/// coverage and width follow in validation, and their low and high ends in the test.
struct Outcome {
  int task = 0;
  std::vector<Entry> entries{};  ///< One for a fit, or one for each unit.
  Reals entry_seconds{};
  double seconds = 0;  ///< For the whole task, with loading the data and the model.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & task & entries & entry_seconds & seconds;
  }
};

}  // namespace ordq
