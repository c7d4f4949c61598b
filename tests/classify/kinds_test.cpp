#include "classify/fitting.hpp"
#include "classify/trees/boosting.hpp"
#include "quantify/method.hpp"
#include "support/reference_features.hpp"

namespace ordq::testing {

TEST_CASE("naive Bayes, the SVMs, the forest, XGBoost and the Gaussian process match their peers") {
  std::map<std::string, int> checked;
  for (const int classes : {2, 5}) {
    const ReferenceFeatures data(classes);
    std::map<std::string, ClassifierPtr> fitted;
    for (const ReferenceRow& row : read_reference("peer_classifiers.csv")) {
      if (row.integer("classes") != classes) continue;
      const std::string setting = row["classifier"] + ' ' + row["params"];
      INFO(classes, " classes, ", setting);
      ClassifierPtr& classifier = fitted[setting];
      if (!classifier)
        classifier =
            data.fit({.classifier = classifier_from(row["classifier"], row["params"])}).classifier;
      const Items item{row.integer("row")};
      const Matrix values = row["output"] == "margins"
                                ? classifier->margins(data.samples, item)
                                : classifier->score(data.samples, item).posteriors;
      CHECK(largest_gap(values.transpose(), row.vector("values")) <= row.real("tolerance"));
      ++checked[row["classifier"]];
    }
  }
  CHECK(checked == std::map<std::string, int>{
                       {"nb", 48}, {"svm", 96}, {"forest", 24}, {"xgboost", 24}, {"gp", 12}});
}

TEST_CASE("with every item as an inducing point, the softmax process is at its mode") {
  const ReferenceFeatures data(5);
  const TrainingSet set = data.whole_set().subset(all_items(90));
  const ClassifierSpec spec = classifier_from("gp", "variance=3 gamma=0.1");
  const ClassifierPtr process = restore_classifier(spec, fit_classifier(spec, set, Key()));
  Matrix residuals = -process->score(data.training, set.items).posteriors;
  Matrix kernel(90, 90);
  for (int i = 0; i < 90; ++i) {
    residuals(i, set.strata.labels[i]) += 1;
    for (int j = 0; j < 90; ++j)
      kernel(i, j) =
          3 *
          std::exp(-0.1 *
                   (data.training.values().row(i) - data.training.values().row(j)).squaredNorm());
  }
  // f = K (y - s) + b, so this is the same for every item.
  const Matrix intercepts =
      process->margins(data.training, set.items) - kernel.lazyProduct(residuals);
  CHECK(largest_gap(intercepts, intercepts.row(0).replicate(90, 1)) < 1e-3);
}

TEST_CASE("every classifier learns under every wrapper, and does so the same way twice") {
  const ReferenceFeatures data(5);
  const Items items = all_items(data.samples.items());
  const Labels truth = column_of(data.sample_rows, "label");
  for (const ClassifierKind& kind : all_classifiers()) {
    for (const std::string wrappers :
         {"", "one_vs_rest=true calibration=isotonic calibration_folds=2 ensemble=2"}) {
      INFO(kind.name, " ", wrappers);
      const ClassifierSpec spec =
          classifier_from(kind.name, "trees=10 rounds=10 points=30 " + wrappers);
      const Record state = fit_classifier(spec, data.whole_set(), Key());
      CHECK(pack(state) == pack(fit_classifier(spec, data.whole_set(), Key())));
      const Scores scores = restore_classifier(spec, state)->score(data.samples, items);
      CHECK((as_vector(scores.labels) - as_vector(truth)).cwiseAbs().mean() <
            1);  // Chance has 1.6.
      if (kind.gives_posteriors)
        CHECK(largest_gap(scores.posteriors.rowwise().sum(), Vector::Ones(count_of(items))) < 1e-9);
    }
  }
}

TEST_CASE("a classifier that takes sparse features fits them as it fits dense ones") {
  const ReferenceFeatures data(5);
  Matrix values = data.training.values();
  values.rightCols(2) = values.rightCols(2).cwiseMax(0);
  const Index dense = values.cols() - 2;
  SparseRows sparse{.width = 2};
  for (const auto row : values.rowwise()) {
    for (const int j : {0, 1}) {
      if (row[dense + j] != 0) sparse.add(j, row[dense + j]);
    }
    sparse.end_row();
  }
  const Features whole(values);
  const Features mixed(FeatureRows{.dense = values.leftCols(dense), .sparse = sparse});
  int checked = 0;
  for (const ClassifierKind& kind : all_classifiers()) {
    const ClassifierSpec spec = classifier_from(kind.name, "");
    if (!kind.takes_sparse(spec.params)) continue;
    CAPTURE(kind.name);
    const auto margins = [&](const Features& features) {
      const TrainingSet set{
          .features = features, .items = all_items(450), .strata = data.pool.strata()};
      return restore_classifier(spec, fit_classifier(spec, set, Key()))
          ->margins(features, set.items);
    };
    CHECK(largest_gap(margins(whole), margins(mixed)) < (kind.name == "lad" ? 1e-2 : 1e-3));
    ++checked;
  }
  CHECK(checked == 6);
}

TEST_CASE("a large offset on every feature leaves the posteriors nearly as they are") {
  const ReferenceFeatures data(2);
  const Features shifted(Matrix(data.training.values().array() + 1.7e9));
  for (const char* name : {"lr", "forest", "svm", "xgboost", "nb", "gp"}) {
    const ClassifierSpec spec = classifier_from(name, "trees=10 rounds=10 points=30 kernel=rbf");
    const auto posteriors = [&](const Features& features) {
      const TrainingSet set{
          .features = features, .items = all_items(features.items()), .strata = data.pool.strata()};
      return restore_classifier(spec, fit_classifier(spec, set, Key()))
          ->score(features, set.items)
          .posteriors;
    };
    CHECK_MESSAGE((posteriors(shifted) - posteriors(data.training)).cwiseAbs().mean() < 0.01,
                  std::string(name));
  }
}

TEST_CASE("boosted trees as arrays give XGBoost's own outputs, also for items that lie on a cut") {
  for (const double offset : {0.0, 1.7e9}) {
    CAPTURE(offset);
    Rng rng(std::uint64_t{5});
    Matrix values = 3 * random_matrix(rng, 600, 3);
    values.leftCols(2) = values.leftCols(2).array().rint();
    const Vector targets = values.rowwise().prod();
    values.array() += offset;
    // Times beside a 0 for "unknown" stay finer than single precision, even once centred.
    values.col(2) = (values.col(2).array() - offset) * 100 + offset;
    values.col(2).head(200).setZero();
    const Features features(values);
    const TrainingSet set{.features = features, .items = all_items(600), .strata = {}};
    Boosting boosting(set, targets, Vector::Ones(600), {{"base_score", 0.0}});
    for (int round = 0; round < 20; ++round) boosting.add_round();
    const Matrix outputs = restore_booster(boosting.trees(1).state())(features, set.items);
    CHECK(largest_gap(outputs, boosting.fitted_outputs()) < 1e-4);
    CHECK((outputs - targets).norm() < targets.norm() / 2);
  }
  const GrownTree swapped{
      .lefts = {2, -1, -1}, .rights = {1, -1, -1}, .features = {0, 0, 0}, .values = {0, 1, 2}};
  CHECK_THROWS(Booster(1).add(swapped, Matrix::Zero(1, 1)));
}

TEST_CASE("the immediate thresholds stay in order around a rare class, at their optimum") {
  Rng rng(std::uint64_t{12});
  Matrix values = random_matrix(rng, 400, 1);
  Strata strata{.classes = 5};
  for (Index i = 0; i < 400; ++i) {  // Class 2 is rare, and the others lean away from it.
    strata.labels.push_back(i % 100 == 0 ? 2 : std::array{0, 0, 1, 3, 4, 4}[rng.below(6)]);
    values(i, 0) += 0.1 * strata.labels.back();
  }
  const Features features(values);
  const TrainingSet set{.features = features, .items = all_items(400), .strata = strata};
  const Record state = fit_classifier(classifier_from("olr-it", ""), set, Key());
  const Matrix line = state.matrix("inner/coefficients");
  const auto loss = [&](const Reals& thresholds) {
    double sum = 0;
    for (int i = 0; const int y : strata.labels) {
      const double score = line(0, 0) * values(i++, 0) + line(0, 1);
      if (y > 0) sum += std::log1p(std::exp(thresholds[y - 1] - score));
      if (y < 4) sum += std::log1p(std::exp(score - thresholds[y]));
    }
    return sum;
  };
  const Reals& found = state.reals("inner/thresholds");
  CHECK(std::ranges::is_sorted(found));
  CHECK(found[1] == found[2]);
  for (int trial = 0; trial < 200; ++trial) {
    Reals near = found;
    for (double& threshold : near) threshold += 1e-3 * rng.normal();
    std::ranges::sort(near);
    CHECK(loss(near) > loss(found));
  }
}

TEST_CASE(
    "least absolute deviation converges on noise at any C, and on sparse columns of any scale") {
  Rng rng(std::uint64_t{13});
  const Features dense(random_matrix(rng, 80, 4));
  SparseRows uneven{.width = 300};
  Strata strata{.classes = 4};
  for (int i = 0; i < 80; ++i) {
    strata.labels.push_back(rng.below(4));
    uneven.add(0, 100 * rng.normal());
    uneven.add(1 + rng.below(299), 1);
    uneven.end_row();
  }
  const Features sparse(FeatureRows{.dense = Matrix(80, 0), .sparse = uneven});
  for (const Features* features : {&dense, &sparse}) {
    const TrainingSet set{.features = *features, .items = all_items(80), .strata = strata};
    double previous = std::numeric_limits<double>::infinity();
    for (const char* c : {"C=1e-6", "C=1e-2", "C=1", "C=1e3", "C=1e6"}) {
      const ClassifierSpec spec = classifier_from("lad", c);
      const Matrix scores =
          restore_classifier(spec, fit_classifier(spec, set, Key()))->margins(*features, set.items);
      const double loss = (scores.col(0) - as_vector(strata.labels)).cwiseAbs().mean();
      CHECK(loss < previous + 1e-4);  // A weaker penalty never fits worse.
      previous = loss;
    }
  }
}

TEST_CASE("an ensemble's folds are its only fits, and two classes share theirs") {
  const ReferenceFeatures five(5);
  const auto keys = [](const ModelSpec& model, const TrainingPool& pool) {
    std::vector<Key> found;
    for (const FitSpec& fit : fits_of(model, pool)) found.push_back(fit.key());
    return found;
  };
  const Validation folds{.folds = 5};
  std::vector<Key> crossed =
      keys({.classifier = classifier_from("lr", ""), .validation = folds}, five.pool);
  crossed.pop_back();
  CHECK(keys({.classifier = classifier_from("lr", "ensemble=5"), .validation = folds}, five.pool) ==
        crossed);

  const ReferenceFeatures two(2);
  const auto fits_for = [&](const char* name, const char* options) {
    const Method& method = *find_method(name);
    return keys(method.model(params_from(method.params, "")).with(classifier_from("tree", options)),
                two.pool);
  };
  CHECK(fits_for("acc", "one_vs_rest=true") == fits_for("acc", ""));
  CHECK(fits_for("oqt", "") == fits_for("acc", ""));
  CHECK(fits_for("arc", "") == fits_for("acc", ""));
}

}  // namespace ordq::testing
