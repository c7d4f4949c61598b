#pragma once

#include "core/error.hpp"
#include "infer/questions.hpp"

namespace ordq {

/// What is reported of each sample: the classes' shares, then any combined classes, then any mean.
struct Quantities {
  Names names{};
  Matrix coefficients{};  ///< A row for each, which takes the shares to it.
  bool has_mean = false;
  bool mean_is_of_ranks =
      false;  ///< Whether the classes count as 1, 2 and so on, being no numbers.

  [[nodiscard]] Index classes() const { return coefficients.cols(); }
  [[nodiscard]] bool is_share(Index row) const {
    return !has_mean || row + 1 < coefficients.rows();
  }
};

/// Throws InputError for a mean of classes without an order, and for a faulty combination.
Quantities quantities_of(const Names& classes, bool ordered, const Questions& questions);

}  // namespace ordq
