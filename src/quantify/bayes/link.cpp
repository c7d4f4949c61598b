#include "quantify/bayes/link.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classify/linear/linear.hpp"
#include "classify/linear/softmax_loss.hpp"
#include "classify/normal_link.hpp"
#include "numeric/simplex.hpp"

namespace ordq::bayes {
namespace {

constexpr int kFolds = 5;
constexpr double kLeastClassSize = 20;

/// From the `inputs` of a classifier's posteriors to the logits of new ones.
using Link = std::function<Matrix(const Features& inputs)>;

/// One link, or cross-fitted ones: link k is fitted without fold k of the labelled set.
struct Links {
  Features (*inputs)(MatrixView posteriors);
  std::vector<Link> links{};
  Partition folds{};
};

Matrix linked_by(const Link& link, const Features& inputs) {
  Matrix linked = link(inputs);
  softmax_rows(linked);
  return linked;
}

Strata strata_of(const Labelled& labelled) {
  return {.classes = labelled.classes(), .labels = labelled.labels};
}

/// The survey weights, with the mean 1 in each class.
Vector relative_weights(const Labelled& labelled) {
  if (labelled.weights.empty()) return Vector::Ones(count_of(labelled.labels));
  Vector weights = vector_of(labelled.weights);
  for (const Items& items : items_by_label(labelled.labels, labelled.classes()))
    weights(items) *= count_of(items) / weights(items).sum();
  return weights;
}

Partition link_folds(const Strata& strata) {
  return assign_folds(strata, kFolds, Key().with("link"));
}

Features expected_classes(MatrixView posteriors) {
  return Features(Matrix(posteriors * as_vector(all_items(posteriors.cols()))));
}

Features roots_of(MatrixView posteriors) { return Features(Matrix(posteriors.cwiseSqrt())); }

/// It looks at one number, the expected class, and so learns from few items.
Link ordinal_link(const Matrix& coefficients) {
  return [=](const Features& expected) { return apply_link(coefficients, expected.values()); };
}

/// Logistic regression on the roots of all posteriors.
Link full_link(const Matrix& coefficients) {
  const std::shared_ptr<const Classifier> regression = restore_linear(linear_state(coefficients));
  return [regression](const Features& roots) {
    return regression->margins(roots, all_items(roots.items()));
  };
}

/// Equal weights for the classes among the `seen` items, and 0 for other items. A class of under
/// `least_size` items gets less, so that a few items cannot dominate the fit.
Vector link_weights(const Strata& strata, const Items& seen, double least_size) {
  const Strata own = strata.subset(seen);
  const Vector of_class = balancing_weights(own).cwiseProduct(
      (as_vector(own.sizes()).cwiseMax(1) / least_size).cwiseMin(1));
  Vector weights = Vector::Zero(count_of(strata.labels));
  weights(seen) = of_class(own.labels);
  return weights;
}

// A full link is overconfident on its own training items. Cross-fitting removes that bias, but is
// underconfident for a class with few items, so both forms are offered.
std::vector<Vector> weightings_of(const std::string& kind, const Strata& strata) {
  if (kind == "full") return {link_weights(strata, all_items(count_of(strata.labels)), 1)};
  const Partition folds = link_folds(strata);
  return column_of<std::vector<Vector>>(all_items(kFolds), [&](int fold) {
    return link_weights(strata, part_without(strata, folds, fold).fitting, kLeastClassSize);
  });
}

std::string path_of_link(int number) { return fmt::format("link/{}", number); }

/// The coefficients of each link. The response is measured through the same links, so they need
/// not be exactly the best ones.
Record fit_links(const std::string& kind, const Labelled& labelled) {
  constexpr double kDataWeight = 10;
  constexpr double kTolerance = 1e-7;
  const Matrix& posteriors = labelled.scores.posteriors;
  const Strata strata = strata_of(labelled);
  Record state;
  if (kind == "ordinal") {
    state.set(path_of_link(0),
              fit_normal_link(expected_classes(posteriors).values(), strata, strata.classes));
    return state;
  }
  const Features roots = roots_of(posteriors);
  const TrainingSet set{.features = roots, .items = all_items(roots.items()), .strata = strata};
  std::vector<Vector> weightings = weightings_of(kind, strata);
  for (Vector& weights : weightings) weights.array() *= relative_weights(labelled).array();
  const std::vector<Matrix> fits = fit_softmax_in_turn(set, weightings, kDataWeight, kTolerance);
  for (int k = 0; k < count_of(fits); ++k) state.set(path_of_link(k), fits[k]);
  return state;
}

Links restore_links(const std::string& kind, const Labelled& labelled, const Record& state) {
  if (kind == "ordinal")
    return {.inputs = expected_classes, .links = {ordinal_link(state.matrix(path_of_link(0)))}};
  if (kind == "full")
    return {.inputs = roots_of, .links = {full_link(state.matrix(path_of_link(0)))}};
  Links crossed{.inputs = roots_of, .folds = link_folds(strata_of(labelled))};
  for (int k = 0; k < kFolds; ++k)
    crossed.links.push_back(full_link(state.matrix(path_of_link(k))));
  return crossed;
}

/// Adds the posteriors that are proportional to `joint`, followed by their Gini impurity.
void add_with_impurity(const auto& joint, auto sums) {
  const double scale = 1 / joint.sum();
  sums.head(joint.size()) += scale * joint;
  sums[joint.size()] += 1 - (scale * joint).squaredNorm();
}

/// Takes a link's posteriors, which are for about equal classes, to the columns of the rows: their
/// form at each level of rarity, and with `ratios` the calibrated posteriors and their impurity.
struct Columns {
  int levels;
  Vector ratios{};

