#include "quantify/embedding.hpp"

namespace ordq {

Embedding one_hot(const Params& /*params*/) {
  return {.name = "one-hot", .learn = [](const Labelled&) -> Embed {
            return [](const Scores& scores) { return ItemRows(scores.label_count, scores.labels); };
          }};
}

Embedding posteriors(const Params& /*params*/) {
  return {.name = "posteriors", .learn = [](const Labelled&) -> Embed {
            return [](const Scores& scores) { return ItemRows(scores.posteriors); };
          }};
}

std::shared_ptr<const ItemRows> shared_rows(const Embed& embed, const Scores& scores) {
  return std::shared_ptr<const ItemRows>(
      new ItemRows(embed(scores)));  // NOLINT(modernize-make-shared): they cannot move
}

Items Response::reached_rows() const {
  Items reached = all_items(matrix.rows());
  std::erase_if(reached, [&](int row) { return matrix.row(row).isZero(0); });
  return reached;
}

Response response_of(const Embed& embed, const Labelled& labelled) {
  if (labelled.labels.empty()) return {.training_shares = labelled.training_shares};
  return response_of(shared_rows(embed, labelled.scores),
                     items_by_label(labelled.labels, labelled.classes()), labelled.training_shares);
}

Response response_of(std::shared_ptr<const ItemRows> rows, std::vector<Items> members,
                     const Vector& training_shares) {
  const int classes = count_of(members);
  Response response{.training_shares = training_shares,
                    .matrix = Matrix(rows->width(), classes),
                    .class_sizes = Vector(classes)};
  for (int label = 0; label < classes; ++label) {
    response.matrix.col(label) = rows->mean(members[label]);
    response.class_sizes[label] = count_of(members[label]);
  }
  response.rows = std::move(rows);
  response.members = std::move(members);
  return response;
}

}  // namespace ordq
