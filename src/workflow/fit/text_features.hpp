#pragma once

// What `fit` makes of a text that a pretrained encoder reads.

#include "engine/local_engine.hpp"
#include "workflow/fit/request.hpp"
#include "workflow/model_tasks.hpp"

namespace ordq {

/// The data with the embeddings of their texts. It pins the encoder in `spec`, and without one it
/// returns the data as they are.
std::shared_ptr<const Dataset> with_embeddings(std::shared_ptr<const Dataset> data, DataSpec& spec,
                                               int threads, const Monitor& monitor);

/// Whether the asked method and classifier can take TF-IDF's sparse features.
bool takes_terms(const Recipe& asked, const DatasetInfo& data);

/// The position of the features on which logistic regression has the least Brier score out of fold.
int best_features(LocalEngine& engine, std::span<const Training> alternatives);

}  // namespace ordq
