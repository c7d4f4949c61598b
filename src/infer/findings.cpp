#include "infer/findings.hpp"

namespace ordq {

Findings plain_findings(const Names& classes, std::vector<SampleEstimate> samples) {
  Findings findings{.quantities = quantities_of(classes, false, {}),
                    .order = in_given_order(names_of(samples)),
                    .samples = std::move(samples)};
  for (const SampleEstimate& sample : findings.samples)
    findings.values.push_back({.estimate = sample.shares, .low = sample.low, .high = sample.high});
  return findings;
}

}  // namespace ordq
