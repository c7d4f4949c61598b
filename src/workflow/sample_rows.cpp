#include "workflow/sample_rows.hpp"

#include <map>

#include "infer/pick/picker.hpp"

namespace ordq {
namespace {

/// Numbers the strata and the clusters of several surveys, so that no two surveys share one.
class SurveyUnits {
 public:
  explicit SurveyUnits(const SampleSet& set) : set_(set) {}

  SurveyDesign design_of(const Items& items, int survey) {
    SurveyDesign design{.weights = pick(set_.pool().weights, items)};
    for (const int item : items) {
      const int stratum =
          number_in(strata_, survey, set_.survey_strata().empty() ? 0 : set_.survey_strata()[item]);
      design.strata.push_back(stratum);
      if (!set_.clusters().empty())
        design.clusters.push_back(number_in(clusters_, stratum, set_.clusters()[item]));
    }
    return design;
  }

 private:
  using Numbers = std::map<std::pair<int, int>, int>;

  static int number_in(Numbers& numbers, int whole, int part) {
    return numbers.try_emplace({whole, part}, count_of(numbers)).first->second;
  }

  const SampleSet& set_;
  Numbers strata_;
  Numbers clusters_;
};

/// The class's number in the labelled set, or -1 if that lacks it.
int known_class(int label, const EvaluationArguments& arguments) {
  return label < 0 || arguments.known_classes.empty() ? label : arguments.known_classes[label];
}

/// Replaces the samples' gold rows by as many in all, which are chosen as by `ordq pick --by`.
void pick_gold_rows(std::span<SampleRows> samples, const Matrix& probabilities,
                    const EvaluationArguments& arguments, const Key& seed) {
  const int aim = known_class(arguments.questions.aimed_class, arguments);
  ProbabilityBands bands(Names(probabilities.cols()), arguments.questions.has_ordered_classes,
                         aim < 0 ? std::nullopt : std::optional(aim));
  Picker picker;
  Budget budget{.seed = static_cast<std::int64_t>(seed.low)};
  std::vector<std::pair<Gold*, int>> places;  // Of each row that the picker gets.
  for (int number = 0; SampleRows & sample : samples) {
    picker.add(
        bands.add(probabilities(sample.items, Eigen::all)),
        {.samples = Partition(sample.items.size(), number++), .weights = sample.design.weights});
    for (int row = 0; row < count_of(sample.items); ++row) places.emplace_back(&sample.gold, row);
    budget.rows += count_of(std::exchange(sample.gold.rows, {}));
  }
  for (const LatticeSampler::Row& picked : picker.pick(budget, bands.variances(), {}).rows) {
    const auto [gold, row] = places[picked.number];
    gold->rows.push_back(row);
    gold->probabilities.push_back(picked.probability);
  }
}

/// A gold row of a class that the labelled set lacks stays unlabelled.
Gold labelled_gold(const SampleRows& sample, const Labels& pool,
                   const EvaluationArguments& arguments) {
  const Gold& chosen = sample.gold;
  const auto labels = column_of<Labels>(
      chosen.rows, [&](int row) { return known_class(pool[sample.items[row]], arguments); });
  Items known = all_items(count_of(labels));
  std::erase_if(known, [&](int i) { return labels[i] < 0; });
  return {.rows = pick(chosen.rows, known),
          .labels = pick(labels, known),
          .probabilities = pick(chosen.probabilities, known)};
}

}  // namespace

// Natural samples are the domains of one survey, and each drawn sample is a survey of its own.
std::vector<SampleRows> sample_rows(const SampleSet& set, int block,
                                    const std::vector<Items>& items, const Matrix& probabilities,
                                    const EvaluationArguments& arguments) {
  const Questions& questions = arguments.questions;
  const SampleBlock& part = set.blocks()[block];
  const SampleSeries& series = set.series()[part.series];
  const int per_survey = series.origin == Origin::kGroups ? part.count : 1;
  SurveyUnits units(set);
  std::vector<SampleRows> samples;
  for (Items& gold_rows : set.gold_rows(block)) {
    const int number = count_of(samples);
    samples.push_back({.items = items[number], .gold = {.rows = std::move(gold_rows)}});
    if (questions.has_design())
      samples.back().design = units.design_of(items[number], number / per_survey);
  }
  for (int first = 0; questions.picks && first < part.count; first += per_survey)
    pick_gold_rows(std::span(samples).subspan(first, per_survey), probabilities, arguments,
                   series.seed.with("pick", part.first_in_series + first));
  return column_of<std::vector<SampleRows>>(set.keys(block, questions), [&](const SampleKey& key) {
    SampleRows& sample = samples[key.number];
    sample.gold = labelled_gold(sample, set.labels(block, key.number), arguments);
    sample.key = key;
    return std::move(sample);
  });
}

}  // namespace ordq
