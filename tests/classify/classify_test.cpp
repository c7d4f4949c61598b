#include <set>

#include "classify/calibration.hpp"
#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "classify/linear/softmax_loss.hpp"
#include "classify/trees/cuts.hpp"
#include "support/reference_features.hpp"

namespace ordq::testing {
namespace {

ClassifierPtr calibrated_on(const Labels& folds, const ClassifierSpec& spec,
                            const TrainingSet& set) {
  return restore_classifier(spec, merged_fits(std::ranges::max(folds) + 1, [&](int fold) {
                              return fit_calibrated(spec, set, folds, Key(), fold);
                            }));
}

ClassifierPtr reference_classifier(const ReferenceFeatures& data, const ReferenceRow& row) {
  const std::string& name = row["classifier"];
  const TrainingSet set = data.whole_set();
  if (find_named(all_classifiers(), name) != nullptr) {
    return data.fit({.classifier = classifier_from(name, row["params"] + " calibration=none")})
        .classifier;
  }
  if (name == "lr-ovr")
    return data.fit({.classifier = classifier_from("lr", row["params"] + " one_vs_rest=true")})
        .classifier;
  if (name == "lr-ensemble") {
    return data
        .fit({.classifier = classifier_from("lr", row["params"] + " ensemble=5"),
              .validation = Validation{.folds = 5}})
        .classifier;
  }
  if (name == "lr-sigmoid") {
    const ClassifierSpec spec = classifier_from("lr", row["params"] + " calibration=sigmoid");
    return calibrated_on(data.folds, spec, set);
  }
  REQUIRE(name == "tree-isotonic");
  Labels thirds = set.items;
  for (int& item : thirds) item = 3 * item / count_of(thirds);
  const ClassifierSpec spec = classifier_from("tree", row["params"]);
  return calibrated_on(thirds, spec, set);
}

Scores fit_and_score(const ClassifierSpec& spec, const TrainingSet& set) {
  return restore_classifier(spec, fit_classifier(spec, set, Key()))->score(set.features, set.items);
}

/// Weight times impurity, from the class masses.
double impurity_of(const Vector& masses, Criterion criterion) {
  const Eigen::ArrayXd shares = masses / masses.sum();
  return masses.sum() * (criterion == Criterion::kGini ? 1 - shares.square().sum()
                                                       : -(shares * (shares + 1e-300).log()).sum());
}

/// Of the cuts at these thresholds.
double least_impurity(std::span<const NodeItem> members, const Vector& values,
                      const std::set<double>& thresholds, const Vector& weights,
                      Criterion criterion) {
  double least = std::numeric_limits<double>::infinity();
  for (const double threshold : thresholds) {
    Matrix sides = Matrix::Zero(2, weights.size());
    for (const auto [item, label, times] : members)
      sides(values[item] <= threshold ? 0 : 1, label) += times * weights[label];
    if (sides.rowwise().sum().minCoeff() > 0)
      least = std::min(least,
                       impurity_of(sides.row(0), criterion) + impurity_of(sides.row(1), criterion));
  }
  return least;
}

}  // namespace

TEST_CASE("classifiers match scikit-learn and mord") {
  int checked = 0;
  for (const int classes : {2, 5}) {
    const ReferenceFeatures data(classes);
    std::map<std::string, ClassifierPtr> fitted;
    for (const ReferenceRow& row : read_reference(data.prefix + "_classifiers.csv")) {
      const std::string setting = row["classifier"] + ' ' + row["params"];
      CAPTURE(setting);
      if (!fitted.contains(setting)) fitted[setting] = reference_classifier(data, row);

      const Scores scores = fitted[setting]->score(data.samples, Items{row.integer("row")});
      const bool regression = row["posteriors"].empty();
      const Matrix values = regression
                                ? fitted[setting]->margins(data.samples, Items{row.integer("row")})
                                : scores.posteriors;
      CHECK(largest_gap(values.transpose(), row.vector(regression ? "score" : "posteriors")) <=
            row.real("tolerance"));
      CHECK(scores.labels.front() == row.integer("label"));
      ++checked;
    }
  }
  CHECK(checked == 300);
}

TEST_CASE("logistic regression keeps all digits of the weights of large sparse features") {
  Rng rng(std::uint64_t{7});
  Strata strata{.classes = 2};
  Matrix seconds(400, 1);
  SparseRows timestamps{.width = 1};
  for (Index i = 0; i < seconds.rows(); ++i) {
    strata.labels.push_back(rng.below(2));
    seconds(i, 0) = strata.labels[i] + rng.normal();
    timestamps.add(0, 1e6 + seconds(i, 0));
    timestamps.end_row();
  }
  const auto posteriors = [&](const Features& features) {
    const TrainingSet set{.features = features, .items = all_items(400), .strata = strata};
    const ClassifierSpec spec = classifier_from("lr", "C=1");
    const Record state = fit_classifier(spec, set, Key());
    return restore_classifier(spec, state)->score(features, set.items).posteriors;
  };
  const Features sparse(FeatureRows{.dense = Matrix(400, 0), .sparse = timestamps});
  CHECK((posteriors(sparse) - posteriors(Features(seconds))).cwiseAbs().maxCoeff() < 1e-4);
}

TEST_CASE("logistic regression reaches its optimum on wide, sparse and badly scaled features") {
  for (const Index width : {12, 60, 1600}) {
    CAPTURE(width);
    Rng rng(std::uint64_t{6});
    Matrix values = random_matrix(rng, 150, width);
    Strata strata{.classes = 3};
    for (Index i = 0; i < 150; ++i)
      strata.labels.push_back(values(i, 0) + rng.normal() > 0 ? 0 : 1 + rng.below(2));
    values.col(1) = 1e4 * values.col(1).array() + 1e7;
    values.col(2) = values.col(0);
    values.col(3).setConstant(5);
    values.rightCols(width / 2) = (values.rightCols(width / 2).array() - 1.5).max(0) * 4 - 7;
    const Features features(values);
    const TrainingSet set{.features = features, .items = all_items(150), .strata = strata};
    const ClassifierSpec spec = classifier_from("lr", "C=2");
    const Record state = fit_classifier(spec, set, Key());
    Matrix residuals = restore_classifier(spec, state)->score(features, set.items).posteriors;
    for (Index i = 0; i < 150; ++i) residuals(i, strata.labels[i]) -= 1;
    // At the optimum, C X'(S - Y) + W = 0, and the residuals of each class sum to 0.
    values.rowwise() -= values.colwise().mean().eval();
    Matrix gradient = 2 * residuals.transpose().lazyProduct(values) +
                      state.matrix("inner/coefficients").leftCols(width);
    gradient.col(1) /= 1e4;
    CHECK(gradient.cwiseAbs().maxCoeff() < 1e-3);
    CHECK(residuals.colwise().sum().cwiseAbs().maxCoeff() < 1e-3);
  }
}

TEST_CASE("fits that start from one another equal those on their own items") {
  const ReferenceFeatures data(5);
  const TrainingSet set = data.whole_set();
  std::vector<Vector> weightings;
  for (const int fold : {0, 1, 2})
    weightings.emplace_back((as_vector(data.folds).array() != fold).cast<double>());
  for (int fold = 0; const Matrix& fit : fit_softmax_in_turn(set, weightings, 1, 1e-13)) {
    const TrainingSet seen = set.subset(part_without(set.strata, data.folds, fold++).fitting);
    CHECK(largest_gap(fit, fit_softmax(seen, Vector::Ones(5), 1)) < 1e-4);
  }
}

TEST_CASE("a forest favours none of several equal features") {
  Rng rng(std::uint64_t{4});
  const Features features(Matrix(random_matrix(rng, 200, 1).replicate(1, 4)));
  Strata strata{.classes = 2, .labels = Labels(200)};
  for (int& label : strata.labels) label = rng.below(2);
  const Record state =
      fit_classifier(classifier_from("forest", "trees=10"),
                     {.features = features, .items = all_items(200), .strata = strata}, Key());
  const std::vector<int> cuts = class_sizes(state.ints("inner/features"), 4);
  CHECK(std::ranges::max(cuts) < 2 * std::ranges::min(cuts));
}

TEST_CASE("an absent class has posterior 0, and a fit on one class predicts it") {
  const ReferenceFeatures data(5);
  const std::vector<Items> members = items_by_label(data.pool.strata().labels, 5);
  Items three = members[0];
  for (const int label : {2, 4})
    three.insert(three.end(), members[label].begin(), members[label].end());
  for (const ClassifierKind& kind : all_classifiers()) {
    if (!kind.gives_posteriors) continue;
    for (const char* calibration :
         {"calibration=none", "calibration=isotonic", "calibration=sigmoid"}) {
      CAPTURE(kind.name);
      const ClassifierSpec spec =
          classifier_from(kind.name, std::string("trees=5 rounds=5 points=20 ") + calibration);
      const Matrix posteriors = fit_and_score(spec, data.whole_set().subset(three)).posteriors;
      CHECK(posteriors.col(1).sum() + posteriors.col(3).sum() == 0);
      CHECK(largest_gap(posteriors.rowwise().sum(), Vector::Ones(posteriors.rows())) < 1e-9);
      CHECK(fit_and_score(spec, data.whole_set().subset(members[3])).posteriors.col(3).minCoeff() ==
            1);
    }
  }
}

TEST_CASE("a tree looks past features without a cut, and cuts between adjacent numbers") {
  Matrix values = Matrix::Zero(20, 16);
  Strata strata{.classes = 2};
  for (int i = 0; i < 20; ++i) {
    strata.labels.push_back(i % 2);
    values(i, 11) = i % 2 == 0 ? std::nextafter(1.0, 0.0) : 1.0;
  }
  const Features features(values);
  const TrainingSet set{.features = features, .items = all_items(20), .strata = strata};
  CHECK(fit_and_score(classifier_from("tree", "max_depth=1 calibration=none"), set).labels ==
        strata.labels);
}

TEST_CASE("the best cut is that of a plain search, for any kind of column and size of node") {
  constexpr int kItems = 70'000;  // More than 16 bits can rank.
  Rng rng(std::uint64_t{8});
  Matrix values = random_matrix(rng, kItems, 5);
  values.col(1) = (100 * values.col(1)).array().round();
  values.col(2) = (2 * values.col(2)).array().round();
  values.col(3) = (0.6 * values.col(3)).array().round();  // Mostly the value in the middle.
  values.col(4) = (values.col(4).array() > 1.5).cast<double>();
  Strata strata{.classes = 3};
  for (Index i = 0; i < kItems; ++i)
    strata.labels.push_back(values.row(i).tail(3).sum() + rng.normal() > 0 ? 0 : 1 + rng.below(2));
  const Features features(values);
  const TrainingSet set{.features = features, .items = all_items(kItems), .strata = strata};
  Items order = all_items(kItems);
  rng.shuffle(order);
  const auto drawn = ordq::column_of<std::vector<NodeItem>>(order, [&](int item) {
    return NodeItem{.item = item, .label = strata.labels[item], .times = 1 + rng.below(2)};
  });
  const Vector uneven{{1, 2, 0.5}};
  for (const auto& [criterion, weights] :
       {std::pair(Criterion::kGini, Vector(Vector::Ones(3))), std::pair(Criterion::kGini, uneven),
        std::pair(Criterion::kEntropy, uneven)}) {
    CutFinder finder(set, weights, criterion);
    for (const int size : {30'001, 6002, 303, 60, 5, 2}) {
      const auto members = std::span(drawn).last(size);
      finder.turn_to(members);
      for (int feature = size > 1000 ? 2 : 0; feature < 5; ++feature) {
        const Vector column = values.col(feature);
        std::set<double> thresholds;
        for (const NodeItem& member : members) thresholds.insert(column[member.item]);
        const std::optional<Cut> found = finder.best(feature);
        REQUIRE(found.has_value() == (thresholds.size() > 1));
        if (!found) continue;
        for (const std::set<double>& tried : {thresholds, {threshold_of(*found, features)}}) {
          const double least = least_impurity(members, column, tried, weights, criterion);
          CHECK(std::abs(found->impurity - least) < 1e-8);
        }
      }
    }
  }
}

TEST_CASE("the cell tree splits the leaf with the largest gain first") {
  const Labels labels{0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3};
  const Features features(Vector::LinSpaced(18, 0, 17));
  const TrainingSet set{
      .features = features, .items = all_items(18), .strata = {.classes = 4, .labels = labels}};
  const Scores three = fit_and_score(kinds::cell_tree(3), set);
  CHECK(three.label_count == 3);
  CHECK(class_sizes(three.labels, 3) == std::vector{6, 6, 6});
  CHECK(fit_and_score(kinds::cell_tree(100), set).label_count == 4);
}

TEST_CASE("cross-fitting scores each item by a model that has not seen it") {
  const ReferenceFeatures data(5);
  const ClassifierSpec memoriser = classifier_from("tree", "max_depth=100 calibration=none");
  const auto accuracy = [&](const Validation& validation) {
    const Labelled labelled =
        data.fit({.classifier = memoriser, .validation = validation}).labelled;
    CHECK(labelled.labels.size() == 450);
    return (as_vector(labelled.labels).array() == as_vector(labelled.scores.labels).array())
        .cast<double>()
        .mean();
  };
  CHECK(accuracy({}) == 1);
  CHECK(accuracy({.folds = 5}) < 0.7);
  CHECK(accuracy({.folds = 5}) > 0.3);
  const FitSpec whole = fits_of({.classifier = memoriser}, data.pool).front();
  CHECK(fits_of({.classifier = memoriser, .validation = Validation{.folds = 5}}, data.pool)
            .back()
            .key() == whole.key());
}

}  // namespace ordq::testing
