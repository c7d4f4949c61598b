#include "workflow/fit/fit.hpp"

#include "data/data_options.hpp"
#include "support/friedman.hpp"
#include "support/reference_features.hpp"

namespace ordq::testing {
namespace {

/// Logistic regression under another name, which counts its fits, or fails them.
struct WatchedKind {
  explicit WatchedKind(const std::string& name, bool fails = false) {
    ClassifierKind own = classifier_named("lr");
    own.name = name;
    own.fit = [fit = own.fit, count = fits, fails](const TrainingSet& set, const Params& params,
                                                   const Key& seed) {
      ++*count;
      if (fails) throw std::runtime_error("no such luck");
      return fit(set, params, seed);
    };
    kind = &all_classifiers().add(std::move(own));
  }

  [[nodiscard]] ClassifierSpec spec() const { return classifier_from(kind->name, ""); }

  std::shared_ptr<std::atomic<int>> fits = std::make_shared<std::atomic<int>>(0);
  const ClassifierKind* kind;
};

/// Takes back what a test has registered, so that the tests of all parts do not see it.
template <class Entry>
struct Restored {
  Registry<Entry>& registry;
  std::size_t size = registry.size();

  ~Restored() { registry.truncate(size); }
};

void register_bayes_on(const std::string& name, const std::vector<ClassifierSpec>& classifiers) {
  Method method = method_named("bayes");
  method.name = name;
  method.own_grid = [classifiers](const DataTraits&) {
    return OwnGrid{.classifiers = classifiers, .axes = {}};
  };
  all_methods().add(std::move(method));
}

FitOutcome fit_small(const FitRequest& request, Names& told) {
  return fit_request(request, friedman_data(300), friedman_spec(300), [&](const Notices& notices) {
    std::ranges::copy(lines_of(notices), std::back_inserter(told));
  });
}

}  // namespace

TEST_CASE(
    "fit takes parts that are registered at run time, and its winner reuses its folds' fits") {
  const Restored<ClassifierKind> classifiers{all_classifiers()};
  const Restored<Method> methods{all_methods()};
  const WatchedKind watched("watched");
  register_bayes_on("mine", {watched.spec()});
  CHECK_THROWS_WITH(register_bayes_on("mine", {}), "`mine` is registered already");
  Names told;
  const Recipe recipe = fit_small({.method = "mine", .threads = 2}, told).quantifier.recipe;
  CHECK(recipe.classifier.kind == watched.kind);
  const int folds = recipe.params.integer("folds");
  CHECK(watched.fits->exchange(0) == folds);
  fit_small({.method = "mine", .seed = 2}, told);  // The choice keeps the default seed's folds.
  CHECK(*watched.fits == 2 * folds);
}

TEST_CASE("fit leaves out a candidate that fails and says so, unless none is left") {
  const Restored<ClassifierKind> classifiers{all_classifiers()};
  const Restored<Method> methods{all_methods()};
  const WatchedKind broken("broken", true);
  register_bayes_on("partly", {broken.spec(), classifier_from("lr", "")});
  register_bayes_on("wholly", {broken.spec()});
  Names told;
  const FitOutcome outcome = fit_small({.method = "partly"}, told);
  CHECK(outcome.quantifier.recipe.classifier.kind->name == "lr");
  CHECK(outcome.assessment.has_value());
  REQUIRE(told.size() == 1);
  CHECK_CONTAINS(told.front(),
                 "on broken is left out of the comparison, as its fitting failed: no such luck");
  CHECK_THROWS_WITH(fit_small({.method = "wholly"}, told),
                    "every classifier failed; for wholly on broken, fitting failed: no such luck");
}

TEST_CASE("an option that a message names is worded by each front end") {
  try {
    static_cast<void>(asked_recipe({.method = "sld", .shift = "auto"}));
    FAIL("accepted");
  } catch (const InputError& error) {
    CHECK_CONTAINS(error.report(as_job_key), "remove `shift`, or remove `method`");
    CHECK_CONTAINS(error.report(as_flag), "remove `--shift`, or remove `--method`");
  }
  const Message advice = "set " + option("header", {false}) + clause(" or ", "bins");
  CHECK(advice.text() == "set `header = false` or `bins`");
  CHECK(advice.text(as_flag) == "set `--no-header`");
}

}  // namespace ordq::testing
