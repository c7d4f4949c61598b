#include "quantify/bayes/link.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classify/linear/linear.hpp"
#include "classify/linear/softmax_loss.hpp"
#include "classify/normal_link.hpp"
#include "numeric/softmax.hpp"

namespace ordq::bayes {
namespace {

/// From a classifier's posteriors to new ones.
using Link = std::function<Matrix(const Matrix& posteriors)>;

/// One link, or cross-fitted ones: link k is fitted without fold k of the labelled set.
struct Links {
  std::vector<Link> links;
  Partition folds{};
};

/// It looks at one number, the expected class, and so learns from few items.
Link ordinal_link(const Matrix& posteriors, const Strata& strata) {
  const Vector numbers = as_vector(all_items(strata.classes));
  const Matrix link = fit_normal_link(posteriors * numbers, strata, strata.classes);
  return [=](const Matrix& others) {
    Matrix linked = apply_link(link, others * numbers);
    softmax_rows(linked);
    return linked;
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

/// Logistic regression on the roots of all posteriors, for each weighting. The response is measured
/// through the same link, so a link need not be exactly the best one.
std::vector<Link> full_links(const Matrix& posteriors, const Strata& strata,
                             const std::vector<Vector>& weightings) {
  constexpr double kDataWeight = 10;
  constexpr double kTolerance = 1e-7;
  const Features roots(Matrix(posteriors.cwiseSqrt()));
  const TrainingSet set{.features = roots, .items = all_items(roots.items()), .strata = strata};
  return column_of<std::vector<Link>>(
      fit_softmax_in_turn(set, weightings, kDataWeight, kTolerance), [](const Matrix& fit) {
        const std::shared_ptr<const Classifier> regression = restore_linear(linear_state(fit));
        return [regression](const Matrix& others) {
          return regression->score(Features(Matrix(others.cwiseSqrt())), all_items(others.rows()))
              .posteriors;
        };
      });
}

// A full link is overconfident on its own training items. Cross-fitting removes that bias, but is
// underconfident for a class with few items, so both forms are offered.
Links learn_links(const std::string& kind, const Labelled& labelled) {
  constexpr int kFolds = 5;
  constexpr double kLeastClassSize = 20;
  const Matrix& posteriors = labelled.scores.posteriors;
  const Strata strata{.classes = labelled.classes(), .labels = labelled.labels};
  if (kind == "ordinal") return {.links = {ordinal_link(posteriors, strata)}};
  if (kind == "full") {
    const Vector weights = link_weights(strata, all_items(posteriors.rows()), 1);
    return {.links = full_links(posteriors, strata, {weights})};
  }
  const Partition folds = assign_folds(strata, kFolds, Key().with("link"));
  const auto weightings = column_of<std::vector<Vector>>(all_items(kFolds), [&](int fold) {
    return link_weights(strata, part_without(strata, folds, fold).fitting, kLeastClassSize);
  });
  return {.links = full_links(posteriors, strata, weightings), .folds = folds};
}

Matrix rows_of(const Matrix& linked, int levels) {
  Matrix rows(linked.rows(), levels * linked.cols());
  for (int level = 0; level < levels; ++level) {
    const double rarity = std::pow(10, level);  // It divides the odds.
    rows.middleCols(level * linked.cols(), linked.cols()) =
        linked.array() / (rarity - (rarity - 1) * linked.array());
  }
  return rows;
}

/// Each labelled item gets the link that was fitted without it.
Matrix out_of_fold_rows(const Links& learnt, const Matrix& posteriors, int levels) {
  Matrix rows(posteriors.rows(), levels * posteriors.cols());
  for (int k = 0; const Items& own : items_by_label(learnt.folds, count_of(learnt.links)))
    rows(own, Eigen::all) = rows_of(learnt.links[k++](posteriors(own, Eigen::all)), levels);
  return rows;
}

Matrix mean_over_links(const Links& learnt, const Matrix& posteriors, int levels) {
  Matrix sum = rows_of(learnt.links.front()(posteriors), levels);
  for (const Link& link : std::span(learnt.links).subspan(1))
    sum += rows_of(link(posteriors), levels);
  return sum / count_of(learnt.links);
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
  return out_of_fold_rows(learn_links("crossed", labelled), labelled.scores.posteriors, 1);
}

Representation linked_posteriors(const Params& params) {
  const int levels = params.integer("rarities");
  const auto learn =
      [levels, kind = params.word("link")](const Labelled& labelled) -> FittedRepresentation {
    RepresentationOptions options{.keeps_member_rows = false, .appends_probes = true};
    if (labelled.scores.posteriors.size() == 0)
      return {[](const Scores& scores) { return ItemRows(one_hot_labels(scores)); }, options};
    const Links learnt = learn_links(kind, labelled);
    if (!learnt.folds.empty()) {
      options.of_labelled = [=](const Scores& scores) {
        return ItemRows(out_of_fold_rows(learnt, scores.posteriors, levels));
      };
    }
    return {[=](const Scores& scores) {
              return ItemRows(mean_over_links(learnt, scores.posteriors, levels));
            },
            options};
  };
  return {.name = fmt::format("link {} {}", params.word("link"), levels), .learn = learn};
}

}  // namespace ordq::bayes
