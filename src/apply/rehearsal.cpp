#include "apply/rehearsal.hpp"

#include <algorithm>
#include <map>

#include "apply/clusters.hpp"
#include "core/random.hpp"
#include "sampling/samples.hpp"

namespace ordq {
namespace {

Matrix rows_if_any(const Matrix& matrix, const Items& items) {
  return matrix.size() > 0 ? Matrix(matrix(items, Eigen::all)) : Matrix();
}

Vector shares_among(const Labels& labels, int classes) {
  return as_vector(class_sizes(labels, classes)) / count_of(labels);
}

/// Winkler's score of the 95% intervals plus a multiple of the absolute error. Both are proper
/// scoring rules, and the multiple gives the estimate most of the weight.
double interval_loss(const Vector& truth, const Estimate& estimate) {
  constexpr double kMissWeight = 2 / 0.05;
  constexpr double kErrorWeight = 30;
  const Vector misses = (estimate.low - truth).cwiseMax(truth - estimate.high).cwiseMax(0);
  return (estimate.high - estimate.low + kMissWeight * misses +
          kErrorWeight * (estimate.shares - truth).cwiseAbs())
      .mean();
}

}  // namespace

Scores OutOfFold::scores_of(const Items& items) const {
  return {.posteriors = rows_if_any(scores.posteriors, items),
          .labels = pick(scores.labels, items),
          .label_count = scores.label_count,
          .features = rows_if_any(scores.features, items)};
}

Labelled OutOfFold::labelled(const Items& items) const {
  const Strata own = strata->subset(items);
  Labelled part{.training_shares = shares_among(own.labels, own.classes),
                .labels = own.labels,
                .scores = scores_of(items)};
  const Matrix probes = std::exchange(part.scores.features, {});
  if (measures_drift)
    part.probes = probes.size() > 0 ? class_moments(probes, items_by_label(own.labels, own.classes))
                                    : ClassMoments{};
  part.design_effect = design_effect(part, own.groups);
  return part;
}

// The parts are not stratified, as the chance differences in their shares are part of the error.
std::vector<Rehearsal> rehearsals_on(const Strata& strata, const Items& items, int count,
                                     const Key& seed) {
  const Labels parts = assign_folds(
      {.classes = 1, .labels = Labels(items.size()), .groups = pick(strata.groups, items)}, count,
      seed);
  std::vector<Rehearsal> rehearsals;
  for (int part = 0; part < count; ++part) {
    Rehearsal own;
    for (int i = 0; const int item : items)
      (parts[i++] == part ? own.held_out : own.labelled).push_back(item);
    if (own.held_out.empty() || own.labelled.empty()) continue;
    lend_missing_classes(strata, own.labelled);
    rehearsals.push_back(std::move(own));
  }
  return rehearsals;
}

void add_unshifted_samples(Rehearsal& rehearsal, int count, int size, const Key& seed) {
  Rng rng(seed);
  Items positions = all_items(count_of(rehearsal.held_out));
  size = std::min(size, count_of(positions));
  for (int number = 0; number < count; ++number) {
    for (int i = 0; i < size; ++i) rng.shuffle_step(positions, i);
    rehearsal.samples.emplace_back(positions.begin(), positions.begin() + size);
  }
}

void add_shifted_samples(Rehearsal& rehearsal, const Strata& strata, int count, int size,
                         const Key& seed) {
  std::vector<Items> members =
      items_by_label(pick(strata.labels, rehearsal.held_out), strata.classes);
  const std::vector<int> sizes = strata.subset(rehearsal.held_out).sizes();
  for (const int item : rehearsal.labelled) {
    if (sizes[strata.labels[item]] > 0) continue;
    members[strata.labels[item]].push_back(count_of(rehearsal.held_out));
    rehearsal.held_out.push_back(item);
  }
  const SampleSeries series{.classes = strata.classes, .size = size, .seed = seed};
  std::ranges::move(series.draw(0, count, std::move(members)),
                    std::back_inserter(rehearsal.samples));
}

std::vector<Items> large_groups(const Strata& strata, const Items& items) {
  std::map<int, Items> by_group;
  for (int position = 0; const int group : pick(strata.groups, items))
    by_group[group].push_back(position++);
  std::vector<Items> groups;
  for (auto& [group, positions] : by_group) {
    if (count_of(positions) >= kLeastGroupSize) groups.push_back(std::move(positions));
  }
  std::ranges::stable_sort(groups, std::greater(), count_of<Items>);
  return groups;
}

SampleScore mean_of(const SampleScores& scores) {
  const double weight = 1.0 / count_of(scores);
  SampleScore mean;
  for (const SampleScore& score : scores) {
    mean.error += weight * score.error;
    mean.training_error += weight * score.training_error;
    mean.loss += weight * score.loss;
    if (!score.intervals) continue;
    if (!mean.intervals) mean.intervals.emplace();
    mean.intervals->add(*score.intervals, weight);
  }
  return mean;
}

std::vector<SampleScores> rehearse(const Method& method, const std::vector<Params>& settings,
                                   const OutOfFold& rows, const Rehearsal& rehearsal,
                                   const Measure& measure) {
  struct Embedded {
    Response response;
    std::shared_ptr<const ItemRows> held_out;
  };
  std::vector<SampleScores> scores(settings.size());
  if (rehearsal.samples.empty()) return scores;
  const Labelled labelled = rows.labelled(rehearsal.labelled);
  const Labels labels = pick(rows.strata->labels, rehearsal.held_out);
  const Memo<std::string, Embedded> embeddings;
  for (int setting = 0; const Params& params : settings) {
    const Embedding embedding = method.embedding(params);
    const auto embedded = embeddings.get(embedding.name, [&] {
      const Embed embed = embedding.learn(labelled);
      return Embedded{.response = response_of(embed, labelled),
                      .held_out = shared_rows(embed, rows.scores_of(rehearsal.held_out))};
    });
    const Solver solver = method.solver(params, embedded->response);
    SampleScores& own = scores[setting++];
    Sample sample;
    for (const Items& items : rehearsal.samples) {
      sample.assign(*embedded->held_out, items);
      const Estimate estimate = solver(sample);
      const Vector truth = shares_among(pick(labels, items), labelled.classes());
      const auto error_of = [&](const Vector& shares) {
        return measure.error(span_of(truth), span_of(shares), smoothing_epsilon(count_of(items)));
      };
      SampleScore& score =
          own.emplace_back(SampleScore{.error = error_of(estimate.shares),
                                       .training_error = error_of(labelled.training_shares)});
      if (!method.gives_intervals) continue;
      score.intervals =
          score_intervals(span_of(truth), span_of(estimate.low), span_of(estimate.high));
      score.loss = interval_loss(truth, estimate);
    }
  }
  return scores;
}

}  // namespace ordq
