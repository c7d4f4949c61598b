#include "classify/committee.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "classify/fitting.hpp"
#include "core/random.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

class SideBySide final : public Classifier {
 public:
  SideBySide(const ClassifierSpec& spec, const Record& state)
      : classes_(state.integer("committee/classes")),
        columns_per_fit_(state.integer("committee/columns_per_fit")),
        fits_(state.integer("committee/fits")) {
    for (int i = 0; ClassifierPtr & fit : fits_)
      fit = restore_classifier(spec, state.branch(fmt::format("committee/fit/{}", i++)));
  }

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Matrix chances(count_of(items), count_of(fits_) * columns_per_fit_);
    for (Index i = 0; const ClassifierPtr& fit : fits_) {
      chances.middleCols(columns_per_fit_ * i++, columns_per_fit_) =
          fit->score(features, items).posteriors.rightCols(columns_per_fit_);
    }
    Matrix sums = Matrix::Zero(chances.rows(), classes_);
    for (Index first = 0; first < chances.cols(); first += classes_)
      sums += chances.middleCols(first, classes_);
    for (auto row : sums.rowwise()) clip_in_place(span_of(row));
    Scores scores = scores_from(std::move(sums));
    scores.features = std::move(chances);
    return scores;
  }

 private:
  Index classes_;
  Index columns_per_fit_;
  std::vector<ClassifierPtr> fits_;
};

/// About as many items as `set` has. A class that runs out of items is reshuffled and drawn again.
TrainingSet drawn_at(const Vector& shares, const TrainingSet& set, const Key& seed) {
  Rng rng(seed);
  Items drawn;
  for (int label = 0; Items & own : items_by_label(set.strata.labels, set.strata.classes)) {
    rng.shuffle(own);
    const double count = std::max(1.0, std::rint(shares[label++] * count_of(set.items)));
    for (int i = 0; i < count && !own.empty(); ++i) drawn.push_back(own[i % own.size()]);
  }
  std::ranges::sort(drawn);
  return set.subset(drawn);
}

}  // namespace

Vector member_shares(int member, int classes) {
  constexpr double kEvenPart = 0.05;  // So that no class all but vanishes.
  Rng rng(Key().with("member shares", member));
  Vector gaps(classes);  // Normalised exponential numbers are uniform on the simplex.
  for (double& gap : gaps) gap = -std::log(1 - rng.uniform());
  return (1 - kEvenPart) * clip(gaps) + kEvenPart * uniform_shares(classes);
}

int single_fits(const Committee& committee, const ClassifierSpec& spec, int classes) {
  return committee.fits(classes) * single_fits(spec, committee.one_vs_all ? 2 : classes);
}

Record fit_single(const Committee& committee, const ClassifierSpec& spec, const TrainingSet& set,
                  const Key& seed, int single) {
  if (committee.empty()) return fit_single(spec, set, seed, single);
  const int classes = set.strata.classes;
  const auto [fit, within] =
      std::div(single, single_fits(spec, committee.one_vs_all ? 2 : classes));
  const auto [member, label] = std::div(fit, committee.one_vs_all ? classes : 1);
  const TrainingSet drawn = committee.members > 0 ? drawn_at(member_shares(member, classes), set,
                                                             seed.with("draw", member))
                                                  : set;
  Record state;
  state.set(fmt::format("committee/fit/{}", fit),
            fit_single(spec, committee.one_vs_all ? drawn.against_rest(label) : drawn,
                       seed.with(fit), within));
  state.set("committee/fits", committee.fits(classes));
  state.set("committee/classes", classes);
  state.set("committee/columns_per_fit", committee.one_vs_all ? 1 : classes);
  return state;
}

ClassifierPtr restore_committee(const ClassifierSpec& spec, const Record& state) {
  if (!state.has("committee/fits")) return restore_classifier(spec, state);
  return std::make_unique<SideBySide>(spec, state);
}

}  // namespace ordq
