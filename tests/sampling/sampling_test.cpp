#include <set>

#include "classify/division.hpp"
#include "sampling/apportion.hpp"
#include "sampling/protocols.hpp"
#include "support/support.hpp"

namespace ordq::testing {
namespace {

Strata strata_with(const std::vector<int>& sizes) {
  Strata strata{.classes = count_of(sizes)};
  for (int label = 0; label < strata.classes; ++label)
    strata.labels.insert(strata.labels.end(), sizes[label], label);
  return strata;
}

std::set<int> set_of(const Items& items) { return {items.begin(), items.end()}; }

}  // namespace

TEST_CASE("pools are disjoint, stratified, and hold every class") {
  const Strata strata = strata_with({1000, 200, 3, 97});
  const Pools pools = split_pools(strata, 650, Key());
  CHECK(pools.train.size() == 650);
  CHECK(pools.validation.size() == 325);
  std::set<int> all;
  for (const Items* pool : {&pools.train, &pools.validation, &pools.test}) {
    all.merge(set_of(*pool));
    const Vector sizes = as_vector(strata.subset(*pool).sizes());
    CHECK(sizes.minCoeff() >= 1);
    CHECK(largest_gap(sizes, as_vector(strata.sizes()) * count_of(*pool) / 1300) <= 1);
  }
  CHECK(all.size() == 1300);
  CHECK(split_pools(strata, 650, Key().with(1)).train != pools.train);
}

TEST_CASE("no group is divided between pools, folds or sides of a hold-out") {
  Strata strata = strata_with({1500, 400, 100});
  Rng rng(std::uint64_t{5});
  for (int item = 0; item < 2000; ++item) strata.groups.push_back(rng.below(400));
  const auto groups_in = [&](const Items& items) {
    return set_of(pick(strata.groups, items)).size();
  };
  const std::size_t groups = set_of(strata.groups).size();

  const Pools pools = split_pools(strata, 1000, Key());
  CHECK(groups_in(pools.train) + groups_in(pools.validation) + groups_in(pools.test) == groups);
  CHECK(largest_gap(as_vector(strata.subset(pools.train).sizes()), as_vector(strata.sizes()) / 2) <
        25);
  for (const Validation& validation : {Validation{.holdout = 0.25}, Validation{.folds = 4}}) {
    for (const Part& part : divide(strata, validation, Key())) {
      CHECK(groups_in(part.fitting) + groups_in(part.scored) == groups);
      CHECK(std::abs(count_of(part.scored) - 500) < 30);
    }
  }
}

TEST_CASE("a hold-out rounds to even, takes at least one and never all, and lends a lone item") {
  const Strata strata = strata_with({10, 14, 2, 1});
  const Part quarter = divide(strata, {.holdout = 0.25}, Key()).front();
  CHECK(strata.subset(quarter.scored).sizes() == std::vector{2, 4, 1, 1});
  CHECK(strata.subset(quarter.fitting).sizes() == std::vector{8, 10, 1, 1});
  CHECK(strata.subset(divide(strata, {.holdout = 0.99}, Key()).front().fitting).sizes() ==
        std::vector{1, 1, 1, 1});
}

TEST_CASE("counts go by the largest remainder and respect the minimum") {
  const Vector shares = Eigen::Vector4d(0.005, 0.265, 0.36, 0.37);
  const std::vector most(4, 10);
  CHECK(apportion(shares, 10, std::vector(4, 0), most) == std::vector{0, 3, 3, 4});
  CHECK(apportion(shares, 10, std::vector(4, 2), most) == std::vector{2, 2, 3, 3});
  CHECK(apportion(shares, 9, std::vector(4, 2), most) == std::vector{2, 2, 2, 3});
}

TEST_CASE("APP's shares have the moments of the uniform distribution on the simplex") {
  const Matrix shares = SampleSeries{.classes = 4, .size = 1000}.shares(0, 20000);
  for (Index j = 0; j < 4; ++j) {
    CHECK(std::abs(shares.col(j).mean() - 0.25) < 0.005);
    CHECK(std::abs(shares.col(j).squaredNorm() / 20000 - 0.1) < 0.004);  // 2 / (n (n + 1))
  }
}

TEST_CASE("a sample has its counts, repeats items only when it must, and ignores its neighbours") {
  const Strata strata = strata_with({200, 200, 5});
  const std::vector<Items> members = items_by_label(strata.labels, 3);
  const SampleSeries series{.classes = 3, .size = 60, .rules = {.min_per_class = 3}};
  const std::vector<Items> samples = series.draw(0, 30, members);
  for (int i = 0; i < 30; ++i) {
    const std::vector<int> counts = series.counts(i);
    CHECK(strata.subset(samples[i]).sizes() == counts);
    CHECK(std::ranges::min(counts) >= 3);
    CHECK(count_of(set_of(samples[i])) == counts[0] + counts[1] + std::min(counts[2], 5));
    CHECK(series.draw(i, 1, members).front() == samples[i]);
  }
}

TEST_CASE("a concentration gives the moments of Dirichlet's distribution") {
  for (const double concentration : {0.001, 0.3, 5.0}) {
    const Matrix shares =
        SampleSeries{.classes = 4, .size = 1000, .rules = {.concentration = concentration}}.shares(
            0, 10000);
    CHECK(largest_gap(shares.colwise().mean().transpose(), Vector::Constant(4, 0.25)) < 0.015);
    const double variance = 0.25 * 0.75 / (4 * concentration + 1);
    CHECK((shares.array() - 0.25).square().mean() / variance == doctest::Approx(1).epsilon(0.02));
  }
}

TEST_CASE("a margin bounds the outer classes, and replacement repeats items at random") {
  const Strata strata = strata_with({100, 100, 100});
  const SampleSeries series{.classes = 3, .size = 100, .rules = {.margin = 0.1, .replace = true}};
  const Vector least = series.shares(0, 2000).colwise().minCoeff();
  CHECK(largest_gap(least, Eigen::Vector3d(0.1, 0, 0.1)) < 1e-12);
  double distinct = 0;
  double expected = 0;
  for (int i = 0; const Items& sample : series.draw(0, 200, items_by_label(strata.labels, 3))) {
    distinct += count_of(set_of(sample));
    for (const int count : series.counts(i++)) expected += 100 * (1 - std::pow(0.99, count));
  }
  CHECK(distinct / expected == doctest::Approx(1).epsilon(0.005));
}

TEST_CASE("a smaller part of a pool lies within a larger one") {
  const Strata strata = strata_with({50, 30});
  CHECK(std::ranges::includes(choose_by_class(strata, {20, 20}, Key()),
                              choose_by_class(strata, {5, 10}, Key())));
}

TEST_CASE("natural counts are those of a draw without replacement") {
  SampleSeries series{
      .classes = 3, .size = 50, .origin = Origin::kNatural, .pool_sizes = {10, 30, 60}};
  Vector last(4000);
  for (int i = 0; i < last.size(); ++i) last[i] = series.counts(i).back();
  CHECK(last.mean() == doctest::Approx(30).epsilon(0.01));
  // The hypergeometric variance: 50 * 0.6 * 0.4 * 50 / 99.
  CHECK((last.array() - 30).square().mean() == doctest::Approx(6.06).epsilon(0.1));
  series.size = 200;
  CHECK(series.counts(0) == std::vector{20, 60, 120});
}

TEST_CASE("APP-OQ is the smoothest fifth") {
  const SampleSeries series{.classes = 6, .size = 100, .count = 104};
  const std::set<int> chosen = set_of(find_named(all_protocols(), "app-oq")->members(series));
  CHECK(chosen.size() == 20);
  std::set<double> inside;
  std::set<double> outside;
  for (int i = 0; i < 104; ++i)
    (chosen.contains(i) ? inside : outside).insert(smoothness(as_vector(series.counts(i))));
  CHECK(*inside.rbegin() <= *outside.begin());
}

}  // namespace ordq::testing
