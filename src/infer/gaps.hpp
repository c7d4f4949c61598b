#pragma once

// Rows that lack what the model reads. A model's inputs are its feature columns, then the terms of
// the text, and then the text's embedding. A row has a gap in an input that is blank there, or
// holds only what the labelled rows never did.

#include "classify/model.hpp"
#include "infer/evidence.hpp"
#include "quantify/distribution.hpp"
#include "quantify/representation.hpp"

namespace ordq {

/// Calls `visit(row, input)` for each gap. `features` are the encoded `rows`.
using GapVisitor = std::function<void(int row, int input)>;
void for_each_gap(const Rows& rows, const Features& features, const GapVisitor& visit);

/// What the labelled rows say of each input. Both are empty in a model that has not measured them.
struct InputProfile {
  Vector parts{};      ///< Its part in separating the classes; they sum to 1.
  Vector gap_rates{};  ///< The share of the labelled rows with a gap in it.

  static InputProfile of(const Dataset& data, const Features& features);

  /// For each row, the sum of the parts of its gaps.
  [[nodiscard]] Vector losses(const Rows& rows, const Features& features) const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & parts & gap_rates;
  }
};

/// Of the labelled rows' `losses`. A change of prevalences alone can raise a sample's mean loss to
/// that of any one class.
UsualLoss usual_loss(const Vector& losses, const Labels& labels, int classes);

/// The share of the usual information that a sample lacks, given its rows' mean loss. It is 0 where
/// chance explains the excess.
double excess_loss(double mean, double size, const UsualLoss& usual);

/// How far the filled-in information may move the estimate of a method that counts cells and
/// corrects them. Rows without any information all fall into one cell, and the correction takes a
/// cell beyond the simplex. Rows that lack little still spread over the cells.
MissingInformation effect_on_counts(MissingInformation missing, const SampleSums& sums,
                                    const Response& response);

}  // namespace ordq
