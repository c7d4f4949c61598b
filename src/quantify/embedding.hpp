#pragma once

#include <functional>

#include "classify/model.hpp"
#include "quantify/item_rows.hpp"

namespace ordq {

/// g: takes each item's scores to a row. Threads may share it.
using Embed = std::function<ItemRows(const Scores& scores)>;

struct Embedding {
  std::string name;  ///< Trials on one model share the rows of embeddings with equal names.
  std::function<Embed(const Labelled& labelled)> learn;
};

/// The one-hot label or cell.
Embedding one_hot(const Params& params);
/// The posteriors themselves.
Embedding posteriors(const Params& params);

std::shared_ptr<const ItemRows> shared_rows(const Embed& embed, const Scores& scores);

/// How the classes of the labelled set show in an embedding.
struct Response {
  Vector training_shares{};
  Matrix matrix{};       ///< M: column j is the mean row of class j. Empty without a labelled set.
  Vector class_sizes{};  ///< In the labelled set.
  Vector start{};        ///< Shares for IBU to start from, if the user has any.
  /// The embedded labelled set, and its items of each class; null where only M is given.
  std::shared_ptr<const ItemRows> rows{};
  std::vector<Items> members{};

  [[nodiscard]] Index classes() const { return training_shares.size(); }
  /// The rows of M that some labelled item reaches.
  [[nodiscard]] Items reached_rows() const;
};

Response response_of(const Embed& embed, const Labelled& labelled);
/// The same from embedded items, of which `members` lists those of each class.
Response response_of(std::shared_ptr<const ItemRows> rows, std::vector<Items> members,
                     const Vector& training_shares);

}  // namespace ordq
