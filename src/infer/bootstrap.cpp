#include "infer/bootstrap.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "numeric/normal.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

Items with_replacement(const Items& items, Rng& rng) {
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

/// The replicates that are drawn together, so that rows which are not stored are computed once for
/// all of them.
int batch_size(const ItemRows& rows, int left) {
  return rows.is_stored() ? 1 : std::min(left, kReplicates);
}

/// A row for each of `count` samples: the shares that `solve` finds for the items that `items_of`
/// gives. Both take the sample's number. `weights` has one for each of the rows, or none.
Matrix solve_each(const ItemRows& rows, const Reals& weights, int count,
                  const std::function<Items(int)>& items_of,
                  const std::function<Vector(int, Sample&)>& solve) {
  Matrix found;
  Sample sample;
  for (int first = 0; first < count;) {
    std::vector<Items> lists(batch_size(rows, count - first));
    for (int i = first; Items & items : lists) items = items_of(i++);
    const Matrix means = rows.is_stored() ? Matrix() : rows.means(lists, weights);
    for (Index i = 0; const Items& items : lists) {
      const Reals own_weights = pick(weights, items);
      sample.assign(rows, items, own_weights);
      if (means.size() > 0) sample.set_mean(means.row(i++));
      const Vector shares = solve(first, sample);
      if (first == 0) found.resize(count, shares.size());
      found.row(first++) = shares;
    }
  }
  return found;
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
  return response.rows->packed(typical);
}

Matrix covariance_of(const Matrix& replicates) {
  return gram(replicates.rowwise() - replicates.colwise().mean()) / (replicates.rows() - 1);
}

}  // namespace

Distribution percentile_distribution(const Vector& shares, const Matrix& replicates,
                                     const Matrix& pseudo_effects, double effective_size) {
  Matrix sorted = replicates.transpose();
  for (auto values : sorted.rowwise()) std::ranges::sort(span_of(values));
  // A lower bound on the effect, as a solver at the simplex's boundary may not move at all.
  const double pseudo_share = kPseudoItems / (effective_size + kPseudoItems);
  const Vector fall =
      (-pseudo_effects.colwise().minCoeff().transpose()).cwiseMax(pseudo_share * shares);
  const Vector rise = pseudo_effects.colwise().maxCoeff().transpose().array().max(
      pseudo_share * (1 - shares.array()));
  const auto marginals = [shares, sorted = std::move(sorted), fall, rise](double level) {
    // The k-th of B order statistics estimates the quantile k / (B + 1).
    const double tail = (1 - level) / 2;
    const Index count = sorted.cols();
    const auto outside = static_cast<Index>(static_cast<double>(count + 1) * tail);
    if (outside < 1) throw std::logic_error("there are too few replicates for this level");
    // At another level, an empty cell may hold -ln(tail) items.
    const double scale = std::log(tail) / std::log((1 - kUsualLevel) / 2);
    Interval ends{.low = shares, .high = shares};
    for (Index j = 0; j < shares.size(); ++j) {
      const double below = std::max(shares[j] - sorted(j, outside - 1), 0.0);
      const double above = std::max(sorted(j, count - outside) - shares[j], 0.0);
      ends.low[j] = std::max(shares[j] - std::hypot(below, scale * fall[j]), 0.0);
      ends.high[j] =
          std::max(std::min(shares[j] + std::hypot(above, scale * rise[j]), 1.0), shares[j]);
    }
    return ends;
  };
  return {.estimate = shares, .target = Target::kPopulation, .marginals = marginals};
}

Bootstrap::Bootstrap(const Recipe& recipe, const Response& response, const Labelled& labelled,
                     double level)
    : is_joint_(response.is_joint),
      coarsen_(recipe.method->coarsening ? recipe.method->coarsening(*response.rows) : nullptr) {
  if (!coarsen_) {
    fit_solvers(recipe, response, labelled, level);
    return;
  }
  const auto narrow = shared_rows([&] { return coarsen_(*response.rows); });
  fit_solvers(recipe, response_of(narrow, response.members, labelled), labelled, level);
}

