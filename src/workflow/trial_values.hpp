#pragma once

#include "engine/artifact.hpp"
#include "infer/questions.hpp"
#include "infer/recipe.hpp"
#include "measure/measures.hpp"
#include "workflow/sample_set.hpp"

namespace ordq {

/// What a trial gives on some samples.
struct TrialValues {
  /// A row for each sample. In validation these are its errors by measure, and with intervals their
  /// coverage, width and miss. In the test they are its estimate, and the intervals' ends.
  Matrix values{};
  std::int64_t unconverged = 0;  ///< The samples on which the solver did not converge.

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & values & unconverged;
  }
};

/// Those of several blocks, one after the other.
TrialValues stacked(std::span<const Artifact> blocks);

/// What each task that evaluates a trial is told.
struct EvaluationArguments {
  Recipe recipe{};
  Key trial{};
  Questions questions{};
  Stage stage = Stage::kValidation;
  Names measures{};
  /// For each class of the samples, its number among those of the labelled set, or -1 if that lacks
  /// it. Empty if it lacks none.
  Labels known_classes{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & recipe & trial & questions & stage & measures & known_classes;
  }
};

/// Turns a block's estimates into its values.
class TrialRecorder {
 public:
  TrialRecorder(const EvaluationArguments& arguments, int samples);

  /// For each row in turn. Throws std::runtime_error if the estimate is not finite.
  void add(int row, const Estimate& estimate, Shares truth, int size);

  TrialValues found;

 private:
  /// With 0 for the classes that the labelled set lacks.
  [[nodiscard]] Vector for_all_classes(Vector values) const;

  Labels known_classes_;
  bool validating_;
  std::vector<Measure> measures_;
  int samples_;
};

/// The values of a block of the samples, from all its estimates.
TrialValues recorded(const EvaluationArguments& arguments, std::span<const Estimate> estimates,
                     const SampleSet& samples, int block);

}  // namespace ordq
