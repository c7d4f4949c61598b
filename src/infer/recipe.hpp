#pragma once

#include "core/error.hpp"
#include "quantify/method.hpp"

namespace ordq {

/// One setting of a method, on one setting of a classifier.
struct Recipe {
  const Method* method = nullptr;
  Params params{};
  ClassifierSpec classifier{};

  /// The model for a model file. Its warnings need a labelled set, so a method without one gets ten
  /// folds, and every model measures drift. Neither changes an estimate.
  [[nodiscard]] ModelSpec model() const;
  [[nodiscard]] Assumptions assumptions() const {
    return method->assumptions ? method->assumptions(params) : Assumptions{};
  }
  /// "o-pacc (tau=0.01) on lr (C=10)": what differs from the defaults.
  [[nodiscard]] std::string text() const;
};

/// By name or alias. These throw InputError if there is none.
const Method& method_named(std::string_view name);
const ClassifierKind& classifier_named(std::string_view name);

/// Moves the `KEY=VALUE` pairs whose key is in the table out of `pairs`, and returns their values.
/// Throws InputError for a value that is not allowed.
Params take_params(const ParamTable& table, Names& pairs);
/// Throws InputError if a pair is left; `known` are the keys that it could have had.
void refuse_other_params(const Names& pairs, const Names& known);

/// The fitted constants, but for these `KEY=VALUE` pairs. Throws InputError for any other key.
ShiftConstants shift_constants(Names pairs);

/// Parameters of `bayes` that files of version 0.4.0 may name, and that no longer exist.
inline const Names kRetiredParams{"drift_scale", "spread_scale", "width_scale"};
Problem retired_param(const std::string& name);

/// The recipe that a result or a model file describes.
Recipe parse_recipe(const std::string& method, const std::string& params,
                    const std::string& classifier, const std::string& classifier_params);

}  // namespace ordq
