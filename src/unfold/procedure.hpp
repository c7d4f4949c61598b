#pragma once

#include "infer/recipe.hpp"

namespace ordq {

/// A method of unfolding, and its setting.
struct Procedure {
  const Method* method = nullptr;
  Params params{};
  std::string automatic{};    ///< The parameter that each sample chooses for itself, if any.
  bool counts_steps = false;  ///< Whether the user wants IBU to stop at its limit of steps.

  /// Whether it is a point estimate of a set strength, and not the posterior of `smooth`.
  [[nodiscard]] bool is_classical() const { return !method->gives_intervals; }
};

struct ProcedureRequest {
  std::string method{};  ///< If it is empty, a prior or parameters mean `ibu`, and none `smooth`.
  Names params{};        ///< `KEY=VALUE`.
  bool has_prior = false;
  /// If so, IBU takes plain steps: as many as the user says, or else an automatic number.
  bool has_simulation = false;
};

/// Throws InputError for a method that cannot unfold, and for parameters that it lacks.
Procedure procedure_of(const ProcedureRequest& request);

}  // namespace ordq
