#include "classify/probes.hpp"

#include <algorithm>

#include "classify/class_moments.hpp"
#include "core/random.hpp"
#include "numeric/decompositions.hpp"
#include "numeric/products.hpp"

namespace ordq {
namespace {

constexpr int kMostWatchedColumns = 1000;
constexpr int kMostProbeItems = 3000;

class ProbeProjection final : public Classifier {
 public:
  explicit ProbeProjection(const Record& state)
      : watched_(state.ints("columns")),
        directions_(state.matrix("directions")),
        centre_(state.matrix("centre")) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    constexpr int kBlock = 256;
    constexpr double kMostDeviations = 4;  // So that a few outliers are not taken for drift.
    Matrix probes = -centre_.replicate(count_of(items), 1);
    for (int first = 0; first < count_of(items) && probes.cols() > 0; first += kBlock) {
      const int count = std::min(kBlock, count_of(items) - first);
      add_product(watched_.gather(features, items.subspan(first, count)), directions_,
                  probes.middleRows(first, count));
    }
    return {.probes = probes.cwiseMax(-kMostDeviations).cwiseMin(kMostDeviations)};
  }

 private:
  WatchedColumns watched_;
  Matrix directions_;
  Matrix centre_;
};

class ProbedClassifier final : public Classifier {
 public:
  ProbedClassifier(ClassifierPtr classifier, ClassifierPtr probes)
      : classifier_(std::move(classifier)), probes_(std::move(probes)) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Scores scores = classifier_->score(features, items);
    scores.probes = probes_->score(features, items).probes;
    return scores;
  }

 private:
  ClassifierPtr classifier_;
  ClassifierPtr probes_;
};

/// An orthonormal basis of about the first `count` principal components, by subspace iteration.
Matrix leading_directions(const Matrix& centred, Index count, Rng& rng) {
  constexpr int kSteps = 2;
  if (centred.cols() <= count) return Matrix::Identity(centred.cols(), centred.cols());
  Matrix basis(centred.cols(), count);
  for (double& entry : span_of(basis)) entry = rng.normal();
  for (int step = 0; step < kSteps && basis.cols() > 0; ++step) {
    Matrix image = Matrix::Zero(basis.rows(), basis.cols());
    add_transposed_product(centred, product(centred, basis), image);
    const Matrix products = gram(image);
    basis = product(image, whitening_of(products, 1e-12 * products.trace()));
  }
  return basis;
}

Record fit_probes(const TrainingSet& whole, const Params& /*params*/, const Key& seed) {
  // With fewer items for each, the leading directions would be those of the labelled set's noise.
  constexpr int kItemsPerProbe = 8;
  constexpr int kMostProbes = 60;
  Rng rng(seed);
  Items chosen = all_items(count_of(whole.items));
  rng.shuffle(chosen);
  chosen.resize(std::min(count_of(chosen), kMostProbeItems));
  const TrainingSet set = whole.subset(chosen);
  std::vector<Items> members = items_by_label(set.strata.labels, set.strata.classes);
  std::erase(members, Items{});

  const WatchedColumns watched = WatchedColumns::of(set.features);
  Matrix rows = watched.gather(set.features, set.items);
  const Matrix mean = rows.colwise().mean();
  rows.rowwise() -= mean.row(0);
  // Dense columns may have any unit. Sparse ones keep their scale, which favours frequent terms.
  Vector scales = Vector::Ones(rows.cols());
  for (Index j = 0; j < rows.cols() && watched.columns()[j] < set.features.values().cols(); ++j) {
    const double deviation = rows.col(j).stableNorm() / std::sqrt(count_of(chosen));
    scales[j] = deviation > 1e-12 * std::abs(mean(0, j)) ? 1 / deviation : 0;
  }
  rows *= scales.asDiagonal();
  const Matrix leading =
      leading_directions(rows, std::clamp(count_of(chosen) / kItemsPerProbe, 1, kMostProbes), rng);
  const Matrix directions =
      scales.asDiagonal() *
      product(leading, within_class_whitening(product(rows, leading), members));
  Record state;
  state.set("columns", watched.columns());
  state.set("directions", directions);
  state.set("centre", product(mean, directions));
  return state;
}

double probe_cost(const ProblemSize& size, const Params& /*params*/) {
  return 4e-8 * std::min<double>(size.items, kMostProbeItems) *
         std::min<double>(size.features + 60, kMostWatchedColumns);
}

}  // namespace

ClassifierSpec probe_projection() {
  static const ClassifierKind kind{.name = "probes",
                                   .help = "leading directions of the features",
                                   .params = {},
                                   .gives_posteriors = false,
                                   .takes_sparse = always,
                                   .fit = fit_probes,
                                   .restore = restore<ProbeProjection>,
                                   .cost = probe_cost};
  return {.kind = &kind};
}

ClassifierPtr with_probes(ClassifierPtr classifier, ClassifierPtr probes) {
  return std::make_unique<ProbedClassifier>(std::move(classifier), std::move(probes));
}

WatchedColumns::WatchedColumns(Items columns)
    : columns_(std::move(columns)), positions_(columns_.empty() ? 0 : columns_.back() + 1, -1) {
  for (int position = 0; const int column : columns_) positions_[column] = position++;
}

WatchedColumns WatchedColumns::of(const Features& features) {
  const Index dense = features.values().cols();
  const Index spread = std::min<Index>(dense, kMostWatchedColumns);
  Items columns;
  for (Index i = 0; i < spread; ++i) columns.push_back(static_cast<int>(i * dense / spread));
  const SparseRows& sparse = features.sparse();
  const std::vector<int> uses = class_sizes(sparse.columns, static_cast<int>(sparse.width));
  Items frequent = all_items(sparse.width);
  std::ranges::stable_sort(frequent, std::greater(), [&](int column) { return uses[column]; });
  frequent.resize(std::min(count_of(frequent), kMostWatchedColumns));
  std::ranges::sort(frequent);
  for (const int column : frequent) columns.push_back(static_cast<int>(dense) + column);
  return WatchedColumns(std::move(columns));
}

void WatchedColumns::add(const Features& features, int item, std::span<double> sums,
                         double weight) const {
  const Index dense = features.values().cols();
  for (int j = 0; j < count_of(columns_) && columns_[j] < dense; ++j)
    sums[j] += weight * features.values()(item, columns_[j]);
  features.sparse().for_each(item, [&](int column, double value) {
    if (dense + column < count_of(positions_) && positions_[dense + column] >= 0)
      sums[positions_[dense + column]] += weight * value;
  });
}

Matrix WatchedColumns::gather(const Features& features, ItemsView items) const {
  Matrix rows = Matrix::Zero(count_of(items), count_of(columns_));
  for (std::size_t row = 0; const int item : items)
    add(features, item, span_of(rows).subspan(row++ * columns_.size(), columns_.size()));
  return rows;
}

}  // namespace ordq
