#include "experiment/loaded_model.hpp"

#include <stdexcept>

namespace ordq {

LoadedModel::LoadedModel(Model model, const Features& pool)
    : labelled_(std::move(model.labelled)),
      scores_(model.classifier->score(pool, all_items(pool.items()))) {
  if (!scores_.posteriors.allFinite() || !labelled_.scores.posteriors.allFinite()) {
    throw std::runtime_error("the classifier's posteriors are not finite");
  }
}

const LoadedModel::Quantifier& LoadedModel::quantifier(const Trial& trial) const {
  return *quantifiers_.get(trial.key, [&] {
    const Embedding embedding = trial.method->embedding(trial.params);
    const Embedded& embedded = *embeddings_.get(embedding.name, [&] {
      return Embedded{.rows = embedding.embed(scores_, labelled_),
                      .response = response_of(embedding, labelled_)};
    });
    return Quantifier{.rows = &embedded.rows,
                      .solver = trial.method->solver(trial.params, embedded.response)};
  });
}

}  // namespace ordq
