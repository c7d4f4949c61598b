#pragma once

#include "infer/grouping.hpp"
#include "infer/joint/quantities.hpp"
#include "infer/joint/shared_errors.hpp"

namespace ordq {

/// An entry for each quantity. Both ends are empty without intervals.
struct Values {
  Vector estimate{};
  Vector low{};
  Vector high{};
};

/// One sample less another.
struct Difference {
  int sample = 0;
  int against = 0;
  Values values{};
  /// Whether it goes beyond both the estimates' errors and the chance of which rows were sampled.
  std::vector<bool> significant{};
};

/// The answers to some `Questions`.
struct Findings {
  Quantities quantities{};
  double level = kUsualLevel;
  Names by{};
  std::string pooling{};
  SampleOrder order{};
  /// Whether the samples follow one another, as months do and products do not.
  bool is_series = false;
  std::vector<SampleEstimate> samples{};  ///< These two are in that order.
  std::vector<Values> values{};
  std::vector<Difference> differences{};  ///< If there are any, they take the place of the values.
  SharedErrors shared_errors{};           ///< For joint intervals.

  [[nodiscard]] Names classes() const {
    return {quantities.names.begin(), quantities.names.begin() + quantities.classes()};
  }
};

/// Of samples that have only their shares.
Findings plain_findings(const Names& classes, std::vector<SampleEstimate> samples);

}  // namespace ordq
