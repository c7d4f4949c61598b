#include "quantify/embedding.hpp"

namespace ordq {

Embedding one_hot(const Params& /*params*/) {
  return {.name = "one-hot", .embed = [](const Scores& scores, const Labelled&) {
            return ItemRows(scores.label_count, scores.labels);
          }};
}

Embedding posteriors(const Params& /*params*/) {
  return {.name = "posteriors", .embed = [](const Scores& scores, const Labelled&) {
            return ItemRows(scores.posteriors);
          }};
}

Items Response::reached_rows() const {
  Items rows = all_items(matrix.rows());
  std::erase_if(rows, [&](int row) { return matrix.row(row).isZero(0); });
  return rows;
}

Response response_of(const Embedding& embedding, const Labelled& labelled) {
  Response response{.training_shares = labelled.training_shares};
  if (labelled.labels.empty()) return response;
  const int classes = static_cast<int>(response.classes());
  const ItemRows rows = embedding.embed(labelled.scores, labelled);
  const std::vector<Items> members = items_by_label(labelled.labels, classes);
  response.matrix.resize(rows.width(), classes);
  for (int label = 0; label < classes; ++label)
    response.matrix.col(label) = rows.mean(members[label]);
  response.class_sizes = as_vector(class_sizes(labelled.labels, classes));
  return response;
}

}  // namespace ordq
