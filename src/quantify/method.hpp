#pragma once

#include "core/axes.hpp"
#include "quantify/embedding.hpp"
#include "quantify/sample.hpp"

namespace ordq {

/// What a method that measures drift says of one sample.
struct Diagnosis {
  /// How far the sample lies from every mix of the labelled classes, in standard deviations within
  /// them. Nothing if a change of shares could explain any sample.
  std::optional<double> drift{};
  bool drift_is_large = false;
  /// The sources of the estimate's variance, as shares that sum to 1.
  struct {
    double sample_size = 0;
    double labelled_set = 0;
    double drift = 0;
  } variance{};
};

struct Estimate {
  Vector shares;          ///< On the simplex.
  bool converged = true;  ///< False if the solver reached its limit of steps.
  Vector low{};  ///< These bound a 95% interval for the sample's own shares, if the method has one.
  Vector high{};
  std::optional<Diagnosis> diagnosis{};
};

/// Estimates the class shares of one embedded sample. It keeps no state, so threads may share it.
using Solver = std::function<Estimate(Sample& sample)>;

/// What a method asks of the training pool.
struct ModelRecipe {
  std::optional<Validation> validation{};
  const Combination* combination = nullptr;
  std::optional<ClassifierSpec> own_classifier{};  ///< In place of the job's classifiers.
  Committee committee{};
  bool keeps_members = false;
  bool measures_drift = false;

  [[nodiscard]] ModelSpec with(const ClassifierSpec& classifier) const;
};

/// A classifier fitted on the whole pool, and not measured.
ModelRecipe unmeasured(const Params& params);
/// A classifier measured as `holdout` or `folds` say.
ModelRecipe measured(const Params& params);
/// No classifier: the labelled set is the features of the whole pool.
ModelRecipe features_of_pool(const Params& params);

/// What a method may know of the data when it lays out its own grid.
struct DataTraits {
  bool ordered = false;
  bool sparse = false;
  int classes = 0;
  bool relative_errors = false;  ///< Whether RAE chooses winners.
};

/// What a method tries where the user names no classifier, or no value of a parameter.
struct OwnGrid {
  std::vector<ClassifierSpec> classifiers;
  Axes axes;
};

/// A method's one description: a recipe of a model, an embedding and a solver.
struct Method {
  std::string name;
  std::string label;  ///< As the papers print it.
  std::string help;
  Names aliases{};
  bool ordinal = false;  ///< Whether every setting needs ordered classes.
  ParamTable params{};
  /// Throws std::invalid_argument for values that do not go together.
  std::function<ModelRecipe(const Params& params)> model;
  std::function<Embedding(const Params& params)> embedding;
  std::function<Solver(const Params& params, const Response& response)> solver;
  bool revisits_rows = false;  ///< Whether the solver needs more of a sample than its mean row.
  /// Whether it takes a class's score as that class's own, and learns no response that would undo a
  /// mix-up of the classes.
  bool trusts_scores = false;
  /// Whether it takes the posteriors to be calibrated for the training shares.
  bool trusts_priors = false;
  /// If only some settings need ordered classes: the key that does, or null.
  const char* (*ordinal_key)(const Params& params) = nullptr;
  bool gives_intervals = false;
  /// Whether it gives a diagnosis on a model that measures drift.
  bool diagnoses = false;
  /// Whether it makes do with labels, although its embedding is of posteriors where there are any.
  bool takes_labels = false;
  OwnGrid (*own_grid)(const DataTraits& data) = nullptr;
  int most_classes = std::numeric_limits<int>::max();
  /// A rough guess of the seconds per sample of 1,000 items, until a run has measured it.
  double cost = 2e-6;

  /// Only a method that counts labels can do without.
  [[nodiscard]] bool needs_posteriors(const Params& setting) const;
  /// The setting without the keys that this classifier overrides.
  [[nodiscard]] Params effective(Params setting, const ClassifierSpec& classifier) const;
  /// What needs ordered classes, for a message: the method, one of its keys, or nothing.
  [[nodiscard]] std::string ordinal_part(const Params& setting,
                                         const std::string& shown_name) const;
};

const std::vector<Method>& all_methods();

/// The cause for refusing data of more than `most_classes`.
std::string too_many_classes(const Method& method, int classes);

/// By name or alias, in any letter case; null if there is none.
const Method* find_method(std::string_view name);

}  // namespace ordq
