#include "classify/model.hpp"

#include <algorithm>
#include <map>

#include "classify/average.hpp"
#include "classify/fitting.hpp"
#include "classify/probes.hpp"

namespace ordq {
namespace {

TrainingSet training_set(const TrainingPool& pool, const Features& features, const Items& items) {
  return {.features = features, .items = items, .strata = pool.strata().subset(items)};
}

Items fitting_items(const FitSpec& fit, const TrainingPool& pool) {
  Items items = pool.parts(fit.validation)[fit.part].fitting;
  if (fit.dichotomy) {
    std::erase_if(items, [&, range = *fit.dichotomy](int item) {
      const int label = pool.strata().labels[item];
      return label < range.low || label > range.high;
    });
  }
  return items;
}

std::vector<Dichotomy> dichotomies_of(const ModelSpec& model, const TrainingPool& pool) {
  const Items& items = pool.parts(model.division()).front().fitting;
  return model.combination->dichotomies(pool.strata().subset(items).sizes());
}

ClassifierPtr restore_probes(const Record& state) {
  return restore_classifier(probe_projection(), state);
}

std::vector<ClassifierPtr> restore_all(const ModelSpec& model, std::span<const Record> states) {
  std::vector<ClassifierPtr> fitted;
  fitted.reserve(states.size());
  for (const Record& state : states) fitted.push_back(restore_committee(model.classifier, state));
  return fitted;
}

ClassifierPtr ensemble_of(const ModelSpec& model, std::vector<ClassifierPtr> members) {
  return average(std::move(members), model.keeps_members || !averages_posteriors(model.classifier));
}

Reals assessment_of(const ModelSpec& model, const std::vector<ClassifierPtr>& parts,
                    const TrainingPool& pool, const Features& features) {
  return model.combination->assess(
      parts, training_set(pool, features, pool.parts(*model.validation).front().scored));
}

void append_rows(Matrix& matrix, const Matrix& rows) {
  matrix.conservativeResize(matrix.rows() + rows.rows(), rows.cols());
  matrix.bottomRows(rows.rows()) = rows;
}

/// Scores each part with its own classifier, one after the other.
Scores score_parts(const std::vector<Part>& parts, const std::vector<ClassifierPtr>& classifiers,
                   const Features& features) {
  Scores all;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].scored.empty()) continue;  // There may be more folds than groups.
    const Scores scores = classifiers[i]->score(features, parts[i].scored);
    append_rows(all.posteriors, scores.posteriors);
    append_rows(all.features, scores.features);
    all.sparse_features.append(scores.sparse_features, all_items(scores.features.rows()));
    all.labels.insert(all.labels.end(), scores.labels.begin(), scores.labels.end());
    all.label_count = scores.label_count;
  }
  return all;
}

/// The squared sums of centred rows by cluster, over those by item.
double variance_ratio(const Matrix& centred, const Partition& clusters) {
  Matrix sums = Matrix::Zero(std::ranges::max(clusters) + 1, centred.cols());
  for (Index item = 0; const int cluster : clusters) sums.row(cluster) += centred.row(item++);
  return sums.squaredNorm() / std::max(centred.squaredNorm(), 1e-12);
}

/// The fits of the classifier, which the fit of any probes follows.
std::vector<FitSpec> classifier_fits(const ModelSpec& model, const TrainingPool& pool) {
  const Validation validation = model.division();
  const bool binary = pool.strata().classes == 2;
  ClassifierSpec classifier = without_average(model.classifier);
  std::vector<FitSpec> fits;
  if (model.combination != nullptr) {
    for (const Dichotomy& dichotomy : dichotomies_of(model, pool)) {
      fits.push_back({.classifier = for_two_classes(classifier),
                      .validation = validation,
                      .dichotomy = binary ? std::nullopt : std::optional(dichotomy)});
    }
    return fits;
  }
  if (binary) classifier = for_two_classes(classifier);
  if (model.committee.empty()) classifier = without_ensemble(classifier);
  for (int part = 0; part < std::max(validation.folds, 1); ++part) {
    fits.push_back({.classifier = classifier, .validation = validation, .part = part});
  }
  // Outside an ensemble the folds only score the labelled set, and a fit on the whole pool scores
  // the samples.
  if (validation.folds > 0 && !model.is_ensemble()) fits.push_back({.classifier = classifier});
  for (FitSpec& fit : fits) {
    fit.committee = {.members = model.committee.members,
                     .one_vs_all = model.committee.one_vs_all && !binary};
  }
  return fits;
}