void Bootstrap::fit_solvers(const Recipe& recipe, const Response& response,
                            const Labelled& labelled, double level) {
  const int replicates = std::max(kReplicates, static_cast<int>(std::lround(10 / (1 - level))));
  solver_ = recipe.method->solver(recipe.params, response);
  typical_rows_ = typical_rows(response);
  Rng rng(Key().with("labelled"));
  while (const int left = replicates - count_of(resampled_solvers_)) {
    std::vector<std::vector<Items>> drawn(batch_size(*response.rows, left));
    for (auto& members : drawn)
      members = resample_classes(response.members, labelled.design_effect, rng);
    for (Response& own : responses_of(response.rows, std::move(drawn), labelled))
      resampled_solvers_.push_back(recipe.method->solver(recipe.params, std::exchange(own, {})));
  }
}

Matrix Bootstrap::shares_with_pseudo_items(const ItemRows& rows, const Reals& weights) const {
  Matrix packed = rows.packed();
  const int items = static_cast<int>(packed.rows());
  const int classes = static_cast<int>(typical_rows_.rows());
  packed.conservativeResize(items + classes, Eigen::NoChange);
  packed.bottomRows(classes) = typical_rows_.replicate(1, rows.members());
  const ItemRows extended = rows.unpack(std::move(packed));
  Reals extended_weights = weights;
  if (!weights.empty())  // A pseudo-item weighs as much as one of the effective items.
    extended_weights.resize(items + classes,
                            vector_of(weights).sum() / effective_size(vector_of(weights)));
  const auto with_pseudo_items = [&](int label) {
    Items chosen = all_items(items);
    chosen.insert(chosen.end(), kPseudoItems, items + label);
    return chosen;
  };
  return solve_each(extended, extended_weights, classes, with_pseudo_items,
                    [&](int, Sample& sample) { return solver_(sample).shares; });
}

Distribution Bootstrap::distribution(const Vector& shares, const Part& part,
                                     const Key& seed) const {
  if (!coarsen_) return resample(shares, part, seed);
  return resample(shares,
                  {coarsen_(part.rows), part.weights, part.sample_size, part.effective_size}, seed);
}

// A replicate draws both the labelled set and the sample anew. The effect of drawing a part of the
// sample is scaled down by the root of the part's share.
Distribution Bootstrap::resample(const Vector& shares, const Part& part, const Key& seed) const {
  const Items all = all_items(part.rows.count());
  const double scale = std::sqrt(part.rows.count() / part.sample_size);
  Sample observed;
  observed.assign(part.rows, all, part.weights);
  const Vector of_part = solver_(observed).shares;
  Rng rng(seed.with("items"));
  Matrix replicates = solve_each(
      part.rows, part.weights, count_of(resampled_solvers_),
      [&](int) { return with_replacement(all, rng); },
      [&](int replicate, Sample& drawn) -> Vector {
        const Solver& solver = resampled_solvers_[replicate];
        if (scale == 1) return solver(drawn).shares;
        return solver(observed).shares + scale * (solver_(drawn).shares - of_part);
      });
  // A part of the sample, or its coarse rows, have an estimate of their own.
  if (scale != 1 || coarsen_) replicates.rowwise() += (shares - of_part).transpose();
  const Matrix pseudo_effects =
      scale * (shares_with_pseudo_items(part.rows, part.weights).rowwise() - of_part.transpose());
  Distribution found =
      percentile_distribution(shares, replicates, pseudo_effects, part.effective_size);
  if (!is_joint_) return found;
  Matrix by_labelled_set(replicates.rows(), replicates.cols());
  for (int replicate = 0; const Solver& solver : resampled_solvers_)
    by_labelled_set.row(replicate++) = solver(observed).shares;
  // The pseudo-items' effect is the half-width of a 95% interval, or about two standard deviations.
  found.joint = {.mean = shares,
                 .covariance = covariance_of(replicates) + gram(pseudo_effects / 2),
                 .loadings = symmetric_root(covariance_of(by_labelled_set))};
  return found;
}

}  // namespace ordq
