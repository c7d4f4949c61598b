#include "figure/scale.hpp"

#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("a scale holds its data, and has a few round ticks") {
  CHECK(names_of(figure::linear_scale("", 0, 0.27).ticks) ==
        Names{"0", "0.05", "0.1", "0.15", "0.2", "0.25", "0.3"});
  for (const double high : {0.0, 3e-7, 1.0, 12345.0}) {
    const figure::Scale scale = figure::linear_scale("", -high / 7, high);
    CHECK((scale.low <= -high / 7 && scale.high >= high));
    CHECK((scale.ticks.size() >= 3 && scale.ticks.size() <= 8));
  }
  CHECK(figure::scale_through("", {10, 100, 1000}).share_at(100) == doctest::Approx(0.5));
  CHECK(figure::scale_through("", {0, 1, 2}).share_at(1) == doctest::Approx(0.5));
}

}  // namespace ordq::testing