ClassifierPtr restore_without_probes(const ModelSpec& model, Record& state) {
  std::vector<ClassifierPtr> fitted(state.integer("fits"));
  for (int i = 0; ClassifierPtr & fit : fitted)
    fit = restore_committee(model.classifier, state.take("fit/" + std::to_string(i++)));
  if (model.combination == nullptr)
    return model.is_ensemble() ? ensemble_of(model, std::move(fitted)) : std::move(fitted.front());
  const Items borders = state.ints("dichotomies");
  std::vector<Dichotomy> dichotomies;
  for (std::size_t i = 0; i < borders.size(); i += 3)
    dichotomies.push_back({.low = borders[i], .last_left = borders[i + 1], .high = borders[i + 2]});
  return model.combination->join(dichotomies, std::move(fitted), state.reals("assessment"));
}

}  // namespace

bool ModelSpec::is_ensemble() const {
  return keeps_members ||
         (combination == nullptr && committee.empty() && ensemble_folds(classifier) > 0);
}

bool ModelSpec::overrides_validation() const {
  return is_ensemble() && ensemble_folds(classifier) > 0;
}

bool ModelSpec::has_probes() const { return measures_drift && !classifier.is_given(); }

Key ModelSpec::key() const {
  const Key key = committee.key(classifier.key())
                      .with(validation ? validation->key() : Key(),
                            combination != nullptr ? combination->name : "", keeps_members);
  return key.with(classifier.revision(), measures_drift ? probe_projection().revision() : Key());
}

Key FitSpec::key() const {
  const Key key = committee.key(classifier.key()).with(validation.key(), part);
  return dichotomy ? key.with(dichotomy->low, dichotomy->last_left, dichotomy->high) : key;
}

const std::vector<Part>& TrainingPool::parts(const Validation& validation) const {
  return *divisions_.get(validation, [&] {
    if (validation.holdout > 0 && !held_out_.empty())
      return std::vector{part_without(strata_, held_out_, 1)};
    return divide(strata_, validation, seed_);
  });
}

Items TrainingPool::scored_items(const Validation& validation) const {
  Items items;
  for (const Part& part : parts(validation))
    items.insert(items.end(), part.scored.begin(), part.scored.end());
  return items;
}

void TrainingPool::impose(const Validation& validation, const std::vector<Part>& parts) {
  divisions_.get(validation, [&] { return parts; });
}

std::vector<Items> large_groups(const Partition& groups) {
  std::map<int, Items> by_group;
  for (int position = 0; const int group : groups) by_group[group].push_back(position++);
  std::vector<Items> large;
  for (auto& [group, positions] : by_group) {
    if (count_of(positions) >= kLeastGroupSize) large.push_back(std::move(positions));
  }
  std::ranges::stable_sort(large, std::greater(), count_of<Items>);
  return large;
}

LabelledGroups LabelledGroups::of(const Strata& strata, const Matrix& item_probes) {
  constexpr int kMostGroups = 200;  // It bounds the time for loading a model.
  std::vector<Items> members = large_groups(strata.groups);
  if (!strata.groups_are_samples || members.size() < 2) return {};
  members.resize(std::min(count_of(members), kMostGroups));
  LabelledGroups groups{.of_item = Partition(strata.labels.size(), -1),
                        .probes = Matrix(count_of(members), item_probes.cols())};
  for (int group = 0; const Items& items : members) {
    for (const int item : items) groups.of_item[item] = group;
    ++group;
  }
  if (item_probes.size() > 0)
    groups.probes = class_moments(item_probes, members, strata.weights).means;
  return groups;
}

std::vector<Items> LabelledGroups::members() const {
  std::vector<Items> all(probes.rows());
  for (int item = 0; item < count_of(of_item); ++item) {
    if (of_item[item] >= 0) all[of_item[item]].push_back(item);
  }
  return all;
}

double design_effect(const Labelled& labelled, const Partition& clusters) {
  if (clusters.empty()) return 1;
  Matrix classes = one_hot_labels({.labels = labelled.labels, .label_count = labelled.classes()});
  classes.rowwise() -= classes.colwise().mean().eval();
  const Scores& own = labelled.scores;
  Matrix scores = own.labels.empty() ? own.features : own.posteriors;
  if (scores.size() == 0) scores = one_hot_labels(own);
  for (const Items& members : items_by_label(labelled.labels, labelled.classes())) {
    if (members.empty()) continue;
    const Eigen::RowVectorXd mean = scores(members, Eigen::all).colwise().mean();
    for (const int item : members) scores.row(item) -= mean;
  }
  return std::max({1.0, variance_ratio(classes, clusters), variance_ratio(scores, clusters)});
}

