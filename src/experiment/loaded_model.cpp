#include "experiment/loaded_model.hpp"

namespace ordq {

LoadedModel::LoadedModel(Model model) : model_(std::move(model)) {
  require_finite(model_.labelled.scores);
}

const LoadedModel::Quantifier& LoadedModel::quantifier(const Trial& trial) const {
  return *quantifiers_.get(trial.key, [&] {
    const Embedding embedding = trial.method->embedding(trial.params);
    const Learnt& learnt = *embeddings_.get(embedding.name, [&] {
      const Embed embed = embedding.learn(model_.labelled);
      return Learnt{.embed = embed, .response = response_of(embed, model_.labelled)};
    });
    return Quantifier{.embedding = &learnt,
                      .solver = trial.method->solver(trial.params, learnt.response)};
  });
}

ScoredItems::ScoredItems(const LoadedModel& model, const Features& features)
    : scores_(model.classifier().score(features, all_items(features.items()))) {
  require_finite(scores_);
}

const ItemRows& ScoredItems::rows(const LoadedModel::Learnt& embedding) const {
  return *rows_.get(&embedding, [&] { return embedding.embed(scores_); });
}

}  // namespace ordq