  [[nodiscard]] Index width(Index classes) const {
    return levels * classes + (ratios.size() > 0 ? classes + 1 : 0);
  }

  void add(const Matrix& linked, MatrixBlock rows) const {
    const Index classes = linked.cols();
    rows.leftCols(classes) += linked;
    for (int level = 1; level < levels; ++level) {
      const double rarity = std::pow(10, level);  // It divides the odds.
      rows.middleCols(level * classes, classes).array() +=
          linked.array() / (rarity - (rarity - 1) * linked.array());
    }
    if (ratios.size() == 0) return;
    for (Index i = 0; i < linked.rows(); ++i)
      add_with_impurity(linked.row(i).cwiseProduct(ratios.transpose()),
                        rows.row(i).tail(classes + 1));
  }
};

/// The factors of Bayes's rule, from a link's posteriors to those at the training shares.
Vector calibrating_ratios(const std::string& kind, const Labelled& labelled) {
  Vector ratios = labelled.training_shares;
  if (kind == "crossed") {
    const Vector fitted = as_vector(strata_of(labelled).sizes()) * (kFolds - 1) / kFolds;
    ratios.array() /= fitted.cwiseMax(1).cwiseMin(kLeastClassSize).array();
  }
  return ratios;
}

/// For predicted labels: a row for each cell, with its indicator and its posteriors. A cell starts
/// with one item at the training shares.
Matrix calibrated_cells(const Labelled& labelled) {
  const int cells = labelled.scores.label_count;
  const Vector weights = labelled.weights.empty() ? Vector::Ones(count_of(labelled.labels))
                                                  : vector_of(labelled.weights);
  Matrix counts = weights.mean() * labelled.training_shares.transpose().replicate(cells, 1);
  for (Index item = 0; item < weights.size(); ++item)
    counts(labelled.scores.labels[item], labelled.labels[item]) += weights[item];
  Matrix rows = Matrix::Identity(cells, cells + counts.cols() + 1);
  for (Index cell = 0; cell < cells; ++cell)
    add_with_impurity(counts.row(cell), rows.row(cell).tail(counts.cols() + 1));
  return rows;
}

/// Each labelled item gets the link that was fitted without it.
Matrix out_of_fold_rows(const Links& learnt, const Matrix& posteriors, const Columns& columns) {
  Matrix linked(posteriors.rows(), posteriors.cols());
  for (int k = 0; const Items& own : items_by_label(learnt.folds, count_of(learnt.links)))
    linked(own, Eigen::all) =
        linked_by(learnt.links[k++], learnt.inputs(posteriors(own, Eigen::all)));
  Matrix rows = Matrix::Zero(linked.rows(), columns.width(linked.cols()));
  columns.add(linked, rows);
  return rows;
}

Matrix mean_over_links(const Links& learnt, const Matrix& posteriors, const Columns& columns) {
  constexpr Index kBlock = 128;  // Its rows stay in the cache for all links.
  Matrix rows(posteriors.rows(), columns.width(posteriors.cols()));
  for (Index first = 0; first < rows.rows(); first += kBlock) {
    auto block = rows.middleRows(first, std::min(kBlock, rows.rows() - first));
    const Features inputs = learnt.inputs(posteriors.middleRows(first, block.rows()));
    block.setZero();
    for (const Link& link : learnt.links) columns.add(linked_by(link, inputs), block);
    block *= 1.0 / count_of(learnt.links);
  }
  return rows;
}

RowFunction rows_of_cells(const Labelled& labelled, bool calibrates) {
  if (!calibrates) return [](const Scores& scores) { return ItemRows(one_hot_labels(scores)); };
  return [cells = calibrated_cells(labelled)](const Scores& scores) {
    return ItemRows(Matrix(cells(scores.labels, Eigen::all)));
  };
}

}  // namespace

ParamTable link_params() {
  return {
      choice_param(
          "link", {"full", "crossed", "ordinal"},
          "relearn the posteriors from all of them, the same in folds, or from the expected class"),
      integer_param("rarities", 2, {.low = 1, .high = 4},
                    "forms of each posterior, each for a class ten times as rare")};
}

Matrix balanced_posteriors(const Labelled& labelled) {
  const Links links = restore_links("crossed", labelled, fit_links("crossed", labelled));
  return out_of_fold_rows(links, labelled.scores.posteriors, {.levels = 1});
}

Representation linked_posteriors(const Params& params) {
  const int levels = params.integer("rarities");
  const std::string& kind = params.word("link");
  const bool calibrates = params.word("shift") == "auto";
  const auto restore = [=](const Labelled& labelled, const Record& state) -> FittedRepresentation {
    RepresentationOptions options{
        .keeps_member_rows = false, .appends_probes = true, .state = state};
    if (labelled.scores.posteriors.size() == 0)
      return {rows_of_cells(labelled, calibrates), options};
    const Columns columns{.levels = levels,
                          .ratios = calibrates ? calibrating_ratios(kind, labelled) : Vector()};
    const Links learnt = restore_links(kind, labelled, state);
    if (!learnt.folds.empty()) {
      options.of_labelled = [=](const Scores& scores) {
        return ItemRows(out_of_fold_rows(learnt, scores.posteriors, columns));
      };
    }
    return {[=](const Scores& scores) {
              return ItemRows(mean_over_links(learnt, scores.posteriors, columns));
            },
            options};
  };
  const auto learn = [=](const Labelled& labelled) {
    const bool has_posteriors = labelled.scores.posteriors.size() > 0;
    return restore(labelled, has_posteriors ? fit_links(kind, labelled) : Record());
  };
  return {.name = fmt::format("link {} {} {}", kind, levels, calibrates),
          .learn = learn,
          .restore = restore};
}

}  // namespace ordq::bayes
