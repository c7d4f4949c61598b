#pragma once

#include "core/params.hpp"
#include "quantify/estimate.hpp"
#include "quantify/representation.hpp"
#include "quantify/sample.hpp"

namespace ordq {

/// Estimates the class shares of one sample. It keeps no state, so threads may share it.
using Solver = std::function<Estimate(Sample& sample)>;

/// Takes rows to narrower ones of the same items, whose estimates vary in nearly the same way.
using Coarsening = std::function<ItemRows(const ItemRows& rows)>;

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

/// A classifier fitted on the whole pool, without a labelled set.
ModelRecipe fit_only(const Params& params);
/// A labelled set that is held out, or scored out of fold, as `holdout` or `folds` say.
ModelRecipe cross_validated(const Params& params);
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

/// How a sample may differ from the labelled set.
enum class Shift : std::uint8_t {
  kNone,   ///< Both are random draws from one corpus.
  kPrior,  ///< Only in its shares.
  kAny,    ///< In the distribution within each class too.
};

/// What a setting of a method takes for granted.
struct Assumptions {
  Shift shift = Shift::kPrior;
  double likelihood_power = 1;  ///< Below 1, mean scores vary more than their items suggest.
};

/// A method's one description: a recipe of a model, a representation and a solver.
struct Method {
  std::string name;
  std::string label;  ///< As the papers print it.
  std::string help;
  int revision = 1;  ///< Raise it with any change to its results, so that saved work is redone.
  std::string library{};  ///< What else its results depend on, such as a plug-in's source.
  Bytes plugin{};         ///< If it is a plug-in: all that another rank needs to make it.
  Names aliases{};
  bool ordinal = false;  ///< Whether every setting needs ordered classes.
  ParamTable params{};
  /// Throws std::invalid_argument for values that do not go together.
  std::function<ModelRecipe(const Params& params)> model;
  std::function<Representation(const Params& params)> representation;
  std::function<Solver(const Params& params, const Response& response)> solver;
  /// For a method whose rows may be too wide to bootstrap. It returns null if they are not.
  std::function<Coarsening(const ItemRows& labelled_rows)> coarsening{};
  bool revisits_rows = false;  ///< Whether the solver needs more of a sample than its mean row.
  /// Whether it takes a class's score as that class's own, and learns no response that would undo a
  /// mix-up of the classes.
  bool trusts_scores = false;
  /// Whether it takes the posteriors to be calibrated for the training shares.
  bool trusts_priors = false;
  /// If only some settings need ordered classes: the key that does, or null.
  std::function<const char*(const Params& params)> ordinal_key{};
  bool gives_intervals = false;
  /// For a method whose rows are scores with a normal model. Any other assumes prior shift.
  std::function<Assumptions(const Params& params)> assumptions{};
  /// Whether it accepts predicted labels, although its representation is of posteriors where there
  /// are any.
  bool takes_labels = false;
  std::function<OwnGrid(const DataTraits& data)> own_grid{};
  bool unfolds = false;      ///< Whether it needs no more than counts and a response matrix.
  bool takes_start = false;  ///< Whether it starts from `Response::start`.
  int most_classes = std::numeric_limits<int>::max();
  /// A rough guess of the seconds per sample of 1,000 items, until a run has measured it.
  double cost = 2e-6;

  /// False only for a method that counts predicted labels.
  [[nodiscard]] bool needs_posteriors(const Params& setting) const;
  /// The setting without the keys that this classifier overrides.
  [[nodiscard]] Params effective(Params setting, const ClassifierSpec& classifier) const;
};

Registry<Method>& all_methods();

/// By name or alias, in any letter case; null if there is none.
const Method* find_method(std::string_view name);

/// The one that some method uses by default; null if there is none.
const Combination* find_combination(std::string_view name);

}  // namespace ordq
