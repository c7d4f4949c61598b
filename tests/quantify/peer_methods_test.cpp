#include <set>

#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

/// A labelled set, and the scores of the items of three samples.
struct Scored {
  Labelled labelled;
  Scores scores;
  std::vector<Items> samples;
};

Scored given_posteriors(int classes) {
  const ReferenceRows rows = read_reference("post" + std::to_string(classes) + "_labelled.csv");
  const ReferenceRows samples = read_reference("post" + std::to_string(classes) + "_samples.csv");
  return {.labelled = labelled_with(scores_from(numbered_columns(rows, "p")),
                                    column_of(rows, "label"), classes),
          .scores = scores_from(numbered_columns(samples, "p")),
          .samples = items_by_label(column_of(samples, "sample"), 3)};
}

Scored fitted_by_lr(int classes, const ModelRecipe& recipe) {
  const ReferenceFeatures data(classes);
  const Model model = data.fit(recipe.with(classifier_from("lr", "")));
  return {.labelled = model.labelled,
          .scores = model.classifier->score(data.samples, all_items(data.samples.items())),
          .samples = items_by_label(column_of(data.sample_rows, "sample"), 3)};
}

Vector shares_by(const char* name, const std::string& setting, const Scored& data, int sample = 0,
                 Termination stop = Termination::kConverged) {
  const Method& method = *find_method(name);
  const Estimate estimate = quantify(method, params_from(method.params, setting), data.labelled,
                                     data.scores, data.samples[sample]);
  CHECK(estimate.stop == stop);
  return estimate.shares;
}

Scored committee_for(const char* name, const std::string& setting) {
  const Method& method = *find_method(name);
  return fitted_by_lr(5, method.model(params_from(method.params, setting)));
}

/// What one member of an ensemble would be alone.
Scored member_of(Scored ensemble, int member) {
  for (Scores* scores : {&ensemble.scores, &ensemble.labelled.scores}) {
    if (scores->features.size() > 0)
      *scores = scores_from(scores->features.middleCols(5 * member, 5));
  }
  ensemble.labelled.training_shares = member_shares(member, 5);
  return ensemble;
}

}  // namespace

TEST_CASE("methods match QuaPy, and composed ones a convex solver") {
  std::set<std::string> checked;
  Scored data;
  for (const ReferenceRow& row : read_reference("peer_methods.csv")) {
    INFO(row["data"], " ", row["method"], " ", row["params"], " sample ", row["sample"]);
    const Method& method = *find_method(row["method"]);
    const int classes = std::stoi(row["data"].substr(4));
    if (row.integer("sample") == 0) {
      data = row["data"].starts_with("post")
                 ? given_posteriors(classes)
                 : fitted_by_lr(classes, method.model(params_from(method.params, row["params"])));
    }
    const Vector shares =
        shares_by(method.name.c_str(), row["params"], data, row.integer("sample"));
    CHECK(largest_gap(shares, row.vector("estimate")) <= row.real("tolerance"));
    checked.insert(method.name);
  }
  CHECK(checked.size() == 22);
}

TEST_CASE("no step within the simplex lowers KDEy's losses, even with narrow kernels") {
  Scored data = given_posteriors(12);
  for (const char* name : {"kdey-ml", "kdey-hd"}) {
    for (const char* setting :
         {"bandwidth=0.01 draws=1200", "bandwidth=0.04 draws=1200", "bandwidth=0.3 draws=1200"}) {
      const Method& method = *find_method(name);
      const FittedRepresentation represent =
          method.representation(params_from(method.params, setting)).learn(data.labelled);
      const Matrix matrix = response_of(represent, data.labelled).matrix;
      const ItemRows rows = represent(data.scores);
      for (int sample = 0; sample < 3; ++sample) {
        INFO(method.name, " ", std::string(setting), " sample ", sample);
        Items& items = data.samples[sample];
        items.resize(items.size() > 100 ? 300 >> (3 * sample) : items.size());  // Down to 4 items.
        const Vector q = rows.mean(items);
        const auto loss = [&](const Vector& p) {
          if (method.revisits_rows)
            return -(rows.dense()(items, Eigen::all) * p).array().log().mean();
          return ((matrix * p).cwiseSqrt() - q.cwiseSqrt()).squaredNorm();
        };
        const Vector shares = shares_by(name, setting, data, sample);
        for (int j = 0; j < 12; ++j)
          CHECK(loss(0.9999 * shares + 1e-4 * Vector::Unit(12, j)) > loss(shares) - 1e-9);
      }
    }
  }
}

