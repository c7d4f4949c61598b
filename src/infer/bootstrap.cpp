#include "infer/bootstrap.hpp"

#include <cmath>

#include "core/random.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

Items resample(const Items& items, Rng& rng) {
  Items drawn(items.size());
  for (int& item : drawn) item = items[rng.below(count_of(items))];
  return drawn;
}

/// A bootstrap replicate of each class's items. A class may make mistakes that its few items do not
/// show, so the draw includes Jeffreys's half an item: in every other replicate on average, a
/// pseudo-item that stands for a random item of another class. Of items that come in clusters, it
/// draws only their effective number.
std::vector<Items> resample_classes(const std::vector<Items>& by_class, double design_effect,
                                    Rng& rng) {
  const int classes = count_of(by_class);
  std::vector<Items> drawn = by_class;
  for (int label = 0; label < classes; ++label) {
    Items candidates = by_class[label];
    const Items& other = by_class[(label + 1 + rng.below(classes - 1)) % classes];
    if (rng.uniform() < 0.5 && !other.empty())
      candidates.push_back(other[rng.below(count_of(other))]);
    drawn[label].resize(std::lround(std::ceil(count_of(by_class[label]) / design_effect)));
    for (int& item : drawn[label]) item = candidates[rng.below(count_of(candidates))];
  }
  return drawn;
}

/// For each class, the packed row of a typical labelled item, as `class_contrasts` defines it.
Matrix typical_rows(const Response& response) {
  constexpr int kMostTried = 200;
  const Matrix contrasts = class_contrasts(response.matrix);
  Rng rng(Key().with("typical"));
  Items typical;
  for (Items tried : response.members) {
    rng.shuffle(tried);  // The file may be sorted by its scores.
    tried.resize(std::min(count_of(tried), kMostTried));
    const Vector contrast = contrasts.col(count_of(typical));
    const auto lean = [&](int item) { return response.rows->mean(Items{item}).dot(contrast); };
    typical.push_back(tried.empty() ? 0 : std::ranges::max(tried, {}, lean));
  }
  return response.rows->packed()(typical, Eigen::all);
}

Matrix covariance_of(const Matrix& replicates) {
  return gram(replicates.rowwise() - replicates.colwise().mean()) / (replicates.rows() - 1);
}

}  // namespace

Bootstrap::Bootstrap(const Recipe& recipe, const Response& response, const Labelled& labelled)
    : intervals_(response.intervals),
      coarsen_(recipe.method->coarsening ? recipe.method->coarsening(*response.rows) : nullptr) {
  if (!coarsen_) {
    fit_solvers(recipe, response, labelled);
    return;
  }
  // NOLINTNEXTLINE(modernize-make-shared): rows cannot move
  std::shared_ptr<const ItemRows> narrow(new ItemRows(coarsen_(*response.rows)));
  fit_solvers(recipe, response_of(std::move(narrow), response.members, labelled), labelled);
}

void Bootstrap::fit_solvers(const Recipe& recipe, const Response& response,
                            const Labelled& labelled) {
  solver_ = recipe.method->solver(recipe.params, response);
  typical_rows_ = typical_rows(response);
  Rng rng(Key().with("labelled"));
  for (int replicate = 0; replicate < replicates_for(intervals_.level); ++replicate) {
    resampled_solvers_.push_back(recipe.method->solver(
        recipe.params,
        response_of(response.rows, resample_classes(response.members, labelled.design_effect, rng),
                    labelled)));
  }
}

Matrix Bootstrap::shares_with_pseudo_items(const ItemRows& rows, const Reals& weights) const {
  Matrix packed = rows.packed();
  const int items = static_cast<int>(packed.rows());
  const int classes = static_cast<int>(typical_rows_.rows());
  packed.conservativeResize(items + classes, Eigen::NoChange);
  packed.bottomRows(classes) = typical_rows_.replicate(1, rows.members());
  const ItemRows extended = rows.unpack(std::move(packed));
  Matrix found(classes, classes);
  Reals extended_weights = weights;
  if (!weights.empty())  // A pseudo-item weighs as much as one of the effective items.
    extended_weights.resize(items + kPseudoItems,
                            vector_of(weights).sum() / effective_size(vector_of(weights)));
  Sample sample;
  for (int label = 0; label < classes; ++label) {
    Items chosen = all_items(items);
    chosen.insert(chosen.end(), kPseudoItems, items + label);
    sample.assign(extended, chosen, {.weights = extended_weights});
    found.row(label) = solver_(sample).shares;
  }
  return found;
}

void Bootstrap::add_interval(const ItemRows& rows, int count, const Reals& weights, const Key& seed,
                             SampleEstimate& estimate) const {
  if (coarsen_) return resample_rows(coarsen_(rows), count, weights, seed, estimate);
  resample_rows(rows, count, weights, seed, estimate);
}

// A replicate draws both the labelled set and the sample anew. The effect of drawing a part of the
// sample is scaled down by the root of the part's share.
void Bootstrap::resample_rows(const ItemRows& rows, int count, const Reals& weights,
                              const Key& seed, SampleEstimate& estimate) const {
  const Vector& shares = estimate.shares;
  const Items all = all_items(count);
  const double scale = std::sqrt(count / estimate.size);
  Sample part;
  part.assign(rows, all, {.weights = weights});
  const Vector of_part = solver_(part).shares;
  Matrix found(count_of(resampled_solvers_), shares.size());
  Rng rng(seed.with("items"));
  Sample drawn;
  for (int replicate = 0; const Solver& solver : resampled_solvers_) {
    const Items items = resample(all, rng);
    const Reals drawn_weights = pick(weights, items);
    drawn.assign(rows, items, {.weights = drawn_weights});
    found.row(replicate++) =
        scale == 1 ? solver(drawn).shares
                   : Vector(solver(part).shares + scale * (solver_(drawn).shares - of_part));
  }
  // A part of the sample, or its coarse rows, have an estimate of their own.
  if (scale != 1 || coarsen_) found.rowwise() += (shares - of_part).transpose();
  const Matrix pseudo_effects =
      scale * (shares_with_pseudo_items(rows, weights).rowwise() - of_part.transpose());
  set_interval(estimate, found, pseudo_effects, intervals_.level);
  if (!intervals_.joint) return;
  Matrix by_labelled_set(found.rows(), found.cols());
  for (int replicate = 0; const Solver& solver : resampled_solvers_)
    by_labelled_set.row(replicate++) = solver(part).shares;
  // The pseudo-items' effect is the half-width of a 95% interval, or about two standard deviations.
  estimate.posterior = {.mean = shares,
                        .covariance = covariance_of(found) + gram(pseudo_effects / 2),
                        .loadings = symmetric_root(covariance_of(by_labelled_set)),
                        .includes_chance = true};
}

}  // namespace ordq
