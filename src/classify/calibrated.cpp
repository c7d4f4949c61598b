#include "classify/calibrated.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classify/average.hpp"
#include "classify/calibration.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

/// A classifier that was fitted on the classes that were present, scoring all of them.
class AllClasses final : public Classifier {
 public:
  AllClasses(const ClassifierKind& kind, const Record& state)
      : classes_(static_cast<int>(state.integer("classes"))),
        present_(state.ints("present")),
        inner_(present_.size() > 1 ? kind.restore(state.branch("inner")) : nullptr),
        calibrates_margins_(kind.calibrates_margins) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    if (!inner_) return scores_from(margins(features, items));
    Scores scores = inner_->score(features, items);
    return {.posteriors = widen(std::move(scores.posteriors)),
            .labels = pick(present_, scores.labels),
            .label_count = classes_};
  }

  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const override {
    return widen(inner_ ? inner_->margins(features, items) : Matrix::Ones(count_of(items), 1));
  }

  /// What a calibration maps.
  [[nodiscard]] Matrix raw_scores(const Features& features, ItemsView items) const {
    return calibrates_margins_ ? margins(features, items) : score(features, items).posteriors;
  }

  /// The classes that get a calibration map: all that were present, but of two only class 1.
  [[nodiscard]] Labels mapped_classes() const {
    if (!inner_) return {};
    return classes_ == 2 ? Labels{1} : present_;
  }

 private:
  [[nodiscard]] Matrix widen(Matrix narrow) const {
    if (narrow.cols() == classes_) return narrow;
    Matrix wide = Matrix::Zero(narrow.rows(), classes_);
    wide(Eigen::all, present_) = narrow;
    return wide;
  }

  int classes_;
  Labels present_;
  ClassifierPtr inner_;
  bool calibrates_margins_;
};

Record fit_present_classes(const ClassifierSpec& spec, TrainingSet set, const Key& seed) {
  const std::vector<int> sizes = set.strata.sizes();
  Labels present;
  Labels renumbered(sizes.size());
  for (int label = 0; label < count_of(sizes); ++label) {
    renumbered[label] = count_of(present);
    if (sizes[label] > 0) present.push_back(label);
  }
  Record state;
  state.set("classes", set.strata.classes);
  state.set("present", present);
  set.strata.classes = count_of(present);
  set.strata.labels = pick(renumbered, set.strata.labels);
  if (present.size() > 1) state.set("inner", spec.kind->fit(set, spec.params, seed));
  return state;
}

/// A classifier whose scores pass through a map for each class.
class Calibrated final : public Classifier {
 public:
  Calibrated(const ClassifierKind& kind, const Record& state) : inner_(kind, state) {
    for (const int label : inner_.mapped_classes())
      maps_.emplace_back(label, restore_calibration(state.branch(fmt::format("map/{}", label))));
  }

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    return scores_from(margins(features, items));
  }

  [[nodiscard]] Matrix margins(const Features& features, ItemsView items) const override {
    Matrix values = inner_.raw_scores(features, items);
    if (maps_.empty()) return values;
    Vector chances(maps_.size());
    for (Index item = 0; item < values.rows(); ++item) {
      for (int i = 0; const auto& [label, map] : maps_) chances[i++] = map(values(item, label));
      if (values.cols() == 2) {
        values(item, 0) = 1 - chances[0];
      } else {
        clip_in_place(span_of(chances));
      }
      for (int i = 0; const auto& [label, map] : maps_) values(item, label) = chances[i++];
    }
    return values;
  }

 private:
  AllClasses inner_;
  std::vector<std::pair<int, CalibrationMap>> maps_;
};

Record fit_fold(const ClassifierSpec& spec, const TrainingSet& fitting, const TrainingSet& held,
                const Key& seed) {
  Record state = fit_present_classes(spec, fitting, seed);
  const AllClasses classifier(*spec.kind, state);
  const Matrix scores = classifier.raw_scores(held.features, held.items);
  for (const int label : classifier.mapped_classes()) {
    std::vector<ScoredEvent> events(held.items.size());
    for (int i = 0; i < count_of(events); ++i) {
      events[i] = {.score = scores(i, label), .happened = held.strata.labels[i] == label};
    }
    state.set(fmt::format("map/{}", label),
              fit_calibration(spec.params.word("calibration"), events));
  }
  return state;
}

}  // namespace

int calibration_folds(const ClassifierSpec& spec) {
  return spec.params.word("calibration") == "none" ? 0 : spec.params.integer("calibration_folds");
}

Record fit_calibrated(const ClassifierSpec& spec, const TrainingSet& set, const Partition& folds,
                      const Key& seed, int fold) {
  std::vector<Items> held = items_by_label(folds, calibration_folds(spec));
  std::erase_if(held, [&](const Items& own) { return own.empty() || own.size() == folds.size(); });
  if (held.empty() && fold == 0)
    return fit_present_classes(spec, set, seed);  // There is one group.
  Record state;
  if (fold >= count_of(held)) return state;
  Items rest;
  std::ranges::set_difference(all_items(count_of(folds)), held[fold], std::back_inserter(rest));
  state.set("folds", held.size());
  state.set(fmt::format("fold/{}", fold),
            fit_fold(spec, set.subset(rest), set.subset(held[fold]), seed.with(fold)));
  return state;
}

Record fit_calibrated(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed,
                      int fold) {
  const int folds = calibration_folds(spec);
  if (folds == 0) return fit_present_classes(spec, set, seed);
  return fit_calibrated(spec, set, assign_folds(set.strata, folds, seed.with("folds")), seed, fold);
}

ClassifierPtr restore_calibrated(const ClassifierKind& kind, const Record& state) {
  if (!state.has("folds")) return std::make_unique<AllClasses>(kind, state);
  std::vector<ClassifierPtr> folds(state.integer("folds"));
  for (int i = 0; ClassifierPtr & fold : folds)
    fold = std::make_unique<Calibrated>(kind, state.branch(fmt::format("fold/{}", i++)));
  return average(std::move(folds));
}

}  // namespace ordq
