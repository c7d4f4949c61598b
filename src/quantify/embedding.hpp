#pragma once

#include <functional>

#include "classify/model.hpp"
#include "quantify/item_rows.hpp"

namespace ordq {

/// g: takes an item's scores to a row. It may learn from the labelled set.
struct Embedding {
  std::string name;  ///< Trials on one model share the rows of embeddings with equal names.
  std::function<ItemRows(const Scores& scores, const Labelled& labelled)> embed;
};

/// The one-hot label or cell.
Embedding one_hot(const Params& params);
/// The posteriors themselves.
Embedding posteriors(const Params& params);

/// How the classes of the labelled set show in an embedding.
struct Response {
  Vector training_shares{};
  Matrix matrix{};       ///< M: column j is the mean row of class j. Empty without a labelled set.
  Vector class_sizes{};  ///< In the labelled set.

  [[nodiscard]] Index classes() const { return training_shares.size(); }
  /// The rows of M that some labelled item reaches.
  [[nodiscard]] Items reached_rows() const;
};

Response response_of(const Embedding& embedding, const Labelled& labelled);

}  // namespace ordq
