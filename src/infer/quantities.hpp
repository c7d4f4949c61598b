#pragma once

#include "core/error.hpp"
#include "data/label_scale.hpp"
#include "infer/questions.hpp"
#include "infer/sample_estimate.hpp"
#include "table/known_values.hpp"

namespace ordq {

/// What is reported of each sample: the classes' shares, then any combined classes, then any mean.
struct Quantities {
  Names names{};
  Matrix coefficients{};  ///< A row for each, which takes the shares to it.
  bool has_mean = false;
  /// Whether the classes count as 1, 2 and so on, being no numbers.
  bool mean_is_of_ranks = false;
  /// Whether they count as the codes of their value labels.
  bool mean_is_of_codes = false;
  /// Whether they count by their mean labels, to which each sample adds its `deviation`.
  bool mean_has_deviation = false;

  [[nodiscard]] Index classes() const { return coefficients.cols(); }
  [[nodiscard]] bool is_share(Index row) const {
    return !has_mean || row + 1 < coefficients.rows();
  }
  [[nodiscard]] Vector estimates(const SampleEstimate& sample) const;
  /// The variance of each among single rows with these shares, in a sample with that deviation.
  [[nodiscard]] Vector row_variances(const Vector& shares, const LabelDeviation& deviation) const;
};

/// Throws InputError for a mean of classes without an order, and for a faulty combination.
Quantities quantities_of(const KnownValues& known, bool ordered, const Questions& questions,
                         const LabelScale& scale = {});

}  // namespace ordq
