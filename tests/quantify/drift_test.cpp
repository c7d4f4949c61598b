#include "quantify/bayes/drift.hpp"
#include "classify/probes.hpp"
#include "core/random.hpp"
#include "numeric/products.hpp"
#include "quantify/bayes/mixture.hpp"
#include "support/quantifying.hpp"

namespace ordq::testing {
namespace {

constexpr int kProbes = 30;

/// Standard normal columns, of which column j is raised by 2 in class j.
Matrix class_rows(const Labels& labels, Rng& rng) {
  Matrix rows(count_of(labels), kProbes);
  for (double& value : span_of(rows)) value = rng.normal();
  for (Index item = 0; const int label : labels) rows(item++, label) += 2;
  return rows;
}

Labels labels_with(const std::vector<int>& counts) {
  Labels labels;
  for (int label = 0; const int count : counts) labels.insert(labels.end(), count, label++);
  return labels;
}

/// The residuals of samples with uneven shares, whose every column is moved by delta on average.
std::vector<bayes::Residual> residuals_at(double delta) {
  Rng rng(std::uint64_t{5});
  const Labels labels = labels_with({300, 300, 300});
  std::vector<bayes::Residual> residuals;
  for (int trial = 0; trial < 100; ++trial) {
    const Labelled labelled = labelled_with({}, labels, 3);
    const bayes::DriftMeter meter(response_of(std::make_shared<ItemRows>(class_rows(labels, rng)),
                                              items_by_label(labels, 3), labelled));
    Vector mean = class_rows(labels_with({280, 100, 20}), rng).colwise().mean();
    for (double& value : mean) value += delta * rng.normal();
    const Vector shares = Eigen::Vector3d(0.7, 0.25, 0.05);
    residuals.push_back(
        meter(mean, 400, {.means = shares, .squares = shares.cwiseAbs2()}, 1.0 / 9));
  }
  return residuals;
}

}  // namespace

TEST_CASE("a change of shares alone leaves a residual that is chi-square") {
  double chi_square = 0;
  int alarms = 0;
  for (const bayes::Residual& residual : residuals_at(0)) {
    CHECK(residual.freedom == doctest::Approx(kProbes - 2).epsilon(0.01));
    chi_square += residual.chi_square / 100;
    alarms += residual.is_large() ? 1 : 0;
  }
  CHECK(chi_square == doctest::Approx(kProbes - 2).epsilon(0.1));
  CHECK(alarms == 0);
}

TEST_CASE("the measured drift is that of the sample") {
  for (const double delta : {0.15, 0.3, 1.0}) {
    CAPTURE(delta);
    double measured = 0;
    int alarms = 0;
    for (const bayes::Residual& residual : residuals_at(delta)) {
      measured += residual.drift().value() / 100;
      alarms += residual.is_large() ? 1 : 0;
    }
    CHECK(measured == doctest::Approx(delta).scale(0).epsilon(0.08));
    CHECK(alarms > 90);
  }
}

TEST_CASE("a mixture's interval is that of its distribution function") {
  const auto normal = [](double mean, double deviation) {
    return bayes::NormalShares{.mean = Eigen::Vector2d(mean, 1 - mean),
                               .variances = Vector::Constant(2, deviation * deviation)};
  };
  bayes::ShareMixture mixture;
  mixture.add(3, normal(0.3, 0.01));
  CHECK(mixture.distribution(1000).interval(0.95).high[0] ==
        doctest::Approx(0.3 + 0.0195996).epsilon(1e-6));
  mixture.add(3.0 / 19, normal(0.7, 0.02));  // 5% of the mass, so its median is the upper end.
  CHECK(mixture.distribution(1000).interval(0.95).high[0] == doctest::Approx(0.7).epsilon(1e-6));
  CHECK(mixture.merged().mean[0] == doctest::Approx(0.32));
}

TEST_CASE("probes are white within the classes, whatever the units of the columns") {
  Rng rng(std::uint64_t{7});
  const Labels labels = labels_with({500, 500});
  Matrix rows = class_rows(labels, rng);
  rows.col(1) = 1e6 * (rows.col(1) + rows.col(2));
  rows.col(3).setConstant(5);
  rows.col(4) = rows.col(5);
  const Features features(rows);
  const TrainingSet set{
      .features = features, .items = all_items(1000), .strata = {.classes = 2, .labels = labels}};
  const ClassifierKind& kind = *probe_projection().kind;
  Matrix probes = kind.restore(kind.fit(set, {}, Key()))->score(features, set.items).probes;
  REQUIRE(probes.cols() == kProbes - 2);
  const ClassMoments moments = class_moments(probes, items_by_label(labels, 2));
  probes -= moments.means(labels, Eigen::all);
  CHECK((gram(probes) / 1000 - Matrix::Identity(kProbes - 2, kProbes - 2)).cwiseAbs().maxCoeff() <
        0.05);
}

}  // namespace ordq::testing
