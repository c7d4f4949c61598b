// The solvers that large data get, and fits on spare cores.

#include <latch>

#include "classify/fitting.hpp"
#include "classify/linear/linear.hpp"
#include "classify/linear/softmax_dual.hpp"
#include "classify/linear/softmax_loss.hpp"
#include "classify/trees/boosting.hpp"
#include "classify/trees/least_squares.hpp"
#include "core/spare_cores.hpp"
#include "support/reference_features.hpp"

namespace ordq::testing {
namespace {

/// Lends cores to the calling thread, as a worker pool does.
struct LentCores {
  explicit LentCores(int count) : spare(count) { spare_cores() = &spare; }
  ~LentCores() { spare_cores() = nullptr; }
  LentCores(const LentCores&) = delete;
  LentCores& operator=(const LentCores&) = delete;

  std::atomic<int> spare;
};

/// Rows of length about 1, of which some are empty. Each class favours some terms.
Features term_features(const Strata& strata, Rng& rng) {
  constexpr int kTerms = 1600;
  SparseRows terms{.width = kTerms};
  for (int item = 0; const int label : strata.labels) {
    for (int term = item++ % 50 == 0 ? kTerms : 0; term < kTerms; term += 1 + rng.below(term + 2)) {
      if (term % strata.classes == label || rng.below(2) == 0) terms.add(term, rng.uniform() / 2);
    }
    terms.end_row();
  }
  return Features(FeatureRows{.dense = Matrix(count_of(strata.labels), 0), .sparse = terms});
}

}  // namespace

TEST_CASE("dual coordinate ascent finds the logistic regression that L-BFGS does") {
  for (const int classes : {2, 5, 11}) {
    Rng rng(std::uint64_t{3});
    Strata strata{.classes = classes, .labels = Labels(400)};
    for (int& label : strata.labels) label = std::max(rng.below(classes), rng.below(classes));
    const Features features = term_features(strata, rng);
    const TrainingSet whole{.features = features, .items = all_items(400), .strata = strata};
    const TrainingSet set = whole.subset(ItemsView(whole.items).last(350));
    const auto posteriors = [&](const Matrix& fit) {
      return restore_linear(linear_state(fit))->score(features, whole.items).posteriors;
    };
    const Vector weights = balancing_weights(set.strata);
    const Vector item_weights = weights(set.strata.labels);
    for (const double c : {0.001, 1.0, 20.0}) {
      CAPTURE(classes);
      CAPTURE(c);
      const Matrix fit = fit_softmax_by_dual(set, weights, c).value_or(Matrix());
      REQUIRE(fit.size() > 0);
      const Matrix exact = fit_softmax_in_turn(set, {&item_weights, 1}, c, 1e-14).front();
      CHECK(largest_gap(posteriors(fit), posteriors(exact)) < 1e-4);
    }
    CHECK_FALSE(fit_softmax_by_dual(set, weights, 1e4));
  }
}

TEST_CASE("boosting of squared errors grows XGBoost's trees on features of few values") {
  Rng rng(std::uint64_t{8});
  Matrix values = (5 * random_matrix(rng, 500, 3)).array().rint();
  values.col(2) = (values.col(2).array().abs() > 4).select(values.col(2), 0);
  const Vector targets = values.rowwise().sum().array().sin() + values.col(2).array().sign();
  const Vector weights = random_matrix(rng, 500, 1).array().abs() + 0.1;
  const Features features(values);
  const TrainingSet set{.features = features, .items = all_items(500), .strata = {}};
  LeastSquaresBoosting ours(set, weights, {}, targets,
                            {.max_depth = 3,
                             .eta = 0.3,
                             .lambda = 10,
                             .min_leaf = 20,
                             .item_share = 1,
                             .feature_share = 1},
                            Key());
  Boosting theirs(set, targets, weights,
                  {{"base_score", 0.0},
                   {"max_depth", std::int64_t{3}},
                   {"eta", 0.3},
                   {"lambda", 10.0},
                   {"min_child_weight", 20.0}});
  for (int round = 0; round < 10; ++round) {
    ours.add_round();
    theirs.add_round();
  }
  CHECK(largest_gap(ours.trees(10)(features, set.items), theirs.fitted_outputs()) < 1e-5);
}

TEST_CASE("boosted trees give the outputs that they had on bins, also for unsampled items") {
  Rng rng(std::uint64_t{9});
  Matrix values = random_matrix(rng, 1000, 4);
  const Vector targets = values.col(0).cwiseProduct(values.col(1));
  values.col(0).array() += 1.7e9;
  values.col(2) = values.col(2).cwiseMax(1);
  values.col(3).setConstant(7);
  const Features features(values);
  const Items all = all_items(1000);
  LeastSquaresBoosting boosting({.features = features, .items = all_items(800), .strata = {}},
                                Vector::Ones(800), ItemsView(all).last(200), targets,
                                {.max_depth = 30,
                                 .eta = 0.2,
                                 .lambda = 1,
                                 .min_leaf = 0,
                                 .item_share = 0.6,
                                 .feature_share = 0.5},
                                Key());
  for (int round = 0; round < 40; ++round) boosting.add_round();
  CHECK(largest_gap(targets - boosting.trees(40)(features, all), boosting.residuals()) < 1e-12);
  CHECK(boosting.residuals().tail(200).norm() < 0.6 * targets.tail(200).norm());
}

TEST_CASE("blocks run on spare cores at once, merge in order, and return the cores") {
  const LentCores lent(2);
  std::latch together(3);
  Items merged;
  in_blocks(50, [&](int block) -> Merge {
    if (block < 3) together.arrive_and_wait();
    return [&, block] { merged.push_back(block); };
  });
  CHECK(merged == all_items(50));
  CHECK(lent.spare == 2);
  const auto failing = [](int block) -> Merge {
    if (block == 7) throw std::runtime_error("seven");
    return [] {};
  };
  CHECK_THROWS_WITH(in_blocks(50, failing), "seven");
  CHECK(lent.spare == 2);
}

TEST_CASE("spare cores change no bit of a forest or of a logistic regression") {
  Rng rng(std::uint64_t{10});
  const Features features(random_matrix(rng, 12'000, 60));
  Strata strata{.classes = 40};
  for (const double value : features.values().col(0))
    strata.labels.push_back(rng.below(20) + (value > 0 ? 20 : 0));
  const TrainingSet set{.features = features, .items = all_items(12'000), .strata = strata};
  for (const char* name : {"forest", "lr"}) {
    const ClassifierSpec spec = classifier_from(name, "trees=6 max_depth=5 C=0.001");
    const auto posteriors = [&](int cores) {
      const LentCores lent(cores);
      return restore_classifier(spec, fit_classifier(spec, set, Key()))
          ->score(features, all_items(100))
          .posteriors;
    };
    CHECK(largest_gap(posteriors(0), posteriors(3)) == 0);
  }
}

}  // namespace ordq::testing