std::vector<FitSpec> fits_of(const ModelSpec& model, const TrainingPool& pool) {
  std::vector<FitSpec> fits = classifier_fits(model, pool);
  if (model.has_probes()) fits.push_back({.classifier = probe_projection()});
  return fits;
}

Record run_single_fit(const FitSpec& fit, int single, const TrainingPool& pool,
                      const Features& features) {
  TrainingSet set = training_set(pool, features, fitting_items(fit, pool));
  if (fit.dichotomy) {
    set.strata.classes = 2;
    for (int& label : set.strata.labels) label = label <= fit.dichotomy->last_left ? 0 : 1;
  }
  return fit_single(fit.committee, fit.classifier, set, pool.seed().with("fit", fit.key()), single);
}

double fit_cost(const FitSpec& fit, const TrainingPool& pool, Index features) {
  return fit.committee.fits(pool.strata().classes) *
         fit_cost(
             fit.classifier,
             {.items = static_cast<double>(fitting_items(fit, pool).size()),
              .features = static_cast<double>(features),
              .classes = fit.dichotomy || fit.committee.one_vs_all ? 2.0 : pool.strata().classes});
}

int scoring_fits(const ModelSpec& model, int fits) {
  if (model.combination != nullptr || model.is_ensemble()) return fits;
  return model.has_probes() ? 2 : 1;
}

Record scorer_state(const ModelSpec& model, std::vector<Record> states, const TrainingPool& pool,
                    const Features* features) {
  Record state;
  if (model.has_probes()) {
    state.set("probes", std::move(states.back()));
    states.pop_back();
  }
  if (model.combination != nullptr) {
    Items borders;
    for (const auto [low, last_left, high] : dichotomies_of(model, pool))
      borders.insert(borders.end(), {low, last_left, high});
    state.set("dichotomies", borders);
    state.set("assessment", model.assesses_parts()
                                ? assessment_of(model, restore_all(model, states), pool, *features)
                                : Reals{});
  }
  state.set("fits", states.size());
  for (int i = 0; Record & own : states) state.set("fit/" + std::to_string(i++), std::move(own));
  return state;
}

ClassifierPtr restore_scorer(const ModelSpec& model, Record state) {
  ClassifierPtr scorer = restore_without_probes(model, state);
  if (!state.has("probes/columns")) return scorer;
  return with_probes(std::move(scorer), restore_probes(state.branch("probes")));
}

Labelled labelled_set(const ModelSpec& model, const std::vector<Record>& states,
                      const TrainingPool& pool, const Features& features) {
  const Strata& strata = pool.strata();
  Labelled labelled{.training_shares = pool.strata().shares()};
  if (model.validation) {
    const std::vector<Part>& parts = pool.parts(*model.validation);
    std::vector<ClassifierPtr> fitted;
    if (model.combination != nullptr) {
      fitted.push_back(restore_scorer(model, scorer_state(model, states, pool, &features)));
    } else {
      fitted = restore_all(model, std::span(states).first(parts.size()));
    }
    Strata scored = pool.scored(*model.validation);
    labelled.labels = std::move(scored.labels);
    labelled.weights = std::move(scored.weights);
    labelled.scores = score_parts(parts, fitted, features);
    require_finite(labelled.scores);
    // The members' posteriors only serve to fit a link, and take half the room in single precision.
    if (model.keeps_members && !model.classifier.is_given())
      labelled.scores.posteriors = in_single_precision(labelled.scores.posteriors);
    labelled.design_effect = design_effect(labelled, scored.groups);
  }
  if (!model.measures_drift) return labelled;
  labelled.probes.emplace();
  Matrix probes;
  if (model.has_probes()) {
    probes = restore_probes(states.back())->score(features, all_items(features.items())).probes;
    labelled.probes =
        class_moments(probes, items_by_label(strata.labels, strata.classes), strata.weights);
  }
  if (model.keeps_members) {
    const Items scored = pool.scored_items(model.division());
    labelled.groups = LabelledGroups::of(
        strata.subset(scored), probes.size() > 0 ? Matrix(probes(scored, Eigen::all)) : Matrix());
  }
  return labelled;
}

}  // namespace ordq
