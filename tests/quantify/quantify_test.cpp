#include <set>

#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

Scores reference_scores(const ReferenceRows& rows, const Params& params) {
  if (!params.has("cells") || params.integer("cells") == 0)
    return scores_from(numbered_columns(rows, "p"));
  return {.labels = column_of(rows, "cell"), .label_count = params.integer("cells")};
}

}  // namespace

TEST_CASE("methods match their reference values on given posteriors") {
  std::set<std::string> checked;
  for (const int classes : {2, 3, 5, 12}) {
    const std::string prefix = "post" + std::to_string(classes);
    const ReferenceRows labelled = read_reference(prefix + "_labelled.csv");
    const ReferenceRows samples = read_reference(prefix + "_samples.csv");
    for (const ReferenceRow& row : read_reference(prefix + "_expected.csv")) {
      const Method* method = find_method(row["method"]);
      if (method == nullptr) continue;
      INFO(prefix, " ", row["method"], " ", row["params"], " sample ", row["sample"]);
      const Params params = params_from(method->params, row["params"]);
      const Estimate estimate = quantify(
          *method, params,
          labelled_with(reference_scores(labelled, params), column_of(labelled, "label"), classes),
          reference_scores(samples, params), reference_sample(samples, row));
      CHECK(largest_gap(estimate.shares, row.vector("estimate")) <= row.real("tolerance"));
      CHECK(on_simplex(estimate.shares));
      checked.insert(method->name);
    }
  }
  CHECK(checked == std::set<std::string>{"cc", "pcc", "acc", "pacc", "sld", "ibu", "run", "o-acc",
                                         "o-pacc", "o-sld", "hdy", "pdfy", "edy"});
}

TEST_CASE("methods match their reference values from features") {
  std::set<std::string> checked;
  for (const int classes : {2, 5}) {
    const ReferenceFeatures data(classes);
    for (const ReferenceRow& row : read_reference(data.prefix + "_expected.csv")) {
      const Method* method = find_method(row["method"]);
      if (method == nullptr) continue;
      INFO(data.prefix, " ", row["method"], " ", row["params"], " sample ", row["sample"]);
      const Params params = params_from(method->params, row["params"]);
      const bool ensemble = row["params"].starts_with("classifier=lr-ensemble");
      const Model model = data.fit(method->model(params).with(classifier_from(
          "lr", row["params"] + (ensemble ? " ensemble=5 average=posteriors" : ""))));
      const Scores scores = model.classifier->score(data.samples, all_items(data.samples.items()));
      const Estimate estimate = quantify(*method, params, model.labelled, scores,
                                         reference_sample(data.sample_rows, row));
      CHECK(largest_gap(estimate.shares, row.vector("estimate")) <= row.real("tolerance"));
      checked.insert(method->name);
    }
  }
  CHECK(checked ==
        std::set<std::string>{"cc", "pcc", "acc", "pacc", "sld", "oqt", "arc", "edy", "edx"});
}

TEST_CASE("adjusting methods recover the shares of a sample made of whole labelled classes") {
  const ReferenceRows rows = read_reference("post5_labelled.csv");
  const Labels labels = column_of(rows, "label");
  const Scores scores = scores_from(numbered_columns(rows, "p"));
  Items sample;
  for (int item = 0; item < count_of(labels); ++item)
    sample.insert(sample.end(), 1 + labels[item] * labels[item] % 5, item);
  const Vector truth = as_vector(class_sizes(pick(labels, sample), 5)) / count_of(sample);
  const auto gap = [&](const char* name) {
    const Method& method = *find_method(name);
    const Params params = params_from(method.params, "tau=0 factor=0 tol=1e-20 max_iter=100000");
    return largest_gap(
        quantify(method, params, labelled_with(scores, labels, 5), scores, sample).shares, truth);
  };
  for (const char* name : {"acc", "pacc", "o-acc", "o-pacc", "ibu", "run", "hdy", "pdfy", "edy",
                           "kdey-hd", "kdey-cs", "o-hdy", "o-edy", "custom"})
    CHECK_MESSAGE(gap(name) < 1e-6, std::string(name));
  CHECK(gap("cc") > 0.02);
}

TEST_CASE("every method stays on the simplex when the classifier says nothing") {
  const Labels labels{0, 1, 2, 3, 0, 1, 2, 3};
  Matrix certain = Matrix::Zero(8, 4);
  certain.col(0).setOnes();
  const auto scored = [](const Matrix& values) {
    Scores scores = scores_from(values);
    scores.features = values;
    return scores;
  };
  const Labelled labelled = labelled_with(scored(certain), labels, 4);
  const Matrix posteriors = Matrix::Identity(4, 4);  // Items 1 to 3 fall where L has nothing.
  for (const Method& method : all_methods()) {
    for (const Items& sample : {Items{0}, Items{3}, Items{0, 0, 2}}) {
      CAPTURE(method.name);
      CHECK(on_simplex(
          quantify(method, params_from(method.params, ""), labelled, scored(posteriors), sample)
              .shares));
    }
  }
}

