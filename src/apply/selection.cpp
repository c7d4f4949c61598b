#include "apply/selection.hpp"

#include <algorithm>
#include <cmath>

#include "apply/quantifier.hpp"
#include "classify/fitting.hpp"
#include "classify/probes.hpp"
#include "core/parallel.hpp"
#include "quantify/bayes/link.hpp"

namespace ordq {
namespace {

constexpr int kLeastGroups = 4;

/// The scores come part after part, and are put back into the order of the pool.
Scores out_of_fold_scores(const ModelSpec& model, const TrainingPool& pool,
                          const Features& features, int threads) {
  const OutOfFold by_part{
      .scores = assemble(model, run_fits(model, pool, features, threads), pool, features)
                    .labelled.scores};
  require_finite(by_part.scores);
  Items positions(pool.strata().labels.size());
  for (int position = 0; const Part& part : pool.parts(model.division())) {
    for (const int item : part.scored) positions[item] = position++;
  }
  return by_part.scores_of(positions);
}

/// After calibration, and weighted so that every class counts the same.
Vector brier_scores(const OutOfFold& rows) {
  const Strata& strata = *rows.strata;
  const Matrix gaps =
      bayes::balanced_posteriors(rows.labelled(all_items(count_of(strata.labels)))) -
      one_hot_labels({.labels = strata.labels, .label_count = strata.classes});
  return gaps.rowwise().squaredNorm().cwiseProduct(balancing_weights(strata)(strata.labels));
}

/// The position of the least, and the first on a tie.
template <class Score>
int least_by(int count, const Score& score) {
  return std::ranges::min(all_items(count), {}, score);
}

/// A later classifier must be clearly better, so that chance does not decide between equals.
int preferred_classifier(const Reals& losses) {
  constexpr double kTolerance = 1.02;
  const double bound = kTolerance * std::ranges::min(losses);
  return least_by(count_of(losses), [&](int i) { return losses[i] > bound; });
}

/// The mean change in the loss from `before` to `after`, plus two standard errors.
double cautious_change(const SampleScores& before, const SampleScores& after) {
  Vector changes(count_of(before));
  for (int i = 0; i < count_of(before); ++i) changes[i] = after[i].loss - before[i].loss;
  const double squares = (changes.array() - changes.mean()).square().sum();
  return changes.mean() + 2 * std::sqrt(squares / count_of(before) / (count_of(before) - 1));
}

}  // namespace

Selector::Selector(const Candidates& candidates, const TrainingPool& pool, const Features& features,
                   const SelectionOptions& options)
    : candidates_(candidates), strata_(pool.strata()), options_(options) {
  std::vector<ClassifierSpec> classifiers = candidates.classifiers;
  baseline_ = static_cast<int>(
      std::ranges::find(classifiers, candidates.baseline.key(), &ClassifierSpec::key) -
      classifiers.begin());
  if (baseline_ == count_of(classifiers)) classifiers.push_back(candidates.baseline);

  const ModelSpec first = candidates.recipe(0, 0).model();
  Matrix probes;  // They are the same for all classifiers.
  if (first.has_probes()) {
    const FitSpec fit{.classifier = probe_projection()};
    probes = restore_classifier(fit.classifier, run_fit(fit, pool, features))
                 ->score(features, all_items(features.items()))
                 .features;
  }
  for (const ClassifierSpec& classifier : classifiers) {
    ModelSpec model = Recipe{candidates.method, candidates.settings.front(), classifier}.model();
    model.measures_drift = false;
    scored_.push_back({.strata = &strata_,
                       .scores = out_of_fold_scores(model, pool, features, options.threads),
                       .measures_drift = first.measures_drift});
    scored_.back().scores.features = probes;
  }
  if (candidates.classifiers.size() == 1) return;
  brier_scores_.resize(candidates.classifiers.size());
  for_each_number(count_of(brier_scores_), options.threads,
                  [&](int i) { brier_scores_[i] = brier_scores(scored_[i]); });
}

CandidateIndex Selector::choose(const Items& items) const {
  if (options_.has_groups && count_of(large_groups(strata_, items)) >= kLeastGroups &&
      candidates_.classifiers.size() * candidates_.settings.size() > 1)
    return choose_on_groups(items);
  const int classifier = best_classifier(items);
  return {.classifier = classifier, .setting = best_setting(classifier, items)};
}

CandidateIndex Selector::choose_on_groups(const Items& items) const {
  constexpr int kMostGroupsInPart = 40;
  std::vector<Rehearsal> parts = rehearsals_on(strata_, items, kLeastGroups, options_.seed);
  for (Rehearsal& part : parts) {
    part.samples = large_groups(strata_, part.held_out);
    part.samples.resize(
        std::min(count_of(part.samples), affordable_samples(kMostGroupsInPart, strata_.classes)));
  }
  Reals losses(candidates_.classifiers.size());
  for (int i = 0; i < count_of(losses) && count_of(losses) > 1; ++i)
    losses[i] = mean_of(rehearse_all(i, {candidates_.settings.front()}, parts).front()).loss;
  const int classifier = preferred_classifier(losses);
  const std::vector<SampleScores> scores = rehearse_all(classifier, candidates_.settings, parts);
  return {.classifier = classifier, .setting = least_by(count_of(scores), [&](int i) {
                                      return cautious_change(scores.front(), scores[i]);
                                    })};
}

int Selector::best_classifier(const Items& items) const {
  if (brier_scores_.empty()) return 0;
  return preferred_classifier(
      column_of<Reals>(brier_scores_, [&](const Vector& own) { return own(items).sum(); }));
}

int Selector::best_setting(int classifier, const Items& items) const {
  constexpr int kSamplesInHalf = 150;
  if (candidates_.settings.size() == 1 || !candidates_.tunes_on_shifted_samples) return 0;
  std::vector<Rehearsal> halves = rehearsals_on(strata_, items, 2, options_.seed);
  for (int number = 0; Rehearsal & half : halves)
    add_shifted_samples(half, strata_, affordable_samples(kSamplesInHalf, strata_.classes),
                        kRehearsalSampleSize, options_.seed.with(number++));
  if (halves.empty()) return 0;
  const std::vector<SampleScores> scores = rehearse_all(classifier, candidates_.settings, halves);
  return least_by(count_of(scores), [&](int i) {
    const SampleScore mean = mean_of(scores[i]);
    return standing(mean.error, mean.intervals);
  });
}

std::vector<SampleScores> Selector::rehearse_all(int classifier,
                                                 const std::vector<Params>& settings,
                                                 const std::vector<Rehearsal>& on) const {
  std::vector<std::vector<SampleScores>> each(on.size());
  for_each_number(count_of(on), options_.threads, [&](int i) {
    each[i] = rehearse(*candidates_.method, settings, scored_[classifier], on[i], options_.measure);
  });
  std::vector<SampleScores> all(settings.size());
  for (const std::vector<SampleScores>& own : each) {
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i].insert(all[i].end(), own[i].begin(), own[i].end());
  }
  return all;
}

SampleScores Selector::rehearse_choice(const CandidateIndex& choice, const Rehearsal& on) const {
  return rehearse(*candidates_.method, {candidates_.settings[choice.setting]},
                  scored_[choice.classifier], on, options_.measure)
      .front();
}

const Method& Selector::baseline_method() const {
  return method_named(scored_[baseline_].scores.posteriors.size() > 0 ? "pcc" : "cc");
}

SampleScores Selector::rehearse_baseline(const Rehearsal& on) const {
  const Method& method = baseline_method();
  return rehearse(method, {with_defaults(method.params, {})}, scored_[baseline_], on,
                  options_.measure)
      .front();
}

}  // namespace ordq
