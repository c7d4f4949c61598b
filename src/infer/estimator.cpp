#include "infer/estimator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classify/average.hpp"
#include "core/random.hpp"

namespace ordq {
namespace {

constexpr std::int64_t kMostRowsAtOnce = 20'000;
constexpr std::int64_t kMostRowsResampled = 5000;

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
  const Response response =
      response_of(labelled_rows_, items_by_label(labelled.labels, labelled.classes()), labelled);
  solver_ = recipe.method->solver(recipe.params, response);
  if (with_intervals && !recipe.method->gives_intervals)
    bootstrap_.emplace(recipe, response, labelled);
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
  const Scores scores = score(rows, features);
  const ItemRows represented = represent_(scores);
  add_rows(represented, cells_of(scores, represented), samples, kept);
  if (!quantifier_.profile) return;
  const WatchedColumns& watched = quantifier_.profile->watched();
  for (int row = 0; row < rows.count(); ++row) {
    if (samples[row] >= kMostWatchedSamples) continue;
    Vector& sums = kept.sums[samples[row]].watched;
    if (sums.size() == 0) sums.setZero(count_of(watched.columns()));
    watched.add(features, row, span_of(sums));
  }
}

Scores Estimator::score_members(const std::vector<Rows>& outputs) const {
  return ensemble_scores(column_of<std::vector<Scores>>(
      outputs, [&](const Rows& rows) { return score(rows, encode(rows)); }));
}

Matrix Estimator::cells_of(const Scores& scores, const ItemRows& represented) const {
  std::vector<Labels> cells(std::max(count_of(scores.members), 1));
  for (int member = 0; Labels & own : cells)
    own = mixture_test_.cells_of(scores.members.empty() ? scores : member_scores(scores, member++),
                                 represented);
  Matrix by_item(count_of(cells.front()), count_of(cells));
  for (Index member = 0; const Labels& own : cells) by_item.col(member++) = as_vector(own);
  return by_item;
}

void Estimator::add_rows(const ItemRows& represented, const Matrix& cells, const Partition& samples,
                         SampleSums& kept) const {
  const bool keeps_rows = quantifier_.recipe.method->revisits_rows || bootstrap_;
  const Matrix packed = keeps_rows ? represented.packed() : Matrix();
  for (int row = 0; row < cells.rows(); ++row) {
    if (samples[row] == count_of(kept.sums))
      kept.sums.push_back({.members = represented.members(),
                           .rows = Vector::Zero(represented.width()),
                           .cells = Vector::Zero(mixture_test_.cells())});
    auto& sums = kept.sums[samples[row]];
    ++sums.items;
    for (const double cell : cells.row(row))
      sums.cells[static_cast<Index>(cell)] += 1.0 / static_cast<double>(cells.cols());
    represented.add_row(row, sums.rows);
    if (keeps_rows) kept.store.add(samples[row], std::span(&packed(row, 0), packed.cols()));
  }
}

Matrix Estimator::classify(const std::vector<Rows>& outputs, bool of_members) const {
  const Scores scores =
      of_members ? score_members(outputs) : score(outputs.front(), encode(outputs.front()));
  const ItemRows represented = represent_(scores);
  const Matrix cells = cells_of(scores, represented);
  const Matrix members = Matrix::Constant(cells.rows(), 1, static_cast<double>(cells.cols()));
  return side_by_side(side_by_side(members, cells), represented.packed());
}

void Estimator::add_classified(const Matrix& rows, SampleSums& kept) const {
  const auto require = [](bool holds) {
    if (!holds)
      throw InputError("the sample is empty, or not one that this model has classified", {},
                       "give rows of its `classify`");
  };
  const auto lie_below = [](const auto& values, Index end) {
    return (values.array() >= 0 && values.array() < static_cast<double>(end)).all();
  };
  require(rows.size() > 0 && rows(0, 0) >= 1 && lie_below(rows.col(0), rows.cols() - 1) &&
          (rows.col(0).array() == std::rint(rows(0, 0))).all());
  const auto members = static_cast<Index>(rows(0, 0));
  const Matrix cells = rows.middleCols(1, members);
  Matrix packed = rows.rightCols(rows.cols() - 1 - members);
  require(lie_below(cells, mixture_test_.cells()) && packed.allFinite());
  const Labels samples(rows.rows(), 0);
  const std::optional<ClassMoments>& probes = quantifier_.labelled.probes;
  if (probes && probes->means.cols() > 0) {  // They follow the rows of new items only.
    require(packed.cols() == labelled_rows_->width() + probes->means.cols());
    return add_rows(ItemRows(std::move(packed)), cells, samples, kept);
  }
  require(packed.cols() % labelled_rows_->packed_width() == 0 &&
          (labelled_rows_->dense().size() > 0 || lie_below(packed, labelled_rows_->width())));
  add_rows(labelled_rows_->unpack(std::move(packed)), cells, samples, kept);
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
  if (!bootstrap_) return estimate;
  const std::int64_t items = kept.sums[sample].items;
  const Key seed = Key().with("sample", items);
  bootstrap_->add_interval(stored_rows(kept, sample, kMostRowsResampled, seed),
                           static_cast<int>(std::min(items, kMostRowsResampled)), seed, estimate);
  if (leaves_errors_uncorrected(quantifier_.recipe)) {
    estimate.warnings.push_back(fmt::format(
        "`{}` does not correct the classifier's errors, so its intervals leave out their bias",
        quantifier_.recipe.method->name));
  }
  return estimate;
}

}  // namespace ordq