TEST_CASE("a streamed sample gives the estimate of one at hand") {
  const Scored data = given_posteriors(5);
  for (const char* name : {"kdey-ml", "sld-bcts"}) {
    for (const char* setting : {"", "one_vs_all=true"}) {
      const Method& method = *find_method(name);
      const Params params = params_from(method.params, setting);
      const FittedRepresentation represent = method.representation(params).learn(data.labelled);
      const Matrix rows = represent(data.scores).dense()(data.samples[0], Eigen::all);
      Sample sample;
      sample.assign(rows.colwise().mean(), count_of(data.samples[0]),
                    [&](const Sample::Visit& visit) {
                      visit(rows.topRows(70), {});
                      visit(rows.bottomRows(rows.rows() - 70), {});
                    });
      CHECK(largest_gap(method.solver(params, response_of(represent, data.labelled))(sample).shares,
                        shares_by(name, setting, data)) < 1e-6);
    }
  }
}

TEST_CASE("an ensemble averages its members, or those fitted nearest to that average") {
  for (const char* name : {"cc", "sld", "pacc", "hdy", "ms"}) {
    CAPTURE(std::string(name));
    const Scored ensemble = committee_for(name, "members=3 holdout=0.334");
    Matrix own(3, 5);
    for (int member = 0; member < 3; ++member)
      own.row(member) = shares_by(name, "", member_of(ensemble, member));
    const Vector mean = own.colwise().mean();
    CHECK(largest_gap(shares_by(name, "members=3", ensemble), mean) < 1e-9);
    const int nearest = std::ranges::min(
        {0, 1, 2}, {}, [&](int member) { return (member_shares(member, 5) - mean).norm(); });
    CHECK(largest_gap(shares_by(name, "members=3 policy=ptr keep=1", ensemble),
                      own.row(nearest).transpose()) < 1e-9);
    CHECK(largest_gap(own.row(0), own.row(1)) > 0.01);
  }
}

TEST_CASE("each member of an ensemble is fitted at its own shares") {
  // Without features, logistic regression predicts the shares that it was fitted at.
  const ReferenceFeatures data(5);
  const Features blank(Matrix::Zero(data.training.items(), 1));
  const ClassifierSpec lr = classifier_from("lr", "");
  const TrainingSet set{
      .features = blank, .items = all_items(blank.items()), .strata = data.pool.strata()};
  const Scores scores =
      restore_committee(lr, fit_classifier(lr, set, Key(), {.members = 4}))->score(blank, Items{0});
  for (int member = 0; member < 4; ++member)
    CHECK(largest_gap(scores.features.middleCols(5 * member, 5).transpose(),
                      member_shares(member, 5)) < 0.005);
}

TEST_CASE("MS2 counts plainly where no threshold separates the classes well") {
  const auto scored = [](const Vector& positive) {
    Matrix sides = positive.replicate(1, 2);
    sides.col(0) = 1 - positive.array();
    return scores_from(sides);
  };
  const Scored data{.labelled = labelled_with(scored(Vector::LinSpaced(10, 0.05, 0.95)),
                                              {0, 1, 0, 1, 0, 1, 0, 1, 0, 1}, 2),
                    .scores = scored(Eigen::Vector4d(0.1, 0.2, 0.4, 0.7)),
                    .samples = {all_items(4)}};
  CHECK(shares_by("ms2", "", data, 0, Termination::kFallback)[1] == 0.25);
  CHECK(shares_by("ms", "", data)[1] != 0.25);
}

}  // namespace ordq::testing
