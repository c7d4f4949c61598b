#include "infer/bootstrap.hpp"
#include "classify/average.hpp"
#include "numeric/simplex.hpp"
#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

constexpr int kBlurredClasses = 3;

Labels classes_in_turn(int items) {
  Labels labels(items);
  for (int item = 0; item < items; ++item) labels[item] = item % kBlurredClasses;
  return labels;
}

/// Rounding the logits to multiples of `step` leaves few distinct posteriors, as a tree does.
Scores blurred_scores(const Labels& labels, double step, Rng& rng) {
  Matrix logits(count_of(labels), kBlurredClasses);
  for (double& logit : span_of(logits)) logit = step * std::rint(rng.normal() / step);
  for (Index item = 0; const int label : labels) logits(item++, label) += 2;
  softmax_rows(logits);
  return scores_from(logits);
}

Interval bootstrapped(const Method& method, const Labelled& labelled, const Scores& scores,
                      const Reals& weights = {}) {
  Recipe recipe;
  recipe.method = &method;
  recipe.params = params_from(method.params, method.name == "kdey-hd" ? "draws=150" : "");
  const FittedRepresentation represent = method.representation(recipe.params).learn(labelled);
  const int items = count_of(scores.labels);
  const Vector shares = quantify(method, recipe.params, labelled, scores, all_items(items)).shares;
  return Bootstrap(recipe, response_of(represent, labelled), labelled, 0.95)
      .distribution(shares, {represent(scores), weights, 1.0 * items, 1.0 * items}, Key())
      .interval(0.95);
}

}  // namespace

TEST_CASE("a median sweep over fewer thresholds gives the intervals of one over all") {
  Rng rng(std::uint64_t{3});
  const Labels labels = classes_in_turn(1500);
  const Labels hidden = classes_in_turn(300);
  for (const double step : {1e-6, 2.0}) {
    const Labelled labelled =
        labelled_with(blurred_scores(labels, step, rng), labels, kBlurredClasses);
    const Scores single = blurred_scores(hidden, step, rng);
    for (const Scores& scores :
         {single, ensemble_scores({single, blurred_scores(hidden, step, rng)})}) {
      for (const char* name : {"ms", "ms2"}) {
        Method method = *find_method(name);
        const Interval coarse = bootstrapped(method, labelled, scores);
        method.coarsening = nullptr;
        const Interval fine = bootstrapped(method, labelled, scores);
        CHECK(largest_gap(coarse.low, fine.low) < 0.003);
        CHECK(largest_gap(coarse.high, fine.high) < 0.003);
        CHECK((coarse.high == fine.high) == (step > 1));  // Few thresholds are all kept.
      }
    }
  }
}

TEST_CASE("rows that are computed for all replicates at once give the intervals of stored rows") {
  const Method& method = *find_method("kdey-hd");
  Method storing = method;
  storing.representation = [&](const Params& params) -> Representation {
    const auto learn = [&, params](const Labelled& labelled) -> FittedRepresentation {
      return [represent = method.representation(params).learn(labelled)](const Scores& scores) {
        const ItemRows rows = represent(scores);
        Matrix stored(rows.count(), rows.width());
        for (int item = 0; item < rows.count(); ++item) stored.row(item) = rows.mean(Items{item});
        return ItemRows(std::move(stored));
      };
    };
    return {.name = "stored", .learn = learn};
  };
  Rng rng(std::uint64_t{4});
  const Labels labels = classes_in_turn(150);
  const Labels hidden = classes_in_turn(140);
  Labelled labelled = labelled_with(blurred_scores(labels, 1e-6, rng), labels, kBlurredClasses);
  const Scores single = blurred_scores(hidden, 1e-6, rng);
  Reals weights;
  SUBCASE("without weights") {}
  SUBCASE("with weights") {
    std::generate_n(std::back_inserter(weights), hidden.size(), [&] { return rng.uniform(); });
    std::generate_n(std::back_inserter(labelled.weights), labels.size(),
                    [&] { return rng.uniform(); });
  }
  for (const Scores& scores :
       {single, ensemble_scores({single, blurred_scores(hidden, 1e-6, rng)})}) {
    const Interval together = bootstrapped(method, labelled, scores, weights);
    const Interval stored = bootstrapped(storing, labelled, scores, weights);
    CHECK(largest_gap(together.low, stored.low) < 1e-5);
    CHECK(largest_gap(together.high, stored.high) < 1e-5);
  }
}

}  // namespace ordq::testing
