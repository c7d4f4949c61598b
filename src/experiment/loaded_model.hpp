#pragma once

#include "experiment/grid.hpp"

namespace ordq {

/// A model, and what its trials learn from its labelled set. Threads may share it.
class LoadedModel {
 public:
  explicit LoadedModel(Model model);

  struct Learnt {
    Embed embed;
    Response response;
  };
  /// A trial, ready for samples.
  struct Quantifier {
    const Learnt* embedding;
    Solver solver;
  };
  [[nodiscard]] const Quantifier& quantifier(const Trial& trial) const;
  [[nodiscard]] const Classifier& classifier() const { return *model_.classifier; }

 private:
  Model model_;
  Memo<std::string, Learnt> embeddings_;
  Memo<Key, Quantifier> quantifiers_;
};

/// A pool or a sample file, as one model scores it. What belongs to an item is computed here,
/// once, so that a sample only gathers rows. Threads may share it.
class ScoredItems {
 public:
  ScoredItems(const LoadedModel& model, const Features& features);

  [[nodiscard]] const ItemRows& rows(const LoadedModel::Learnt& embedding) const;

 private:
  Scores scores_;
  Memo<const LoadedModel::Learnt*, ItemRows> rows_;
};

}  // namespace ordq
