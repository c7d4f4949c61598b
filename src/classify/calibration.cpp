#include "classify/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "classify/average.hpp"
#include "classify/features.hpp"
#include "numeric/newton.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

/// Cross-entropy of sigmoid(x_0 score + x_1) against Platt's softened targets.
class PlattLoss final : public ConvexObjective {
 public:
  explicit PlattLoss(const std::vector<ScoredEvent>& events) : events_(events) {
    const auto positives =
        static_cast<double>(std::ranges::count_if(events, &ScoredEvent::happened));
    high_ = (positives + 1) / (positives + 2);
    low_ = 1 / (count_of(events) - positives + 2);
  }

  [[nodiscard]] double value(const Vector& x) const override {
    double sum = 0;
    for (const auto& [score, happened] : events_) {
      const double z = x[0] * score + x[1];
      sum += std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - target(happened) * z;
    }
    return sum;
  }

  void differentiate(const Vector& x, Vector& gradient, Matrix& hessian) const override {
    Eigen::Vector2d slope = Eigen::Vector2d::Zero();
    Eigen::Matrix2d curvature = Eigen::Matrix2d::Zero();
    for (const auto& [score, happened] : events_) {
      const Eigen::Vector2d row(score, 1);
      const double chance = sigmoid(x[0] * score + x[1]);
      slope += (chance - target(happened)) * row;
      curvature += chance * (1 - chance) * row * row.transpose();
    }
    gradient = slope;
    hessian = curvature;
  }

 private:
  [[nodiscard]] double target(bool happened) const { return happened ? high_ : low_; }

  const std::vector<ScoredEvent>& events_;
  double high_;
  double low_;
};

Record fit_sigmoid(const std::vector<ScoredEvent>& events) {
  const Vector line = minimise_newton(PlattLoss(events), Domain::kAll, Vector::Zero(2)).x;
  Record state;
  state.set("line", Reals{line[0], line[1]});
  return state;
}

struct Pool {
  double first, last, hits, count;
};

/// In the order of their scores, of which a tree has few.
std::vector<Pool> pools_of_equal_scores(const std::vector<ScoredEvent>& events) {
  Reals scores(events.size());
  std::ranges::transform(events, scores.begin(), &ScoredEvent::score);
  if (std::ranges::any_of(scores, [](double score) { return std::isnan(score); }))
    throw std::runtime_error("the classifier's scores are not numbers");
  const Ranking ranked = rank_values(scores);
  std::vector<Pool> pools;
  pools.reserve(ranked.distinct.size());
  for (const double score : ranked.distinct)
    pools.push_back({.first = score, .last = score, .hits = 0, .count = 0});
  for (std::size_t i = 0; i < events.size(); ++i) {
    pools[ranked.ranks[i]].hits += events[i].happened ? 1 : 0;
    ++pools[ranked.ranks[i]].count;
  }
  return pools;
}

/// Pools adjacent violators. Within a pool the map is level, so its two ends describe it.
Record fit_isotonic(const std::vector<ScoredEvent>& events) {
  std::vector<Pool> pools;
  for (Pool pool : pools_of_equal_scores(events)) {
    while (!pools.empty() && pools.back().hits * pool.count >= pool.hits * pools.back().count) {
      pool.first = pools.back().first;
      pool.hits += pools.back().hits;
      pool.count += pools.back().count;
      pools.pop_back();
    }
    pools.push_back(pool);
  }
  Reals scores;
  Reals chances;
  for (const Pool& pool : pools) {
    scores.push_back(pool.first);
    if (pool.last > pool.first) scores.push_back(pool.last);
    chances.resize(scores.size(), pool.hits / pool.count);
  }
  Record state;
  state.set("scores", std::move(scores));
  state.set("chances", std::move(chances));
  return state;
}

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

ParamTable calibration_params(const std::string& method, int folds) {
  Param calibration = choice_param("calibration", {"none", "sigmoid", "isotonic"},
                                   "map from scores to probabilities, fitted on held-out folds");
  calibration.default_value = method;
  return {calibration, integer_param("calibration_folds", folds, {.low = 2, .high = 100},
                                     "folds whose calibrated posteriors are averaged")};
}

Record fit_calibration(const std::string& method, const std::vector<ScoredEvent>& events) {
  return method == "sigmoid" ? fit_sigmoid(events) : fit_isotonic(events);
}

CalibrationMap restore_calibration(const Record& state) {
  if (state.has("line")) {
    return
        [line = state.reals("line")](double score) { return sigmoid(line[0] * score + line[1]); };
  }
  return [scores = state.reals("scores"), chances = state.reals("chances")](double score) {
    const auto above = std::ranges::upper_bound(scores, score) - scores.begin();
    if (above == 0) return chances.front();
    if (above == std::ssize(scores)) return chances.back();
    const double along = (score - scores[above - 1]) / (scores[above] - scores[above - 1]);
    return chances[above - 1] + along * (chances[above] - chances[above - 1]);
  };
}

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
