#pragma once

// Expectation maximisation over weighted rows, with optional smoothing between the steps.

#include "quantify/method.hpp"

namespace ordq {

/// `tol` and `max_iter`.
ParamTable stopping_params(double tolerance, std::string tolerance_help);
/// `order` and `factor`.
ParamTable smoothing_params();

class ExpectationMaximisation {
 public:
  /// How far step number `step` has moved the estimate; below `tol`, the iteration ends.
  using Change = double (*)(int step, const Vector& before, const Vector& after);

  /// The rows are likelihoods in proportion, once divided by `prior`, which is also the start
  /// unless one is given.
  /// It smooths if `params` has a `factor`.
  ExpectationMaximisation(const Params& params, Vector prior, Change change,
                          const Vector& start = {});

  /// The result is the last estimate before smoothing.
  [[nodiscard]] Estimate solve(const Sample::Support& support) const;

 private:
  Vector prior_;
  Vector start_;
  Change change_;
  double tolerance_;
  int max_steps_;
  double factor_ = 0;
  Matrix projection_;  ///< Onto the polynomials of degree `order`.
};

}  // namespace ordq
