#include "infer/estimator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classify/average.hpp"
#include "core/random.hpp"

namespace ordq {
namespace {

constexpr std::int64_t kMostRowsAtOnce = 20'000;
constexpr std::int64_t kMostRowsResampled = 5000;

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

/// Whether the method neither measures its classifier nor re-estimates the posteriors.
bool leaves_errors_uncorrected(const Recipe& recipe) {
  return !recipe.method->model(recipe.params).validation && !recipe.method->revisits_rows;
}

}  // namespace

Estimator::Estimator(const Quantifier& quantifier, bool with_intervals)
    : quantifier_(quantifier),
      classifier_(restore_scorer(quantifier.recipe.model(), quantifier.scorer)),
      represent_(fit_representation(quantifier.recipe, quantifier.labelled)),
      labelled_rows_(represent_.labelled_rows(quantifier.labelled)),
      mixture_test_(quantifier.labelled, *labelled_rows_) {
  const Labelled& labelled = quantifier.labelled;
  const Recipe& recipe = quantifier.recipe;
  const auto response_to = [&](std::vector<Items> by_class) {
    return response_of(labelled_rows_, std::move(by_class), labelled);
  };
  const Response response = response_to(items_by_label(labelled.labels, labelled.classes()));
  solver_ = recipe.method->solver(recipe.params, response);
  if (!with_intervals || recipe.method->gives_intervals) return;
  typical_rows_ = typical_rows(response);
  Rng rng(Key().with("labelled"));
  for (int replicate = 0; replicate < kReplicates; ++replicate) {
    resampled_solvers_.push_back(recipe.method->solver(
        recipe.params,
        response_to(resample_classes(response.members, labelled.design_effect, rng))));
  }
}

Features Estimator::encode(const Rows& rows) const {
  return Features(quantifier_.preprocessor.encode(rows, all_items(rows.count())));
}

Scores Estimator::score(const Rows& rows, const Features& features) const {
  Scores scores = classifier_->score(features, all_items(rows.count()));
  for (Index row = 0; row < scores.posteriors.rows(); ++row) {
    if (!scores.posteriors.row(row).allFinite())
      throw InputError("the row's numbers are too large for the model",
                       rows.place(static_cast<int>(row)), "check their units");
  }
  return scores;
}

void Estimator::add(const Rows& rows, const Partition& samples, SampleSums& kept) const {
  const Features features = encode(rows);
  add_scores(score(rows, features), samples, kept);
  if (!quantifier_.profile) return;
  const WatchedColumns& watched = quantifier_.profile->watched();
  for (int row = 0; row < rows.count(); ++row) {
    if (samples[row] >= kMostWatchedSamples) continue;
    Vector& sums = kept.sums[samples[row]].watched;
    if (sums.size() == 0) sums.setZero(count_of(watched.columns()));
    watched.add(features, row, span_of(sums));
  }
}

void Estimator::add_members(const std::vector<Rows>& outputs, const Partition& samples,
                            SampleSums& kept) const {
  std::vector<Scores> members;
  members.reserve(outputs.size());
  for (const Rows& rows : outputs) members.push_back(score(rows, encode(rows)));
  add_scores(ensemble_scores(std::move(members)), samples, kept);
}

void Estimator::add_scores(const Scores& scores, const Partition& samples, SampleSums& kept) const {
  const ItemRows represented = represent_(scores);
  std::vector<Labels> cells(std::max(count_of(scores.members), 1));  // By member.
  for (int member = 0; Labels & own : cells)
    own = mixture_test_.cells_of(scores.members.empty() ? scores : member_scores(scores, member++),
                                 represented);
  const bool keeps_rows = quantifier_.recipe.method->revisits_rows || !resampled_solvers_.empty();
  const Matrix packed = keeps_rows ? represented.packed() : Matrix();
  for (int row = 0; row < count_of(cells.front()); ++row) {
    if (samples[row] == count_of(kept.sums))
      kept.sums.push_back({.members = represented.members(),
                           .rows = Vector::Zero(represented.width()),
                           .cells = Vector::Zero(mixture_test_.cells())});
    auto& sums = kept.sums[samples[row]];
    ++sums.items;
    for (const Labels& own : cells) sums.cells[own[row]] += 1.0 / count_of(cells);
    represented.add_row(row, sums.rows);
    if (keeps_rows) kept.store.add(samples[row], std::span(&packed(row, 0), packed.cols()));
  }
}

// Knuth's selection sampling: each row is taken with the chance that fills the choice exactly.
ItemRows Estimator::stored_rows(const SampleSums& kept, int sample, std::int64_t most,
                                const Key& seed) const {
  std::int64_t left = kept.sums[sample].items;
  std::int64_t wanted = std::min(left, most);
  Matrix chosen;
  Rng rng(seed);
  kept.store.for_each_part(sample, [&](const Matrix& part) {
    if (chosen.size() == 0) chosen.resize(wanted, part.cols());
    for (const auto row : part.rowwise()) {
      if (rng.uniform() * static_cast<double>(left--) < static_cast<double>(wanted))
        chosen.row(chosen.rows() - wanted--) = row;
    }
  });
  return labelled_rows_->unpack(std::move(chosen));
}

Estimate Estimator::solve(const SampleSums& kept, int number) const {
  const auto& sums = kept.sums[number];
  const auto size = static_cast<double>(sums.items);
  Sample sample;
  if (quantifier_.recipe.method->revisits_rows && sums.items <= kMostRowsAtOnce) {
    const ItemRows rows = stored_rows(kept, number, kMostRowsAtOnce, Key());
    const Items all = all_items(sums.items);
    sample.assign(rows, all);
    return solver_(sample);
  }
  const auto stream = [&](const Sample::Visit& visit) {
    kept.store.for_each_part(number, [&](const Matrix& packed) {
      visit(Matrix::Map(packed.data(), packed.rows() * sums.members, packed.cols() / sums.members),
            {});
    });
  };
  sample.assign(sums.rows / size, size, stream, sums.members);
  return solver_(sample);
}

Matrix Estimator::shares_with_pseudo_items(const ItemRows& rows) const {
  Matrix packed = rows.packed();
  const int items = static_cast<int>(packed.rows());
  const int classes = static_cast<int>(typical_rows_.rows());
  packed.conservativeResize(items + classes, Eigen::NoChange);
  packed.bottomRows(classes) = typical_rows_.replicate(1, rows.members());
  const ItemRows extended = rows.unpack(std::move(packed));
  Matrix found(classes, classes);
  Sample sample;
  for (int label = 0; label < classes; ++label) {
    Items chosen = all_items(items);
    chosen.insert(chosen.end(), kPseudoItems, items + label);
    sample.assign(extended, chosen);
    found.row(label) = solver_(sample).shares;
  }
  return found;
}

// A replicate draws both the labelled set and the sample anew. Of a large sample it draws only a
// part, and scales that draw's effect down by the root of the part's share.
void Estimator::bootstrap(const SampleSums& kept, int number, SampleEstimate& estimate) const {
  const Vector& shares = estimate.shares;
  const Key seed = Key().with("sample", kept.sums[number].items);
  const ItemRows rows = stored_rows(kept, number, kMostRowsResampled, seed);
  const Items all = all_items(std::min(kept.sums[number].items, kMostRowsResampled));
  const double scale = std::sqrt(count_of(all) / static_cast<double>(kept.sums[number].items));
  Sample part;
  part.assign(rows, all);
  const Vector of_part = solver_(part).shares;
  Matrix found(kReplicates, shares.size());
  Rng rng(seed.with("items"));
  Sample drawn;
  for (int replicate = 0; const Solver& solver : resampled_solvers_) {
    const Items items = resample(all, rng);
    drawn.assign(rows, items);
    found.row(replicate++) = scale == 1 ? solver(drawn).shares
                                        : Vector(shares + solver(part).shares - of_part +
                                                 scale * (solver_(drawn).shares - of_part));
  }
  set_interval(estimate, found,
               scale * (shares_with_pseudo_items(rows).rowwise() - of_part.transpose()));
}

void Estimator::report_large_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const {
  if (sums.watched.size() > 0) {
    const Preprocessor& preprocessor = quantifier_.preprocessor;
    const Names& names = feature_names_.get([&] {
      return std::get<Encoder>(preprocessor.encoding).column_names(preprocessor.layout.features);
    });
    for (const auto& [column, deviations] : quantifier_.profile->largest_moves(
             sums.watched / estimate.size, estimate.shares, estimate.size))
      estimate.moved.push_back({.name = names[column], .deviations = deviations});
  }
  estimate.warnings.push_back(drift_warning(estimate, quantifier_.recipe.params.word("shift")));
}

SampleEstimate Estimator::estimate(const SampleSums& kept, int sample, std::string name) const {
  const Estimate solved = solve(kept, sample);
  if (!solved.shares.allFinite())
    throw std::runtime_error(fmt::format("the estimate of {} is not finite", ticked(name)));
  SampleEstimate estimate{.name = std::move(name),
                          .size = static_cast<double>(kept.sums[sample].items),
                          .shares = solved.shares.cwiseMin(1),
                          .diagnosis = solved.diagnosis};
  if (solved.uncertainty) {
    estimate.low = solved.uncertainty->low;
    estimate.high = solved.uncertainty->high;
  }
  warn_of_size(estimate, solved.stop);
  if (solved.diagnosis && solved.diagnosis->drift) {
    if (solved.diagnosis->drift_is_large) report_large_drift(kept.sums[sample], estimate);
  } else if (const std::optional<double> misfit = mixture_test_.misfit(kept.sums[sample].cells)) {
    estimate.warnings.push_back(fmt::format(
        "no mix of the training classes explains {:.0f}% of it, so its estimate cannot be trusted",
        100 * *misfit));
  }
  if (resampled_solvers_.empty()) return estimate;
  bootstrap(kept, sample, estimate);
  if (leaves_errors_uncorrected(quantifier_.recipe)) {
    estimate.warnings.push_back(fmt::format(
        "`{}` does not correct the classifier's errors, so its intervals leave out their bias",
        quantifier_.recipe.method->name));
  }
  return estimate;
}

}  // namespace ordq
