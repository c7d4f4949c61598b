#include "apply/estimator.hpp"

#include <fmt/format.h>

#include <cmath>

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

}  // namespace

Estimator::Estimator(const Quantifier& quantifier, bool with_intervals)
    : quantifier_(quantifier),
      classifier_(restore_scorer(quantifier.recipe.model(), quantifier.scorer)),
      embed_(embed_of(quantifier.recipe, quantifier.labelled)),
      labelled_rows_(shared_rows(embed_, quantifier.labelled.scores)),

      mixture_test_(quantifier.labelled, *labelled_rows_) {
  const Labelled& labelled = quantifier.labelled;
  const std::vector<Items> members = items_by_label(labelled.labels, labelled.classes());
  const auto solver_on = [&](const std::vector<Items>& own) {
    return quantifier.recipe.method->solver(
        quantifier.recipe.params, response_of(labelled_rows_, own, labelled.training_shares));
  };
  solver_ = solver_on(members);
  if (!with_intervals || quantifier.recipe.method->gives_intervals) return;
  Rng rng(Key().with("labelled"));
  for (int replicate = 0; replicate < kReplicates; ++replicate) {
    std::vector<Items> drawn = members;
    for (Items& own : drawn) own = resample(own, rng);
    resampled_solvers_.push_back(solver_on(drawn));
  }
}

void Estimator::add(const Rows& rows, const Labels& samples, SampleSums& kept) const {
  const Items all = all_items(rows.count());
  const Scores scores = classifier_->score(Features(quantifier_.intake.encode(rows, all)), all);
  for (Index row = 0; row < scores.posteriors.rows(); ++row) {
    if (!scores.posteriors.row(row).allFinite())
      throw InputError("the row's numbers are too large for the model",
                       rows.place(static_cast<int>(row)), "check their units");
  }
  const ItemRows embedded = embed_(scores);
  const Labels cells = mixture_test_.cells_of(scores, embedded);
  const bool keeps_rows = quantifier_.recipe.method->revisits_rows || !resampled_solvers_.empty();
  const Matrix packed = keeps_rows ? embedded.packed() : Matrix();
  for (const int row : all) {
    if (samples[row] == count_of(kept.sums))
      kept.sums.push_back(
          {.rows = Vector::Zero(embedded.width()), .cells = Vector::Zero(mixture_test_.cells())});
    auto& sums = kept.sums[samples[row]];
    ++sums.items;
    ++sums.cells[cells[row]];
    embedded.add_row(row, sums.rows);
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
  sample.assign(sums.rows / size, size,
                [&](const Sample::Visit& visit) { kept.store.for_each_part(number, visit); });
  return solver_(sample);
}

// A replicate draws both the labelled set and the sample anew. Of a large sample it draws only a
// part, and scales that draw's effect down by the root of the part's share.
Matrix Estimator::replicates(const SampleSums& kept, int number, const Vector& shares) const {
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
  return found;
}

SampleEstimate Estimator::estimate(const SampleSums& kept, int sample, std::string name) const {
  const Estimate solved = solve(kept, sample);
  if (!solved.shares.allFinite())
    throw std::runtime_error(fmt::format("the estimate of {} is not finite", ticked(name)));
  SampleEstimate estimate{.name = std::move(name),
                          .size = static_cast<double>(kept.sums[sample].items),
                          .shares = solved.shares.cwiseMin(1),
                          .low = solved.low,
                          .high = solved.high};
  warn_of_size(estimate, solved.converged);
  if (const std::optional<double> misfit = mixture_test_.misfit(kept.sums[sample].cells)) {
    estimate.warnings.push_back(fmt::format(
        "no mix of the training classes explains {:.0f}% of it, so its estimate cannot be trusted",
        100 * *misfit));
  }

  if (!resampled_solvers_.empty())
    set_interval(estimate, replicates(kept, sample, estimate.shares));
  return estimate;
}

}  // namespace ordq
