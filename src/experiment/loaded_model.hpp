#pragma once

#include "experiment/study.hpp"

namespace ordq {

/// A model together with its scores for one pool. What belongs to an item is computed here, once,
/// so that a sample only gathers rows. Threads may share it.
class LoadedModel {
 public:
  LoadedModel(Model model, const Features& pool);

  /// A trial, ready for samples of the pool.
  struct Quantifier {
    const ItemRows* rows;
    Solver solver;
  };
  [[nodiscard]] const Quantifier& quantifier(const Trial& trial) const;

 private:
  struct Embedded {
    ItemRows rows;
    Response response;
  };

  Labelled labelled_;
  Scores scores_;
  Memo<std::string, Embedded> embeddings_;
  Memo<Key, Quantifier> quantifiers_;
};

}  // namespace ordq
