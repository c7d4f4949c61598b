#include "classify/average.hpp"
#include "numeric/simplex.hpp"
#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

Labels two_classes(int negatives, int positives) {
  Labels labels(negatives, 0);
  labels.insert(labels.end(), positives, 1);
  return labels;
}

/// Each member sees an item's signal through noise of its own, and is calibrated.
Scores noisy_members(const Labels& labels, int members, Rng& rng) {
  std::vector<Matrix> logits(members, Matrix::Zero(count_of(labels), 2));
  for (Index item = 0; const int label : labels) {
    const double signal = 2 * label - 1 + rng.normal();
    for (Matrix& own : logits) own(item, 1) = signal + rng.normal();
    ++item;
  }
  std::vector<Scores> scores;
  for (Matrix& own : logits) {
    softmax_rows(own);
    scores.push_back(scores_from(own));
  }
  return members == 1 ? scores.front() : ensemble_scores(scores);
}

Estimate estimate_of_all(const char* name, const char* setting, const Labelled& labelled,
                         const Scores& scores) {
  const Method& method = *find_method(name);
  return quantify(method, params_from(method.params, setting), labelled, scores,
                  all_items(count_of(scores.labels)));
}

}  // namespace

TEST_CASE("the members' mean row avoids the bias of their mean posteriors") {
  constexpr int kMembers = 5;
  Rng rng(std::uint64_t{5});
  const Labels labels = two_classes(3000, 3000);
  const Labelled labelled = labelled_with(noisy_members(labels, 1, rng), labels, 2);
  const Scores scores = noisy_members(two_classes(4800, 1200), kMembers, rng);
  for (const char* name :
       {"acc", "hdy", "pdfy", "edy", "kdey-ml", "max", "ms", "sld-bcts", "bayes"}) {
    INFO(std::string(name));
    const Method& method = *find_method(name);
    const Params params = params_from(method.params, "");
    const FittedRepresentation represent = method.representation(params).learn(labelled);
    const Solver solver = method.solver(params, response_of(represent, labelled));
    const auto share = [&](const Scores& own) {
      const ItemRows rows = represent(own);
      const Items items = all_items(own.posteriors.rows());
      Sample sample;
      sample.assign(rows, items);
      return solver(sample).shares[1];
    };
    double unbiased = 0;  // One member scores new items as it does labelled ones.
    for (int member = 0; member < kMembers; ++member)
      unbiased += share(member_scores(scores, member)) / kMembers;
    CHECK(std::abs(unbiased - 0.2) < 0.03);
    CHECK(std::abs(share(scores) - unbiased) < 0.003);
    CHECK(std::abs(share(scores_from(scores.posteriors)) - unbiased) > 0.006);
  }
}

TEST_CASE("SLD, which uses no labelled set, takes the mean posteriors") {
  Rng rng(std::uint64_t{9});
  const Labelled labelled{.training_shares = Eigen::Vector2d(0.5, 0.5)};
  const Scores scores = noisy_members(two_classes(70, 30), 3, rng);
  CHECK(estimate_of_all("sld", "", labelled, scores).shares ==
        estimate_of_all("sld", "", labelled, scores_from(scores.posteriors)).shares);
}

TEST_CASE("equal members give the estimate and the interval of one") {
  Rng rng(std::uint64_t{6});
  const Labels labels = two_classes(100, 100);
  const Labelled labelled = labelled_with(noisy_members(labels, 1, rng), labels, 2);
  const Scores one = noisy_members(two_classes(70, 30), 1, rng);
  const Scores three = ensemble_scores({one, one, one});
  for (const Method& method : all_methods()) {
    if (method.model(params_from(method.params, "")).own_classifier) continue;
    CAPTURE(method.name);
    const Estimate expected = estimate_of_all(method.name.c_str(), "", labelled, one);
    const Estimate found = estimate_of_all(method.name.c_str(), "", labelled, three);
    CHECK(largest_gap(found.shares, expected.shares) < 1e-5);
    if (method.gives_intervals)
      CHECK(largest_gap(found.distribution->interval(0.95).high,
                        expected.distribution->interval(0.95).high) < 1e-5);
  }
}

TEST_CASE("the members' rows sum alike item by item and after storage, in every form") {
  Rng rng(std::uint64_t{7});
  const Labels labels = two_classes(50, 50);
  const Labelled labelled = labelled_with(noisy_members(labels, 1, rng), labels, 2);
  const Scores scores = noisy_members(two_classes(10, 10), 3, rng);
  const Items items{3, 3, 11, 19};
  for (const char* name : {"acc", "hdy", "kdey-ml", "kdey-hd", "bayes"}) {
    INFO(std::string(name));
    const Method& method = *find_method(name);
    const FittedRepresentation represent =
        method.representation(params_from(method.params, "")).learn(labelled);
    const ItemRows rows = represent(scores);
    Vector expected = Vector::Zero(rows.width());
    for (int member = 0; member < 3; ++member)
      expected += represent(member_scores(scores, member)).mean(items) / 3;
    Vector sum = Vector::Zero(rows.width());
    for (const int item : items) rows.add_row(item, sum);
    CHECK(largest_gap(rows.mean(items), expected) < 1e-6);
    CHECK(largest_gap(sum / 4, expected) < 1e-6);
    CHECK(largest_gap(represent.labelled_rows(labelled)->unpack(rows.packed()).mean(items),
                      expected) < 1e-6);
  }
}

TEST_CASE("crossed links treat new items alike in any place, and labelled ones out of fold") {
  Rng rng(std::uint64_t{8});
  const Labels labels = two_classes(40, 40);
  const Labelled labelled = labelled_with(noisy_members(labels, 1, rng), labels, 2);
  const Method& method = *find_method("bayes");
  const FittedRepresentation represent =
      method.representation(params_from(method.params, "link=crossed")).learn(labelled);
  const Matrix rows = represent(labelled.scores).dense();
  const Matrix reversed =
      represent(scores_from(labelled.scores.posteriors.colwise().reverse())).dense();
  CHECK(largest_gap(reversed.colwise().reverse(), rows) < 1e-12);
  CHECK(largest_gap(response_of(represent, labelled).rows->dense(), rows) > 1e-3);
}

TEST_CASE("`average` changes what an ensemble's scores hold, and not its fits") {
  const ReferenceFeatures data(5);
  const auto scores_with = [&](const char* setting) {
    return data
        .fit({.classifier = classifier_from("tree", setting), .validation = Validation{.folds = 5}})
        .classifier->score(data.samples, all_items(data.samples.items()));
  };
  const Scores usual = scores_with("ensemble=5");
  const Scores averaged = scores_with("ensemble=5 average=posteriors");
  CHECK(usual.members.size() == 5);
  CHECK(averaged.members.empty());
  CHECK(largest_gap(usual.posteriors, averaged.posteriors) == 0);
}

}  // namespace ordq::testing
