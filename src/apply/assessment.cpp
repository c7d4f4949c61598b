#include "apply/assessment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/parallel.hpp"

namespace ordq {
namespace {

constexpr std::array kSampleKinds{"no shift", "strong shift", "real groups"};

/// A half of the rows, with samples of each kind, one kind after the other.
struct AssessedHalf {
  Rehearsal rehearsal;
  Labels kinds{};
  CandidateIndex choice{};
  SampleScores of_choice{};
  SampleScores of_baseline{};
};

void add_samples(AssessedHalf& half, const Selector& selector, int size, bool shifted,
                 const Key& seed) {
  constexpr int kArtificialSamples = 50;
  constexpr int kMostGroups = 100;
  const Strata& strata = selector.strata();
  Rehearsal& own = half.rehearsal;
  std::vector<Items> groups;
  if (selector.options().has_groups) groups = large_groups(strata, own.held_out);
  groups.resize(std::min(count_of(groups), affordable_samples(kMostGroups, strata.classes)));
  const int count = affordable_samples(kArtificialSamples, strata.classes);
  add_unshifted_samples(own, count, size, seed);
  half.kinds.resize(own.samples.size(), 0);
  if (shifted) add_shifted_samples(own, strata, count, size, seed);
  half.kinds.resize(own.samples.size(), 1);
  own.samples.insert(own.samples.end(), groups.begin(), groups.end());
  half.kinds.resize(own.samples.size(), 2);
}

}  // namespace

Assessment assess(const Selector& selector) {
  constexpr int kLeastClassSize = 5;
  const Strata& strata = selector.strata();
  const SelectionOptions& options = selector.options();
  const Items all = all_items(count_of(strata.labels));
  Assessment assessment{.measure = options.measure,
                        .baseline = selector.baseline_method().label,
                        .sample_size = std::clamp(count_of(all) / 2, 1, kRehearsalSampleSize)};
  if (std::ranges::min(strata.sizes()) < kLeastClassSize)
    assessment.unmeasured = fmt::format("a class has under {} rows", kLeastClassSize);

  const int halvings = affordable_samples(std::clamp(2000 / count_of(all), 1, 4), strata.classes);
  std::vector<AssessedHalf> halves;
  for (int halving = 0; halving < halvings; ++halving) {
    const Key seed = options.seed.with("assessment", halving);
    for (Rehearsal& rehearsal : rehearsals_on(strata, all, 2, seed)) {
      AssessedHalf& half = halves.emplace_back(AssessedHalf{.rehearsal = std::move(rehearsal)});
      half.choice = selector.choose(half.rehearsal.labelled);
      add_samples(half, selector, assessment.sample_size, assessment.unmeasured.empty(),
                  seed.with(halves.size()));
    }
  }
  for_each_number(count_of(halves), options.threads, [&](int i) {
    halves[i].of_choice = selector.rehearse_choice(halves[i].choice, halves[i].rehearsal);
    halves[i].of_baseline = selector.rehearse_baseline(halves[i].rehearsal);
  });

  std::array<SampleScores, kSampleKinds.size()> of_choice;
  std::array<SampleScores, kSampleKinds.size()> of_baseline;
  for (const AssessedHalf& half : halves) {
    for (int i = 0; const int kind : half.kinds) {
      of_choice[kind].push_back(half.of_choice[i]);
      of_baseline[kind].push_back(half.of_baseline[i++]);
    }
  }
  for (std::size_t kind = 0; kind < kSampleKinds.size(); ++kind) {
    if (of_choice[kind].empty()) continue;
    assessment.expectations.push_back({.samples = kSampleKinds[kind],
                                       .choice = mean_of(of_choice[kind]),
                                       .baseline_error = mean_of(of_baseline[kind]).error});
  }
  return assessment;
}

Notices warn_of_low_coverage(const Assessment& assessment, const Params& setting) {
  constexpr double kLeastCoverage = 0.75;
  const bool unshifted = setting.has("shift") && setting.word("shift") == "none";
  Notices warnings;
  for (const auto& [samples, score, baseline_error] : assessment.expectations) {
    if (!score.intervals || score.intervals->coverage >= kLeastCoverage ||
        (unshifted && samples != kSampleKinds.front()))
      continue;
    warnings.push_back(
        fmt::format("warning: on held-out rows with {}, the 95% intervals held only {:.0f}% of the "
                    "true shares",
                    samples, 100 * score.intervals->coverage));
  }
  return warnings;
}

}  // namespace ordq
