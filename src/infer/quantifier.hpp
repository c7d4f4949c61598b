#pragma once

#include <variant>

#include "data/label_scale.hpp"
#include "features/encoder.hpp"
#include "infer/feature_profile.hpp"
#include "infer/gaps.hpp"
#include "infer/given_scores.hpp"
#include "infer/own_labels.hpp"
#include "infer/recipe.hpp"

namespace ordq {

/// Turns a file's rows into a classifier's features.
struct Preprocessor {
  Dataset layout;  ///< The classes and the columns, without any rows.
  DataSpec spec;   ///< Only the keys that say how a file is read.
  std::variant<Encoder, GivenScores> encoding;

  [[nodiscard]] FeatureRows encode(const Rows& rows, const Items& chosen) const;
  [[nodiscard]] std::optional<PretrainedEncoder> pretrained() const;
  /// All zero unless the rows are another model's predictions.
  [[nodiscard]] OtherAnswers count_other_answers(const Rows& rows) const;
};

/// A fitted quantifier: all that a model file holds.
struct Quantifier {
  Preprocessor preprocessor;
  Recipe recipe;
  Record scorer{};  ///< For `restore_scorer`.
  Labelled labelled{};
  Record representation{};                  ///< Its state, which models of formats 1 and 2 lack.
  std::optional<FeatureProfile> profile{};  ///< If it has probes.
  InputProfile inputs{};                    ///< Empty for given scores.
  LabelScale label_scale{};
  Notices warnings{};           ///< They hold for every estimate.
  Fingerprints fingerprints{};  ///< Empty in older files, and for a study's winner.
  /// With several labels for a row, a binary quantifier for each of the `classes`. Of the members
  /// above, only the preprocessor and the warnings are then set.
  std::vector<Quantifier> by_label{};
  Coding coding{};

  /// The method and the classifier; of several labels, each distinct pair.
  [[nodiscard]] std::string description() const;
  /// Throws InputError for several labels, with which ordq cannot do this `action`.
  void require_one_label(const std::string& action) const;
  [[nodiscard]] const Names& classes() const { return preprocessor.layout.info.classes; }
  [[nodiscard]] KnownValues known_classes() const {
    return {classes(), preprocessor.layout.info.class_aliases};
  }
  /// The number of classes that one distribution is over.
  [[nodiscard]] int joint_classes() const { return by_label.empty() ? count_of(classes()) : 2; }
  [[nodiscard]] bool is_ordered() const { return preprocessor.layout.info.ordered; }
  [[nodiscard]] FittedRepresentation fitted_representation(const Params& params) const;
  /// As `Scores::losses`. `features` are the encoded `rows`.
  [[nodiscard]] Vector losses(const Rows& rows, const Features& features) const;
  /// Sets `inputs` and the usual loss. `features` are those of all rows of `data`.
  void measure_gaps(const Dataset& data, const Features& features);
  void warn(const Notices& more) { warnings.insert(warnings.end(), more.begin(), more.end()); }
};

/// The columns and classes of `data`, with this encoding.
Preprocessor preprocessor_of(const Dataset& data, const DataSpec& spec,
                             std::variant<Encoder, GivenScores> encoding);

/// Puts a quantifier together from the states of `fits_of(recipe.model(), pool)`, and finds its
/// warnings. `features` are those of the pool's items.
Quantifier assemble_quantifier(Preprocessor preprocessor, const Recipe& recipe,
                               std::vector<Record> states, const TrainingPool& pool,
                               const Features& features);

}  // namespace ordq
