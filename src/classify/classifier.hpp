#pragma once

#include <memory>

#include "classify/features.hpp"
#include "core/key.hpp"
#include "core/params.hpp"
#include "core/record.hpp"
#include "core/registry.hpp"
#include "sampling/split.hpp"

namespace ordq {

/// The items to fit on. `strata` has an entry for each of `items`.
struct TrainingSet {
  const Features& features;
  Items items;
  Strata strata;

  [[nodiscard]] TrainingSet subset(ItemsView positions) const {
    return {
        .features = features, .items = pick(items, positions), .strata = strata.subset(positions)};
  }
  /// The same items in two classes: 1 for those of class `label`, and 0 for the rest.
  [[nodiscard]] TrainingSet against_rest(int label) const;
  /// Of each dense feature, dividing by the count.
  [[nodiscard]] Vector means() const;
  [[nodiscard]] Vector variances() const;
};

Param class_weight_param();

/// The weight of an item of each class that gives all classes the same total; the mean is 1.
Vector balancing_weights(const Strata& strata);

/// The weight of an item of each class, as `class_weight` asks.
Vector class_weights(const Strata& strata, const Params& params);

/// What a classifier says of some items.
struct Scores {
  Matrix posteriors{};  ///< Items x classes; empty if the classifier gives labels only.
  Labels labels{};
  int label_count = 0;           ///< The number of classes, or of cells for a partition.
  Matrix features{};             ///< For a method that has no classifier.
  SparseRows sparse_features{};  ///< For a plug-in that takes features.
  /// The posteriors of each member of an ensemble that keeps them, or else its one-hot labels.
  std::vector<Matrix> members{};
  Matrix probes{};  ///< Items x probes, if the model measures drift.
  /// The part of the information on its class that each item lacks; empty if it is not measured.
  Vector losses{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & posteriors & labels & label_count & features & sparse_features & members & probes &
        losses;
  }
};

/// Scores whose label is the largest posterior, the first on a tie.
Scores scores_from(Matrix posteriors);

/// Items x labels, with one 1 in each row.
Matrix one_hot_labels(const Scores& scores);

/// Throws std::runtime_error if a posterior is not finite.
void require_finite(const Scores& scores);

/// A fitted classifier. Immutable, so threads may share it.
class Classifier {
 public:
  virtual ~Classifier() = default;
  /// Needs at least one item.
  [[nodiscard]] virtual Scores score(const Features& features, ItemsView items) const = 0;
  /// The inputs of its softmax, or else its posteriors, a column per class; or its regression.
  [[nodiscard]] virtual Matrix margins(const Features& features, ItemsView items) const {
    return score(features, items).posteriors;
  }
};
using ClassifierPtr = std::unique_ptr<const Classifier>;

struct ProblemSize {
  double items;
  double features;
  double classes;
};

inline bool always(const Params& /*params*/) { return true; }
inline bool never(const Params& /*params*/) { return false; }

/// What the features are, for a classifier that only passes on another model's output.
enum class GivenOutput : std::uint8_t { kNone, kPosteriors, kLabels };

/// A classifier's one description. `fit` returns plain data and `restore` reads it, so a
/// model behaves alike whether it was just fitted, sent by another rank or read from the journal.
struct ClassifierKind {
  std::string name;
  std::string help;
  ParamTable params;
  int revision = 1;  ///< Raise it with any change to its results, so that saved work is redone.
  std::string library{};  ///< The release of another library that its results depend on.
  Bytes plugin{};         ///< If it is a plug-in: all that another rank needs to make it.
  bool ordinal = false;   ///< Whether it needs ordered classes.
  /// If so, options can wrap it, and `fit` sees at least two classes, none of them empty.
  bool gives_posteriors = true;
  /// Whether a calibration maps its margins, and not its posteriors.
  bool calibrates_margins = false;
  GivenOutput given = GivenOutput::kNone;
  /// Whether a setting takes sparse features, such as those of text.
  std::function<bool(const Params& params)> takes_sparse = never;
  std::function<Record(const TrainingSet& set, const Params& params, const Key& seed)> fit;
  std::function<ClassifierPtr(const Record& state)> restore;
  /// A rough guess of the seconds that `fit` takes, so that long fits can start first.
  std::function<double(const ProblemSize& size, const Params& params)> cost;
  /// A rough guess of a fit's memory, where that far exceeds its features'.
  std::function<double(double items, const Params& params)> working_bytes{};
};

template <class Restored>
ClassifierPtr restore(const Record& state) {
  return std::make_unique<Restored>(state);
}

/// The classifiers that a job can name. The first is the default.
Registry<ClassifierKind>& all_classifiers();

/// A classifier with a value for each of its parameters.
struct ClassifierSpec {
  const ClassifierKind* kind = nullptr;
  Params params{};

  /// Seeds derive from it, so it leaves out the revision.
  [[nodiscard]] Key key() const { return Key().with(kind->name, identity(kind->params, params)); }
  [[nodiscard]] Key revision() const { return Key().with(kind->revision, kind->library); }
  [[nodiscard]] bool is_given() const { return kind->given != GivenOutput::kNone; }
  /// Of its own, or another model's.
  [[nodiscard]] bool has_posteriors() const {
    return kind->gives_posteriors || kind->given == GivenOutput::kPosteriors;
  }
};

/// The kind of this name with these values, and defaults for the rest.
ClassifierSpec classifier_with(std::string_view name,
                               const std::vector<std::pair<std::string, Value>>& values);

/// `C`.
Param data_weight_param();
/// `alpha`.
Param penalty_param();

}  // namespace ordq
