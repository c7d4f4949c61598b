#include "quantify/bayes/link.hpp"

#include "classify/linear.hpp"
#include "classify/normal_link.hpp"
#include "classify/softmax_loss.hpp"

namespace ordq::bayes {
namespace {

/// From a classifier's posteriors to new ones.
using Link = std::function<Matrix(const Matrix& posteriors)>;

/// It looks at one number, the expected class, and so learns from few items.
Link ordinal_link(const Labelled& labelled) {
  const int classes = labelled.classes();
  const Vector numbers = as_vector(all_items(classes));
  const Matrix link = fit_normal_link(labelled.scores.posteriors * numbers,
                                      {.classes = classes, .labels = labelled.labels}, classes);
  return [=](const Matrix& posteriors) {
    Matrix linked = apply_link(link, posteriors * numbers);
    softmax_rows(linked);
    return linked;
  };
}

/// Logistic regression on the roots of all posteriors.
Link full_link(const Labelled& labelled) {
  constexpr double kDataWeight = 10;
  const Features roots(Matrix(labelled.scores.posteriors.cwiseSqrt()));
  const TrainingSet set{.features = roots,
                        .items = all_items(roots.items()),
                        .strata = {.classes = labelled.classes(), .labels = labelled.labels}};
  const std::shared_ptr<const Classifier> regression =
      restore_linear(linear_state(fit_softmax(set, balancing_weights(set.strata), kDataWeight)));
  return [regression](const Matrix& posteriors) {
    return regression->score(Features(Matrix(posteriors.cwiseSqrt())), all_items(posteriors.rows()))
        .posteriors;
  };
}

Matrix rows_of(const Matrix& linked) {
  constexpr double kRarity = 10;  // It divides the odds.
  Matrix rows(linked.rows(), 2 * linked.cols());
  rows << linked, (linked.array() / (kRarity - (kRarity - 1) * linked.array())).matrix();
  return rows;
}

}  // namespace

Param link_param() {
  return choice_param("link", {"full", "ordinal"},
                      "relearn the posteriors from all of them, or from the expected class alone");
}

Embedding linked_posteriors(const Params& params) {
  const auto learn = [ordinal =
                          params.word("link") == "ordinal"](const Labelled& labelled) -> Embed {
    return [link = ordinal ? ordinal_link(labelled) : full_link(labelled)](const Scores& scores) {
      if (scores.members.empty()) return ItemRows(rows_of(link(scores.posteriors)));
      Matrix mean = Matrix::Zero(scores.posteriors.rows(), 2 * scores.posteriors.cols());
      for (const Matrix& own : scores.members)
        mean += rows_of(link(own)) / count_of(scores.members);
      return ItemRows(std::move(mean));
    };
  };
  return {.name = "link " + params.word("link"), .learn = learn};
}

}  // namespace ordq::bayes
