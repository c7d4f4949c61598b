#include "quantify/embedding.hpp"

namespace ordq {

Embedding one_hot(const Params& /*params*/) {
  const Embed embed = [](const Scores& scores) {
    return ItemRows(scores.label_count, scores.labels);
  };
  return {.name = "one-hot", .learn = [embed](const Labelled&) { return embed; }};
}

Embedding posteriors(const Params& /*params*/) {
  const Embed embed = [](const Scores& scores) { return ItemRows(scores.posteriors); };
  return {.name = "posteriors", .learn = [embed](const Labelled&) { return embed; }};
}

Items Response::reached_rows() const {
  Items rows = all_items(matrix.rows());
  std::erase_if(rows, [&](int row) { return matrix.row(row).isZero(0); });
  return rows;
}

Response response_of(const Embed& embed, const Labelled& labelled) {
  Response response{.training_shares = labelled.training_shares};
  if (labelled.labels.empty()) return response;
  const int classes = static_cast<int>(response.classes());
  const ItemRows rows = embed(labelled.scores);
  const std::vector<Items> members = items_by_label(labelled.labels, classes);
  response.matrix.resize(rows.width(), classes);
  for (int label = 0; label < classes; ++label)
    response.matrix.col(label) = rows.mean(members[label]);
  response.class_sizes = as_vector(class_sizes(labelled.labels, classes));
  return response;
}

}  // namespace ordq
