// Saved work is reused for as long as its parts keep their revisions. So each part's results are
// summed up in a fingerprint, which reference/revisions.csv records for its current revision.

#include <fmt/format.h>

#include "classify/fitting.hpp"
#include "features/transformer.hpp"
#include "infer/recipe.hpp"
#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

/// Instruction sets round differently, and solvers carry that into their results.
constexpr double kFingerprintTolerance = 1e-5;

/// A sum with irregular weights, so that changes do not cancel.
struct Fingerprint {
  double sum = 0;
  int terms = 0;

  void add(const Matrix& values) {
    for (const double value : values.reshaped()) sum += std::sin(++terms) * value;
  }
};

const ReferenceRows& recorded() {
  static const ReferenceRows rows = read_reference("revisions.csv");
  return rows;
}

void check_fingerprint(const std::string& part, const std::string& revision,
                       const std::string& library, const Fingerprint& found) {
  const auto row = std::ranges::find_if(recorded(), [&](const ReferenceRow& other) {
    return other["part"] == part && other["revision"] == revision && other["library"] == library;
  });
  if (row == recorded().end()) {
    FAIL_CHECK(fmt::format("record this line in revisions.csv: {},{},{},{:.7f}", part, revision,
                           library, found.sum));
  } else {
    CHECK_MESSAGE(std::abs(found.sum - row->real("fingerprint")) < kFingerprintTolerance,
                  fmt::format("the results of the {} have changed; raise its `revision`", part));
  }
}

bool has_records_of(const std::string& library) {
  return std::ranges::any_of(recorded(),
                             [&](const ReferenceRow& row) { return row["library"] == library; });
}

/// The defaults, and each other choice of each parameter that is not among `shared`.
std::vector<Params> settings_to_try(const ParamTable& table, const ParamTable& shared = {}) {
  std::vector<Params> settings{with_defaults(table, {})};
  for (const Param& param : table) {
    if (find_named(shared, param.name) != nullptr) continue;
    for (const std::string& choice : param.choices) {
      if (Value(choice) == param.default_value) continue;
      Params given;
      if (param.only_with) given.set(param.only_with->first, param.only_with->second);
      given.set(param.name, choice);
      settings.push_back(with_defaults(table, given));
    }
  }
  return settings;
}

}  // namespace

TEST_CASE("a classifier's results change only with its revision") {
  const ReferenceFeatures data(5);
  const TrainingSet set = data.whole_set().subset(all_items(120));
  for (const ClassifierKind& kind : all_classifiers()) {
    if (!has_records_of(kind.library)) continue;  // The next test holds for every release.
    // The options that wrap all classifiers are tried on the first alone.
    const ParamTable shared = &kind == &all_classifiers().front() ? ParamTable{} : wrapper_params();
    Fingerprint found;
    for (const Params& params : settings_to_try(kind.params, shared)) {
      const ClassifierSpec spec{.kind = &kind, .params = params};
      const Scores scores = restore_classifier(spec, fit_classifier(spec, set, Key()))
                                ->score(data.samples, all_items(40));
      found.add(kind.gives_posteriors ? scores.posteriors : one_hot_labels(scores));
    }
    check_fingerprint("classifier " + kind.name, std::to_string(kind.revision), kind.library,
                      found);
  }
}

// Releases of XGBoost differ in their quantile sketches, random numbers and ties. None of these
// matters on a few distinct values, without subsampling, and with shallow trees.
TEST_CASE("a boosted classifier's results change only with its revision, in any XGBoost") {
  const ReferenceFeatures data(5);
  const Features rounded(Matrix((2 * data.training.values()).array().round()));
  const TrainingSet set{
      .features = rounded, .items = all_items(rounded.items()), .strata = data.pool.strata()};
  const std::map<std::string, std::string> exact_settings{{"xgboost", "max_depth=2 rounds=5"}};
  for (const ClassifierKind& kind : all_classifiers()) {
    if (kind.library.empty()) continue;
    const ClassifierSpec spec = classifier_from(kind.name, exact_settings.at(kind.name));
    Fingerprint found;
    found.add(restore_classifier(spec, fit_classifier(spec, set, Key()))
                  ->score(rounded, all_items(40))
                  .posteriors);
    check_fingerprint("classifier " + kind.name, std::to_string(kind.revision), "", found);
  }
}

TEST_CASE("a method's results change only with its revision, or with its classifier's") {
  const ReferenceFeatures data(5);
  const ClassifierSpec classifier = classifier_with("lr", {});
  std::unordered_map<Key, Model> models;
  for (const Method& method : all_methods()) {
    Fingerprint found;
    int classifier_revision = 0;
    for (const Params& params : settings_to_try(method.params)) {
      ModelSpec spec;
      try {
        spec = method.model(params).with(classifier);
      } catch (const std::invalid_argument&) {
        continue;  // These values do not go together.
      }
      classifier_revision = spec.classifier.kind->revision;
      if (!models.contains(spec.key())) models.emplace(spec.key(), data.fit(spec));
      const Model& model = models.at(spec.key());
      const Scores scores = model.classifier->score(data.samples, all_items(100));
      const Estimate estimate = quantify(method, params, model.labelled, scores, all_items(100));
      found.add(estimate.shares);
      if (estimate.distribution) found.add(estimate.distribution->joint.covariance);
    }
    check_fingerprint("method " + method.name,
                      fmt::format("{} on {}", method.revision, classifier_revision), "", found);
  }
}

TEST_CASE("a transformer's features change only with its revision") {
  const Scratch scratch;
  const std::string table = "size,kind,y\n1,oak,0\n,elm,1\n4,oak,0\n2.5,,1\n7,ash,0\n3,elm,1\n";
  const std::string sparse = "0 2:1 9000:0.5\n1 4:2\n0 2:3 4:1\n1 7:1 9000:2\n";
  const std::vector<DataSpec> specs{
      {.path = scratch.write("table.csv", table), .label = "y"},
      {.path = scratch.write("sparse.svm", sparse), .label = "label"},
      {.path = ORDQ_REFERENCE "/texts.csv", .label = "split", .text = "text", .encoder = "any"}};
  for (const TransformerKind& kind : all_transformers()) {
    Fingerprint found;
    for (const DataSpec& spec : specs) {
      Notices notices;
      Dataset data = load_dataset(spec, Key(), {}, notices);
      if (!kind.applies(data.info, spec)) continue;
      const int rows = data.rows.count();
      data.rows.embeddings = Matrix::NullaryExpr(
          rows, 3, [](Index row, Index axis) { return std::sin((row + 1) * (axis + 2)); });
      const FeatureRows features =
          kind.fit(data, all_items(rows * 3 / 4), spec)->transform(data.rows, all_items(rows));
      found.add(features.dense);
      found.add(Eigen::Map<const Vector>(features.sparse.values.data(),
                                         std::ssize(features.sparse.values)));
      found.add(as_vector(features.sparse.columns));
    }
    CHECK(found.terms > 0);
    check_fingerprint("transformer " + kind.name, std::to_string(kind.revision), "", found);
  }
}

}  // namespace ordq::testing
