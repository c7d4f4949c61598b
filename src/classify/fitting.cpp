#include "classify/fitting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "classify/average.hpp"
#include "classify/calibration.hpp"
#include "classify/division.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

/// The normalised chances that binary classifiers give each class against the rest.
class OneVsRest final : public Classifier {
 public:
  explicit OneVsRest(std::vector<ClassifierPtr> binaries) : binaries_(std::move(binaries)) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Matrix chances(count_of(items), count_of(binaries_));
    for (Index label = 0; const ClassifierPtr& binary : binaries_)
      chances.col(label++) = binary->score(features, items).posteriors.col(1);
    for (auto row : chances.rowwise()) clip_in_place(span_of(row));
    return scores_from(std::move(chances));
  }

 private:
  std::vector<ClassifierPtr> binaries_;
};

bool is_one_vs_rest(const ClassifierSpec& spec, double classes) {
  return classes > 2 && spec.params.flag("one_vs_rest");
}

/// `part` as the branch `name`/`number`, of `count` such branches.
Record as_branch(const std::string& name, int number, int count, Record part) {
  Record state;
  state.set(name + "s", count);
  state.set(fmt::format("{}/{}", name, number), std::move(part));
  return state;
}

std::vector<ClassifierPtr> restore_each(const std::string& name, const ClassifierSpec& spec,
                                        const Record& state) {
  std::vector<ClassifierPtr> parts(state.integer(name + "s"));
  for (int i = 0; ClassifierPtr & part : parts)
    part = restore_classifier(spec, state.branch(fmt::format("{}/{}", name, i++)));
  return parts;
}

int fits_of_side(const ClassifierSpec& spec) { return std::max(1, calibration_folds(spec)); }

int fits_of_member(const ClassifierSpec& spec, int classes) {
  return (is_one_vs_rest(spec, classes) ? classes : 1) * fits_of_side(spec);
}

Record fit_member(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed, int single) {
  if (!is_one_vs_rest(spec, set.strata.classes)) return fit_calibrated(spec, set, seed, single);
  const auto [label, fold] = std::div(single, fits_of_side(spec));
  return as_branch("side", label, set.strata.classes,
                   fit_calibrated(spec, set.against_rest(label), seed.with("side", label), fold));
}

Param average_param() {
  Param param = choice_param(
      "average", {"representations", "posteriors"},
      "what a method averages over the `ensemble`; `posteriors` is del Coz's, and is biased");
  param.derive = [](const Params&) { return std::optional<Value>(); };  // Listed only if given.
  return param;
}

}  // namespace

ParamTable wrapper_params(const std::string& calibration, int calibration_folds) {
  return calibration_params(calibration, calibration_folds) +
         ParamTable{
             flag_param("one_vs_rest", false, "fit a binary model for each class"),
             integer_param("ensemble", 0, {.low = 2, .high = 100, .or_zero = true},
                           "average the fits on this many folds; they replace a method's hold-out"),
             average_param()};
}

int ensemble_folds(const ClassifierSpec& spec) {
  return spec.kind->gives_posteriors ? spec.params.integer("ensemble") : 0;
}

bool averages_posteriors(const ClassifierSpec& spec) {
  return spec.params.has("average") && spec.params.word("average") == "posteriors";
}

ClassifierSpec without_average(ClassifierSpec spec) {
  spec.params.erase("average");
  return spec;
}

ClassifierSpec without_ensemble(ClassifierSpec spec) {
  if (spec.kind->gives_posteriors) spec.params.set("ensemble", std::int64_t{0});
  return spec;
}

ClassifierSpec for_two_classes(ClassifierSpec spec) {
  if (spec.kind->gives_posteriors) spec.params.set("one_vs_rest", false);
  return spec;
}

int single_fits(const ClassifierSpec& spec, int classes) {
  if (!spec.kind->gives_posteriors) return 1;
  return std::max(1, ensemble_folds(spec)) * fits_of_member(spec, classes);
}

Record fit_single(const ClassifierSpec& spec, const TrainingSet& set, const Key& seed, int single) {
  if (!spec.kind->gives_posteriors) return spec.kind->fit(set, spec.params, seed);
  if (ensemble_folds(spec) == 0) return fit_member(spec, set, seed, single);
  const std::vector<Part> parts = divide(set.strata, {.folds = ensemble_folds(spec)}, seed);
  const auto [member, within] = std::div(single, fits_of_member(spec, set.strata.classes));
  return as_branch(
      "member", member, count_of(parts),
      fit_member(spec, set.subset(parts[member].fitting), seed.with("member", member), within));
}

ClassifierPtr restore_classifier(const ClassifierSpec& spec, const Record& state) {
  if (!spec.kind->gives_posteriors) return spec.kind->restore(state);
  if (state.has("members")) return average(restore_each("member", spec, state));
  if (state.has("sides")) return std::make_unique<OneVsRest>(restore_each("side", spec, state));
  return restore_calibrated(*spec.kind, state);
}

double fit_cost(const ClassifierSpec& spec, ProblemSize size) {
  if (!spec.kind->gives_posteriors) return spec.kind->cost(size, spec.params);
  const double sides = is_one_vs_rest(spec, size.classes) ? std::exchange(size.classes, 2) : 1;
  return spec.kind->cost(size, spec.params) * sides * std::max(1, calibration_folds(spec) - 1) *
         std::max(1, ensemble_folds(spec) - 1);
}

}  // namespace ordq
