#include "quantify/representation.hpp"

#include "classify/average.hpp"

namespace ordq {

ItemRows FittedRepresentation::operator()(const Scores& scores) const {
  if (!options_.appends_probes || scores.probes.size() == 0) return over_members(scores);
  return ItemRows(side_by_side(over_members(scores).dense(), scores.probes));
}

ItemRows FittedRepresentation::over_members(const Scores& scores) const {
  if (scores.members.empty() || options_.linear) return of_fit_(scores);
  return ItemRows::of_members(
      count_of(scores.members), [&](int member) { return of_fit_(member_scores(scores, member)); },
      options_.keeps_member_rows);
}

std::shared_ptr<const ItemRows> FittedRepresentation::labelled_rows(
    const Labelled& labelled) const {
  if (options_.of_labelled) return shared_rows(options_.of_labelled, labelled.scores);
  return shared_rows(*this, labelled.scores);
}

Representation one_hot(const Params& /*params*/) {
  return {.name = "one-hot",
          .learn = [](const Labelled&) -> FittedRepresentation {
            return [](const Scores& scores) { return ItemRows(scores.label_count, scores.labels); };
          },
          .counts_labels = true};
}

Representation posteriors(const Params& /*params*/) {
  return {.name = "posteriors", .learn = [](const Labelled&) -> FittedRepresentation {
            return {[](const Scores& scores) { return ItemRows(scores.posteriors); },
                    {.linear = true}};
          }};
}

std::shared_ptr<const ItemRows> shared_rows(const FittedRepresentation& represent,
                                            const Scores& scores) {
  return shared_rows([&] { return represent(scores); });
}

Vector Response::effective_sizes() const {
  Vector sizes = class_sizes;
  for (Index label = 0; label < classes() && !weights.empty(); ++label)
    sizes[label] = effective_size(vector_of(pick(weights, members[label])));
  return (sizes / design_effect).cwiseMax(1);
}

Vector Response::mean_probes() const {
  if (!probes || probes->means.size() == 0) return {};
  return probes->means.transpose() * training_shares;
}

Items Response::reached_rows() const {
  Items reached = all_items(matrix.rows());
  std::erase_if(reached, [&](int row) { return matrix.row(row).isZero(0); });
  return reached;
}

Response response_of(const FittedRepresentation& represent, const Labelled& labelled) {
  if (labelled.labels.empty()) return {.training_shares = labelled.training_shares};
  return response_of(represent.labelled_rows(labelled),
                     items_by_label(labelled.labels, labelled.classes()), labelled);
}

Response response_of(const std::shared_ptr<const ItemRows>& rows, std::vector<Items> members,
                     const Labelled& labelled) {
  return std::move(responses_of(rows, {std::move(members)}, labelled).front());
}

std::vector<Response> responses_of(const std::shared_ptr<const ItemRows>& rows,
                                   std::vector<std::vector<Items>> memberships,
                                   const Labelled& labelled) {
  const int classes = count_of(memberships.front());
  std::vector<Matrix> class_means(memberships.size(), Matrix(classes, rows->width()));
  for (int label = 0; label < classes; ++label) {
    const Matrix means = rows->means(
        column_of<std::vector<Items>>(memberships, [&](const auto& own) { return own[label]; }),
        labelled.weights);
    for (Index i = 0; Matrix & own : class_means) own.row(label) = means.row(i++);
  }
  std::vector<Response> responses(memberships.size());
  for (int i = 0; i < count_of(responses); ++i) {
    responses[i] = {.training_shares = labelled.training_shares,
                    .matrix = std::exchange(class_means[i], {}).transpose(),
                    .class_sizes = as_vector(column_of<Items>(
                        memberships[i], [](const Items& items) { return count_of(items); })),
                    .probes = labelled.probes,
                    .design_effect = labelled.design_effect,
                    .weights = labelled.weights,
                    .groups = labelled.groups};
    responses[i].rows = rows;
    responses[i].members = std::move(memberships[i]);
  }
  return responses;
}

}  // namespace ordq
