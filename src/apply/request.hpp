#pragma once

// From what a user asks for to a fitted quantifier.

#include "apply/assessment.hpp"
#include "apply/quantifier.hpp"

namespace ordq {

inline constexpr std::int64_t kDefaultSeed = 1;

struct FitRequest {
  /// Whether a classifier is fitted, or the data hold another model's output.
  enum class Scores : std::uint8_t { kFitted, kPosteriors, kPredictions };

  std::string method{};  ///< Where these two are empty, ordq chooses.
  std::string classifier{};
  Names params{};       ///< `KEY=VALUE`, for either.
  std::string shift{};  ///< Empty is `auto` without a method, and `prior` with one.
  Scores scores = Scores::kFitted;
  Key seed{};
  int threads = 1;
};

struct FitOutcome {
  Quantifier quantifier;
  int candidates = 1;                      ///< The pairs of a classifier and a setting.
  std::optional<Assessment> assessment{};  ///< If ordq made the choice.
};

/// Throws InputError for the faults that show without the data.
void check_request(const FitRequest& request);

/// Calls `tell` once, when the checks are over and before the long work starts.
FitOutcome fit_request(const FitRequest& request, const Dataset& data, const DataSpec& spec,
                       const std::function<void(const Notices&)>& tell);

}  // namespace ordq