TEST_CASE("no step within the simplex lowers the loss of HDy or PDFy, for twelve classes") {
  const ReferenceRows rows = read_reference("post12_labelled.csv");
  const ReferenceRows samples = read_reference("post12_samples.csv");
  const Labelled labelled =
      labelled_with(scores_from(numbered_columns(rows, "p")), column_of(rows, "label"), 12);
  const Scores scores = scores_from(numbered_columns(samples, "p"));
  const auto x_log = [](double x, double sum) { return x > 0 ? x * std::log(2 * x / sum) : 0; };
  for (const Method* method : {find_method("hdy"), find_method("pdfy")}) {
    for (Items items : items_by_label(column_of(samples, "sample"), 3)) {
      for (const char* setting : {"bins=4", "bins=40 binning=count", "bins=100"}) {
        INFO(method->name, " ", std::string(setting));
        const Params params = params_from(method->params, setting);
        const FittedRepresentation represent = method->representation(params).learn(labelled);
        const Matrix matrix = response_of(represent, labelled).matrix;
        const Vector q = represent(scores).mean(items);
        const auto loss = [&](const Vector& p) {
          const Vector m = matrix.lazyProduct(p);
          double sum = 0;
          for (Index i = 0; i < m.size(); ++i)
            sum += method->name == "hdy" ? -std::sqrt(m[i] * q[i])
                                         : x_log(m[i], m[i] + q[i]) + x_log(q[i], m[i] + q[i]);
          return sum;
        };
        const Estimate estimate = quantify(*method, params, labelled, scores, items);
        CHECK(estimate.stop == Termination::kConverged);
        for (int j = 0; j < 12; ++j)
          CHECK(loss(0.99999 * estimate.shares + 1e-5 * Vector::Unit(12, j)) >
                loss(estimate.shares) - 1e-10);
        items.resize(items.size() / 4);  // Few items leave many bins and classes empty.
      }
    }
  }
}

TEST_CASE("matching methods give classes that look alike equal shares") {
  const ReferenceRows rows = read_reference("post3_labelled.csv");
  const Matrix posteriors = numbered_columns(rows, "p");
  Items twins;
  Labels labels;
  const std::vector<Items> members = items_by_label(column_of(rows, "label"), 3);
  for (const int label : {0, 1, 2}) {
    const Items& own = members[label == 1 ? 0 : label];
    twins.insert(twins.end(), own.begin(), own.end());
    labels.resize(twins.size(), label);
  }
  const Labelled labelled = labelled_with(scores_from(posteriors(twins, Eigen::all)), labels, 3);
  for (const Method* method : {find_method("hdy"), find_method("pdfy"), find_method("edy"),
                               find_method("kdey-cs"), find_method("custom")}) {
    const Estimate estimate = quantify(*method, params_from(method->params, ""), labelled,
                                       scores_from(posteriors), members[0]);
    CHECK_MESSAGE(largest_gap(estimate.shares, Eigen::Vector3d(0.5, 0.5, 0)) < 1e-4, method->name);
  }
}

TEST_CASE("kernel densities tell classes apart whose posteriors differ little") {
  const ReferenceRows rows = read_reference("post3_labelled.csv");
  const Labels labels = column_of(rows, "label");
  const Items first_class = items_by_label(labels, 3).front();
  const Method& method = *find_method("kdey-cs");
  for (const double contrast : {1.0, 1e-2, 3e-4}) {
    const Matrix posteriors = contrast * numbered_columns(rows, "p").array() + (1 - contrast) / 3;
    const Estimate estimate = quantify(method, params_from(method.params, "bandwidth=0.5"),
                                       labelled_with(scores_from(posteriors), labels, 3),
                                       scores_from(posteriors), first_class);
    CHECK_MESSAGE(largest_gap(estimate.shares, Eigen::Vector3d(1, 0, 0)) < 0.01, contrast);
  }
}

TEST_CASE("the mean of rows of ones is the same however crowded they are") {
  Rng rng(std::uint64_t{5});
  for (const auto& [parts, bins] :
       {std::pair(1, 7), std::pair(5, 1), std::pair(26, 3), std::pair(4, 40)}) {
    Labels ones;
    for (int i = 0; i < 50 * parts; ++i) ones.push_back(i % parts * bins + rng.below(bins));
    const ItemRows rows(Index{parts} * bins, ones, parts);
    Items items(700);
    Vector sum = Vector::Zero(rows.width());
    for (int& item : items) rows.add_row(item = rng.below(50), sum);
    CHECK(largest_gap(rows.mean(items), sum / 700) < 1e-15);
  }
}

TEST_CASE("an EM step never lowers the likelihood, and the limit of steps is reported") {
  Rng rng(std::uint64_t{7});
  Matrix posteriors(50, 4);
  for (Index i = 0; i < 50; ++i) posteriors.row(i) = random_shares(rng, 4);
  const Labelled labelled{.training_shares = random_shares(rng, 4)};
  const Method& sld = *find_method("EM");
  double previous = 0;  // At the training shares, each item's likelihood ratio is 1.
  for (int steps = 1; steps < 12; ++steps) {
    const Params params = params_from(sld.params, "max_iter=" + std::to_string(steps));
    const Estimate estimate =
        quantify(sld, params, labelled, scores_from(posteriors), all_items(50));
    const double likelihood =
        posteriors.lazyProduct(estimate.shares.cwiseQuotient(labelled.training_shares))
            .array()
            .log()
            .sum();
    CHECK(likelihood > previous);
    CHECK(estimate.stop == Termination::kStepLimit);
    previous = likelihood;
  }
}

}  // namespace ordq::testing
