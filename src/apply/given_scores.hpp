#pragma once

#include "data/dataset.hpp"

namespace ordq {

/// Reads another model's output, in place of features: its probabilities, or its labels.
struct GivenScores {
  /// For each class, the feature that holds its probability. Of two classes, the first may have -1
  /// for the rest. Empty if the model gives labels, which are then the rows' text.
  Items columns{};
  Names labels{};  ///< By class, as predictions spell them.
  Reals cuts{};    ///< If any, predictions are numbers to be cut like the labels.

  /// Matches the data's features with its classes: by name where the names tell, or else in order.
  static GivenScores of_posteriors(const Dataset& data, Notices& notices);

  /// Rows x classes; a label is a row with one 1. Throws InputError at a row that is neither.
  [[nodiscard]] Matrix read(const Rows& rows) const;
};

}  // namespace ordq
