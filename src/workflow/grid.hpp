#pragma once

#include <unordered_map>

#include "infer/recipe.hpp"
#include "table/known_values.hpp"
#include "workflow/job/job.hpp"

namespace ordq {

/// One setting of a method on one model.
struct Trial {
  Recipe recipe;
  int model;                         ///< -1 if it is imported or runs `fit`.
  Key key;                           ///< With the revisions of the method and the classifier.
  Questions questions{};             ///< What it asks of each sample, as `estimate` would be asked.
  bool learns_from_samples = false;  ///< Whether it is fitted on the validation samples too.

  [[nodiscard]] bool is_imported() const { return recipe.method == &imported_method(); }
  [[nodiscard]] bool is_plugin() const { return !recipe.method->plugin.empty(); }
  [[nodiscard]] bool runs_fit() const { return recipe.method == &fit_method(); }
  /// The method's parameters that have an effect.
  [[nodiscard]] Params params() const {
    return recipe.method->effective(recipe.params, recipe.classifier);
  }
  /// "o-pacc tau=0.1 ... on lr C=1 ...", for messages.
  [[nodiscard]] std::string text() const;
};

/// Trials that compete: one row of the table shows the best of them.
struct Row {
  std::string name;
  std::string label;
  const Method* method;
  Questions questions{};
  bool learns_from_samples = false;
  Items trials{};  ///< Each classifier in turn, with each setting.
  /// Why some of its settings or classifiers do not suit the data, if so.
  std::optional<std::string> unsuitable{};
};

struct GridModel {
  ModelSpec spec;
  bool resampled;  ///< Whether it is fitted on rows that are resampled by their survey weights.
};

/// Equal models and equal trials appear once, however many rows want them.
class Grid {
 public:
  /// Adds a row with each setting on each classifier, as far as they suit the data and each other.
  void add_row(Row row, const std::vector<Params>& settings,
               const std::vector<ClassifierSpec>& classifiers, const DataTraits& data);

  std::vector<GridModel> models;
  std::vector<Trial> trials;
  std::vector<Row> rows;

 private:
  int add_trial(const Recipe& asked, const Row& row);
  int add_model(const GridModel& model);

  std::unordered_map<Key, int> model_positions_;
  std::unordered_map<Key, int> trial_positions_;
};

/// Throws InputError if two rows get the same name, or one picks for none of the `classes`.
Grid expand_grid(const Job& job, const DataTraits& data, const KnownValues& classes = Names());

}  // namespace ordq
