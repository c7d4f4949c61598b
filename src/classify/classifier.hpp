#pragma once

#include <memory>

#include "classify/training_set.hpp"
#include "core/key.hpp"
#include "core/record.hpp"

namespace ordq {

/// What a classifier says of some items.
struct Scores {
  Matrix posteriors{};  ///< Items x classes; empty if the classifier gives labels only.
  Labels labels{};
  int label_count = 0;  ///< The number of classes, or of cells for a partition.
  Matrix features{};    ///< For a method that has no classifier; or the probes.
  /// The posteriors of each member of an ensemble that keeps them, or else its one-hot labels.
  std::vector<Matrix> members{};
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

/// A classifier's one description. `fit` returns plain data and `restore` brings it to life, so a
/// model behaves alike whether it was just fitted, sent by another rank or read from the journal.
struct ClassifierKind {
  std::string name;
  std::string help;
  ParamTable params;
  bool ordinal = false;  ///< Whether it needs ordered classes.
  /// If so, `fit` sees at least two classes, none of them empty.
  bool gives_posteriors = true;
  /// Whether a calibration maps its margins, and not its posteriors.
  bool calibrates_margins = false;
  /// Whether a setting takes sparse features, such as those of text.
  bool (*takes_sparse)(const Params& params) = never;
  Record (*fit)(const TrainingSet& set, const Params& params, const Key& seed);
  ClassifierPtr (*restore)(const Record& state);
  /// A rough guess of the seconds that `fit` takes, so that long fits can start first.
  double (*cost)(const ProblemSize& size, const Params& params);
};

template <class Restored>
ClassifierPtr restore(const Record& state) {
  return std::make_unique<Restored>(state);
}

/// The classifiers that a job can name.
const std::vector<ClassifierKind>& all_classifiers();

/// A classifier with a value for each of its parameters.
struct ClassifierSpec {
  const ClassifierKind* kind = nullptr;
  Params params{};

  [[nodiscard]] Key key() const { return Key().with(kind->name, identity(kind->params, params)); }
};

/// The kind of this name with these values, and defaults for the rest.
ClassifierSpec classifier_with(std::string_view name,
                               const std::vector<std::pair<std::string, Value>>& values);

/// `C`.
Param data_weight_param();
/// `alpha`.
Param penalty_param();

}  // namespace ordq
