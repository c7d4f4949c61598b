#pragma once

// A model is all that a method needs from the training pool: a classifier that scores items,
// and held-out labelled items with their scores. It is put together from fits, which models share.

#include <optional>

#include <limits>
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

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & low & last_left & high;
  }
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
  /// Nothing if the method needs no labelled set.
  std::optional<Validation> validation{};
  const Combination* combination = nullptr;
  Committee committee{};
  /// Makes the fits on the folds an ensemble, whose scores always include those of each member.
  bool keeps_members = false;
  bool measures_drift = false;

  /// If so, `validation` must hold the ensemble's folds, whose fits score both the labelled set and
  /// the samples.
  [[nodiscard]] bool is_ensemble() const;
  /// Whether the classifier's `ensemble` takes the place of the method's `holdout` and `folds`.
  [[nodiscard]] bool overrides_validation() const;
  /// Whether the scores of new items include their probes. Another model's output has none.
  [[nodiscard]] bool has_probes() const;
  /// How its fits divide the pool.
  [[nodiscard]] Validation division() const { return validation.value_or(Validation{}); }
  /// Whether scoring new items needs the training features too.
  [[nodiscard]] bool assesses_parts() const {
    return combination != nullptr && combination->assess != nullptr;
  }
  /// With the revisions of its classifier and its probes.
  [[nodiscard]] Key key() const;
};

/// One classifier or committee on one part of the training pool. It consists of single fits.
struct FitSpec {
  ClassifierSpec classifier;
  Validation validation{};
  int part = 0;  ///< Of the division by `validation`.
  std::optional<Dichotomy> dichotomy{};
  Committee committee{};

  [[nodiscard]] Key key() const;
  [[nodiscard]] int singles(int classes) const {
    return single_fits(committee, classifier, dichotomy ? 2 : classes);
  }
};

/// The labels of the training pool, and its divisions. Threads may share it.
class TrainingPool {
 public:
  TrainingPool() = default;
  /// If `held_out` is not empty, its items with a 1 are the hold-out of any size.
  TrainingPool(Strata strata, const Key& seed, Partition held_out = {})
      : strata_(std::move(strata)), seed_(seed), held_out_(std::move(held_out)) {}

  [[nodiscard]] const Strata& strata() const { return strata_; }
  [[nodiscard]] const Key& seed() const { return seed_; }
  [[nodiscard]] const std::vector<Part>& parts(const Validation& validation) const;
  /// The items that those parts score, in the order of a labelled set: part after part.
  [[nodiscard]] Items scored_items(const Validation& validation) const;
  [[nodiscard]] Strata scored(const Validation& validation) const {
    return strata_.subset(scored_items(validation));
  }
  /// Uses these parts in place of random ones.
  void impose(const Validation& validation, const std::vector<Part>& parts);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & strata_ & seed_ & held_out_;
  }

 private:
  Strata strata_;
  Key seed_;
  Partition held_out_;
  Memo<Validation, std::vector<Part>> divisions_;
};

/// Of the `Scores::losses` of the labelled rows.
struct UsualLoss {
  double mean = 0;
  double variance = 0;
  double rows = std::numeric_limits<double>::infinity();

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & mean & variance & rows;
  }
};

/// A smaller group says little about drift, and its mean would tell of single items' features.
inline constexpr int kLeastGroupSize = 10;
/// The positions of each group that is large enough, the largest first.
std::vector<Items> large_groups(const Partition& groups);

/// The real samples that a labelled set consists of.
struct LabelledGroups {
  Partition of_item{};  ///< -1 for an item in none of them; empty if there are none.
  Matrix probes{};      ///< The mean of each.

  /// The largest groups of these items, which have a row each in `item_probes`, if there are any.
  static LabelledGroups of(const Strata& strata, const Matrix& item_probes);
  [[nodiscard]] std::vector<Items> members() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & of_item & probes;
  }
};

/// The labelled set L, as a model scores it.
struct Labelled {
  Vector training_shares{};  ///< Of the whole training pool.
  Labels labels{};           ///< Empty if the model has no validation.
  Scores scores{};
  /// If the model measures drift. Only these moments are kept, and no item's features.
  std::optional<ClassMoments> probes{};
  /// Kish's design effect, where items come in groups or copies.
  double design_effect = 1;
  std::vector<double> weights{};  ///< The survey weight of each item, or empty.
  UsualLoss usual_loss{};
  LabelledGroups groups{};  ///< If the model measures drift.

  [[nodiscard]] int classes() const { return count_of(training_shares); }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & training_shares & labels & scores & probes & design_effect & weights;
    archive & usual_loss & groups;
  }
};

/// Kish's design effect: how much more a mean varies than if the items were independent. It is the
/// larger of that of the class shares and that of the scores within the classes, and at least 1.
/// `clusters` has an entry for each labelled item, or is empty.
double design_effect(const Labelled& labelled, const Partition& clusters);

std::vector<FitSpec> fits_of(const ModelSpec& model, const TrainingPool& pool);

/// The state of the whole fit is the union of those of its single fits.
Record run_single_fit(const FitSpec& fit, int single, const TrainingPool& pool,
                      const Features& features);

/// A rough guess of the seconds that all single fits take.
double fit_cost(const FitSpec& fit, const TrainingPool& pool, Index features);

/// How many of the model's `fits`, counted from the last, score new items.
int scoring_fits(const ModelSpec& model, int fits);

/// All that is needed to score new items, from the states of the `scoring_fits`. `features` may be
/// null unless the model `assesses_parts`.
Record scorer_state(const ModelSpec& model, std::vector<Record> states, const TrainingPool& pool,
                    const Features* features);
ClassifierPtr restore_scorer(const ModelSpec& model, Record state);

/// `states` are those of `fits_of(model, pool)`, in that order.
Labelled labelled_set(const ModelSpec& model, const std::vector<Record>& states,
                      const TrainingPool& pool, const Features& features);

}  // namespace ordq
