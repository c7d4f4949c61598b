#pragma once

// A model is all that a method needs from the training pool: something that scores items, and
// labelled items on which it was measured. It is put together from fits, which models share.

#include <optional>

#include "classify/class_moments.hpp"
#include "classify/classifier.hpp"
#include "classify/committee.hpp"
#include "classify/division.hpp"

namespace ordq {

/// The binary problem of the classes low..last_left against last_left+1..high.
struct Dichotomy {
  int low;
  int last_left;
  int high;
};

/// Builds one classifier from binary ones.
struct Combination {
  std::string name;
  /// The binary problems, given the class sizes of the fitting items.
  std::vector<Dichotomy> (*dichotomies)(const std::vector<int>& sizes);
  /// What the hold-out says of how to join `parts`, which are fitted on those problems; may be
  /// null.
  Reals (*assess)(const std::vector<ClassifierPtr>& parts, const TrainingSet& held_out) = nullptr;
  ClassifierPtr (*join)(const std::vector<Dichotomy>& dichotomies, std::vector<ClassifierPtr> parts,
                        const Reals& assessment);
};

struct ModelSpec {
  ClassifierSpec classifier;
  /// Nothing if the method does not measure the classifier.
  std::optional<Validation> validation{};
  const Combination* combination = nullptr;
  Committee committee{};
  /// Makes the fits on the folds an ensemble, whose scores always include those of each member.
  bool keeps_members = false;
  bool measures_drift = false;  ///< It needs `keeps_members`.

  /// If so, `validation` must hold the ensemble's folds: they both measure and score the samples.
  [[nodiscard]] bool is_ensemble() const;
  /// Whether the classifier's `ensemble` takes the place of the method's `holdout` and `folds`.
  [[nodiscard]] bool overrides_validation() const;
  /// Whether the scores of new items include their probes. Another model's output has none.
  [[nodiscard]] bool has_probes() const;
  /// How its fits divide the pool.
  [[nodiscard]] Validation division() const { return validation.value_or(Validation{}); }
  [[nodiscard]] Key key() const;
};

/// One call of a classifier's `fit`.
struct FitSpec {
  ClassifierSpec classifier;
  Validation validation{};
  int part = 0;  ///< Of the division by `validation`.
  std::optional<Dichotomy> dichotomy{};
  Committee committee{};

  [[nodiscard]] Key key() const;
};

/// The labels of the training pool, and its divisions. Threads may share it.
class TrainingPool {
 public:
  /// If `held_out` is not empty, its items with a 1 are the hold-out of any size.
  TrainingPool(Strata strata, const Key& seed, Labels held_out = {})
      : strata_(std::move(strata)), seed_(seed), held_out_(std::move(held_out)) {}

  [[nodiscard]] const Strata& strata() const { return strata_; }
  [[nodiscard]] const Key& seed() const { return seed_; }
  [[nodiscard]] const std::vector<Part>& parts(const Validation& validation) const;
  /// Of the items that those parts score, in the order of a labelled set: part after part.
  [[nodiscard]] Strata scored(const Validation& validation) const;
  /// Uses these parts in place of random ones.
  void impose(const Validation& validation, const std::vector<Part>& parts);

 private:
  Strata strata_;
  Key seed_;
  Labels held_out_;
  Memo<Validation, std::vector<Part>> divisions_;
};

/// The labelled set L, as a model scores it.
struct Labelled {
  Vector training_shares{};  ///< Of the whole training pool.
  Labels labels{};           ///< Empty if the model was not measured.
  Scores scores{};
  /// If the model measures drift. Only these moments are kept, and no item's features.
  std::optional<ClassMoments> probes{};
  /// How many items are worth one independent item, where they come in groups or copies.
  double design_effect = 1;

  [[nodiscard]] int classes() const { return count_of(training_shares); }
};

struct Model {
  ClassifierPtr classifier;
  Labelled labelled;
};

std::vector<FitSpec> fits_of(const ModelSpec& model, const TrainingPool& pool);

Record run_fit(const FitSpec& fit, const TrainingPool& pool, const Features& features);

/// A rough guess of the seconds that `run_fit` takes.
double fit_cost(const FitSpec& fit, const TrainingPool& pool, Index features);

/// All that the model's classifier needs to score new items, from the same arguments as `assemble`.
Record scorer_state(const ModelSpec& model, const std::vector<Record>& states,
                    const TrainingPool& pool, const Features& features);
ClassifierPtr restore_scorer(const ModelSpec& model, const Record& state);

/// `states` are the results of `fits_of(model, pool)`, in that order.
Model assemble(const ModelSpec& model, const std::vector<Record>& states, const TrainingPool& pool,
               const Features& features);

}  // namespace ordq
