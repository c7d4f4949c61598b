#pragma once

// Whether methods and classifiers suit the data and each other, from what they declare.

#include "data/dataset.hpp"
#include "infer/recipe.hpp"

namespace ordq {

struct Unsuitability {
  enum class Need : std::uint8_t { kOrder, kFewerClasses, kDenseFeatures, kPosteriors, kFeatures };

  Need need;
  std::string cause;
};

/// Classifiers take no survey weights. The weights enter through the response matrix where a method
/// rests on that alone. Any other method is fitted on rows that are resampled by their weights.
inline bool needs_resampling(const Method& method) {
  return method.trusts_scores || method.revisits_rows;
}

DataTraits traits_of(const DatasetInfo& data);

// These give nothing if all is well. `name` is the one that the user gave the part.

std::optional<Unsuitability> unsuitability(const Method& method, const Params& setting,
                                           const std::string& name, const DataTraits& data);
std::optional<Unsuitability> unsuitability(const ClassifierSpec& classifier,
                                           const std::string& name, const DataTraits& data);
/// Of the method on its classifier.
std::optional<Unsuitability> unsuitability(const Recipe& recipe);

/// The cause for refusing data of more than the method's `most_classes`.
std::string too_many_classes(const Method& method, int classes);

}  // namespace ordq
