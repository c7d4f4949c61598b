#include "infer/joint/score_model.hpp"

namespace ordq {
namespace {

constexpr double kPooledItems = 10;

/// Without the probes that follow them.
Affinities own_rows(Index width) {
  return
      [width](const Scores&, const ItemRows& rows) { return Matrix(rows.dense().leftCols(width)); };
}

}  // namespace

ScoreModel::ScoreModel(const Recipe& recipe, const Labelled& labelled, const ItemRows& represented)
    : affinities_(recipe.method->diagnoses ? own_rows(represented.width())
                                           : affinities_of(labelled, represented)),
      response_(response_of(std::make_shared<ItemRows>(rows_of(labelled.scores, represented)),
                            items_by_label(labelled.labels, labelled.classes()), labelled)),
      class_sizes_(response_.effective_sizes()),
      likelihood_(response_, recipe.method->diagnoses ? recipe.params.real("temper") : 1,
                  kPooledItems) {}

Matrix ScoreModel::rows_of(const Scores& scores, const ItemRows& represented) const {
  const Matrix rows = affinities_(scores, represented);
  return rows.size() > 0 ? rows : one_hot_labels(scores);
}

}  // namespace ordq
