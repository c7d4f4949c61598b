#pragma once

#include "quantify/method.hpp"
#include "quantify/spectrum/smooth_constants.hpp"

namespace ordq {

/// A method that can unfold, with its parameters.
struct UnfoldingMethod {
  const Method* kind = nullptr;
  Params params{};
  std::string
      automatic{};  ///< The regularisation parameter that is chosen for each sample, if any.
  bool stops_early = false;  ///< Whether the limit of steps regularises, and so needs no warning.
  SmoothConstants constants{};

  /// IBU, RUN and least squares are classical. They give a point estimate, and `smooth` a
  /// posterior.
  [[nodiscard]] bool is_classical() const { return !kind->gives_intervals; }
  /// Throws InputError if it smooths along the bins' numbers, which suits only one axis.
  void require_support_of(int axes) const;
};

/// `pairs` are `KEY=VALUE`. IBU takes plain steps, as in RooUnfold, and unless `max_iter` or `tol`
/// is given, an automatic number of them. Throws InputError for a method that cannot unfold, and
/// for parameters that it lacks.
UnfoldingMethod unfolding_method(const std::string& name, Names pairs);

}  // namespace ordq
