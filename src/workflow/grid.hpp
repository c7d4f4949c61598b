#pragma once

#include <unordered_map>

#include "infer/recipe.hpp"
#include "workflow/job/job.hpp"

namespace ordq {

/// One setting of a method on one model.
struct Trial {
  Recipe recipe;
  int model;                ///< -1 if its estimates are imported.
  Key key;                  ///< With the revisions of the method and the classifier.
  bool bootstraps = false;  ///< Whether its test estimates get intervals that way.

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
  bool bootstraps = false;
  Items trials{};  ///< Each classifier in turn, with each setting.
  /// Why some of its settings or classifiers do not suit the data, if so.
  std::optional<std::string> unsuitable{};
};

/// Equal models and equal trials appear once, however many rows want them.
class Grid {
 public:
  /// Adds a row with each setting on each classifier, as far as they suit the data and each other.
  void add_row(Row row, const std::vector<Params>& settings,
               const std::vector<ClassifierSpec>& classifiers, const DataTraits& data);
  /// Adds a row whose one trial stands for estimates in a file.
  void add_imported_row(const std::string& name);

  std::vector<ModelSpec> models;
  std::vector<Trial> trials;
  std::vector<Row> rows;

 private:
  int add_trial(const Recipe& asked, bool bootstraps);

  std::unordered_map<Key, int> model_positions_;
  std::unordered_map<Key, int> trial_positions_;
};

/// Throws InputError if two rows get the same name.
Grid expand_grid(const Job& job, const DataTraits& data);

}  // namespace ordq
