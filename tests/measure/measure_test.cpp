#include "measure/measures.hpp"
#include "measure/statistics.hpp"
#include "numeric/products.hpp"
#include "sampling/protocols.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("each measure matches its reference values") {
  for (const ReferenceRow& row : read_reference("measures.csv")) {
    CAPTURE(row["case"]);
    const Vector truth = row.vector("true");
    const Vector estimate = row.vector("estimate");
    for (const Measure& measure : recorded_measures(true)) {
      const std::string name(measure.name);
      CAPTURE(name);
      const double error = measure.error(span_of(truth), span_of(estimate),
                                         smoothing_epsilon(row.integer("sample_size")));
      CHECK(std::abs(error - row.real(name)) <= 1e-9 * std::max(1.0, row.real(name)));
    }
    CHECK(std::abs(smoothness(truth) - row.real("smoothness")) <= 1e-9);
  }
}

TEST_CASE("the further measures match QuaPy's, and scores reach from 0 to 1") {
  for (const ReferenceRow& row : read_reference("further_measures.csv")) {
    const Vector truth = row.vector("true");
    const Vector estimate = row.vector("estimate");
    const auto error = [&](const char* name, const Vector& guess) {
      return measure_named(name).error(span_of(truth), span_of(guess),
                                       smoothing_epsilon(row.integer("sample_size")));
    };
    for (const char* name : {"mse", "nae", "nrae", "nkld", "emd-score"})
      CHECK_MESSAGE(error(name, estimate) == doctest::Approx(row.real(name)).epsilon(1e-9), name);
    Index rarest = 0;
    truth.minCoeff(&rarest);
    CHECK(std::abs(error("csmf", Vector::Unit(truth.size(), rarest))) < 1e-9);
    CHECK(error("csmf", truth) == 1);
  }
}

TEST_CASE("Wilcoxon's test matches SciPy, and is symmetric") {
  const ReferenceRows pairs = read_reference("wilcoxon.csv");
  for (const ReferenceRow& expected : read_reference("wilcoxon_expected.csv")) {
    CAPTURE(expected["case"]);
    std::vector<double> first;
    std::vector<double> second;
    for (const ReferenceRow& pair : pairs) {
      if (pair["case"] != expected["case"]) continue;
      first.push_back(pair.real("a"));
      second.push_back(pair.real("b"));
    }
    const SignedRankTest test = wilcoxon(first, second);
    CHECK(test.nonzero == expected.integer("nonzero"));
    CHECK(test.w_plus == expected.real("w_plus"));
    CHECK(test.exact == (expected["route"] == "exact"));
    CHECK(std::abs(test.p_value / expected.real("p_value") - 1) < 1e-9);
    std::swap(first, second);
    CHECK(wilcoxon(first, second).p_value == doctest::Approx(test.p_value));
  }
}

TEST_CASE("the standard deviation divides by the count less one") {
  const Summary summary = summarise(std::vector{1.0, 3.0, 5.0});
  CHECK(summary.mean == 3);
  CHECK(summary.deviation == 2);
  CHECK(std::isnan(summarise(std::vector{1.0}).deviation));
}

}  // namespace ordq::testing
