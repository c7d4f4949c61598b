#include "infer/estimator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "classify/average.hpp"
#include "core/random.hpp"
#include "data/classes.hpp"
#include "numeric/normal.hpp"

namespace ordq {
namespace {

constexpr std::int64_t kMostRowsAtOnce = 20'000;
constexpr std::int64_t kMostRowsResampled = 5000;

/// Whether the method neither measures its classifier nor re-estimates the posteriors.
bool leaves_errors_uncorrected(const Recipe& recipe) {
  return !recipe.method->model(recipe.params).validation && !recipe.method->revisits_rows;
}

/// All of the sample's stored rows with their weights, or if it has more than `most`, a random
/// choice of them. By Knuth's selection sampling, each row has the chance that fills it exactly.
std::pair<Matrix, Reals> stored_rows(const SampleSums& kept, int sample, std::int64_t most,
                                     const Key& seed) {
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
  if (!kept.is_weighted) return {std::move(chosen), Reals()};
  const auto weights = chosen.col(chosen.cols() - 1);
  return {chosen.leftCols(chosen.cols() - 1), {weights.begin(), weights.end()}};
}

}  // namespace

Estimator::Estimator(const Quantifier& quantifier, const Questions& questions)
    : quantifier_(quantifier),
      questions_(questions),
      classifier_(restore_scorer(quantifier.recipe.model(), quantifier.scorer)),
      represent_(quantifier.fitted_representation()),
      labelled_rows_(represent_.labelled_rows(quantifier.labelled)),
      mixture_test_(quantifier.labelled, *labelled_rows_) {
  const Labelled& labelled = quantifier.labelled;
  const Recipe& recipe = quantifier.recipe;
  Response response =
      response_of(labelled_rows_, items_by_label(labelled.labels, labelled.classes()), labelled);
  response.intervals = questions.interval_options();
  response.edges = vector_of(edges_around(quantifier.classes()));
  class_sizes_ = response.effective_sizes();
  solver_ = recipe.method->solver(recipe.params, response);
  if ((questions.intervals || questions.level || response.intervals.joint) &&
      !recipe.method->gives_intervals)
    bootstrap_.emplace(recipe, response, labelled);
  if (questions.revises())
    score_model_ = std::make_unique<ScoreModel>(recipe, labelled, *labelled_rows_);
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

void Estimator::add(const Rows& rows, const RowRoles& roles, SampleSums& kept) const {
  const Features features = encode(rows);
  add_scores(score(rows, features), roles, kept);
  if (!quantifier_.profile) return;
  const WatchedColumns& watched = quantifier_.profile->watched();
  for (int row = 0; row < rows.count(); ++row) {
    if (roles.samples[row] >= kMostWatchedSamples) continue;
    Vector& sums = kept.sums[roles.samples[row]].watched;
    if (sums.size() == 0) sums.setZero(count_of(watched.columns()));
    watched.add(features, row, span_of(sums), roles.weight(row));
  }
}

void Estimator::add_from_members(const std::vector<Rows>& outputs, const RowRoles& roles,
                                 SampleSums& kept) const {
  add_scores(score_members(outputs), roles, kept);
}

void Estimator::add_scores(const Scores& scores, const RowRoles& roles, SampleSums& kept) const {
  const ItemRows represented = represent_(scores);
  add_rows(represented, cells_of(scores, represented), roles, kept);
  if (!score_model_) return;
  const Matrix rows = score_model_->rows_of(scores, represented);
  Vector entry(rows.cols() + 2);
  for (int row = 0; row < rows.rows(); ++row) {
    const double weight = roles.weight(row);
    auto& sums = kept.sums[roles.samples[row]];
    if (sums.scores.size() == 0) sums.scores.setZero(rows.cols());
    sums.scores += weight * rows.row(row);
    if (roles.gold.empty() || roles.gold[row] < 0 || weight == 0) continue;
    ++sums.gold;
    entry << roles.gold[row], weight, rows.row(row).transpose();
    kept.gold_store.add(roles.samples[row], span_of(entry));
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

void Estimator::add_rows(const ItemRows& represented, const Matrix& cells, const RowRoles& roles,
                         SampleSums& kept) const {
  const bool keeps_rows = quantifier_.recipe.method->revisits_rows || bootstrap_;
  kept.is_weighted = !roles.weights.empty();
  const Matrix packed =
      keeps_rows ? side_by_side(represented.packed(),
                                kept.is_weighted ? Matrix(vector_of(roles.weights)) : Matrix())
                 : Matrix();
  for (int row = 0; row < cells.rows(); ++row) {
    const int sample = roles.samples[row];
    if (sample >= count_of(kept.sums))
      kept.sums.resize(sample + 1, {.members = represented.members(),
                                    .rows = Vector::Zero(represented.width()),
                                    .cells = Vector::Zero(mixture_test_.cells())});
    const double weight = roles.weight(row);
    if (weight == 0) continue;
    auto& sums = kept.sums[sample];
    ++sums.items;
    sums.weight += weight;
    sums.squared_weight += weight * weight;
    for (const double cell : cells.row(row))
      sums.cells[static_cast<Index>(cell)] += weight / static_cast<double>(cells.cols());
    represented.add_row(row, sums.rows, weight);
    if (keeps_rows) kept.store.add(sample, std::span(&packed(row, 0), packed.cols()));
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
  const RowRoles roles{.samples = Partition(rows.rows(), 0)};
  const std::optional<ClassMoments>& probes = quantifier_.labelled.probes;
  if (probes && probes->means.cols() > 0) {  // They follow the rows of new items only.
    require(packed.cols() == labelled_rows_->width() + probes->means.cols());
    return add_rows(ItemRows(std::move(packed)), cells, roles, kept);
  }
  require(packed.cols() % labelled_rows_->packed_width() == 0 &&
          (labelled_rows_->dense().size() > 0 || lie_below(packed, labelled_rows_->width())));
  add_rows(labelled_rows_->unpack(std::move(packed)), cells, roles, kept);
}

Estimate Estimator::solve(const SampleSums& kept, int number) const {
  const auto& sums = kept.sums[number];
  Sample sample;
  if (quantifier_.recipe.method->revisits_rows && sums.items <= kMostRowsAtOnce) {
    auto [packed, weights] = stored_rows(kept, number, kMostRowsAtOnce, Key());
    const ItemRows rows = labelled_rows_->unpack(std::move(packed));
    const Items all = all_items(sums.items);
    sample.assign(rows, all, {.weights = weights});
    return solver_(sample);
  }
  const auto stream = [&](const Sample::Visit& visit) {
    const auto by_member = [&](const Matrix& packed) {
      return Matrix::Map(packed.data(), packed.rows() * sums.members, packed.cols() / sums.members);
    };
    kept.store.for_each_part(number, [&](const Matrix& packed) {
      if (!kept.is_weighted) return visit(by_member(packed), {});
      const Matrix weights =
          (sums.effective_size() / sums.weight * packed.rightCols(1)).replicate(1, sums.members);
      visit(by_member(Matrix(packed.leftCols(packed.cols() - 1))), by_member(weights));
    });
  };
  sample.assign(sums.rows / sums.weight, sums.effective_size(), stream, sums.members);
  return solver_(sample);
}

void Estimator::report_large_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const {
  if (sums.watched.size() > 0) {
    const Preprocessor& preprocessor = quantifier_.preprocessor;
    const Names& names = feature_names_.get([&] {
      return std::get<Encoder>(preprocessor.encoding).column_names(preprocessor.layout.features);
    });
    for (const auto& [column, deviations] : quantifier_.profile->largest_moves(
             sums.watched / sums.weight, estimate.shares, estimate.worth()))
      estimate.moved.push_back({.name = names[column], .deviations = deviations});
  }
  estimate.warnings.push_back(drift_warning(estimate, quantifier_.recipe.params.word("shift")));
}

void Estimator::warn_of_drift(const SampleSums::Sums& sums, SampleEstimate& estimate) const {
  if (estimate.diagnosis && estimate.diagnosis->drift) {
    if (estimate.diagnosis->drift_is_large) report_large_drift(sums, estimate);
  } else if (const std::optional<double> misfit =
                 mixture_test_.misfit(estimate.worth() / sums.weight * sums.cells)) {
    estimate.warnings.push_back(
        fmt::format("no mix of the training classes explains {:.0f}% of it, so {}", 100 * *misfit,
                    sums.gold > 0 ? "its estimate rests on its gold labels"
                                  : "its estimate cannot be trusted"));
  }
}

SampleEstimate Estimator::estimate(const SampleSums& kept, int sample, std::string name,
                                   bool is_pooled) const {
  const auto& sums = kept.sums[sample];
  if (sums.items == 0)
    throw InputError(fmt::format("all weights of sample {} are 0", ticked(name)), {},
                     "give some of its rows a positive weight, or remove them");
  const Estimate solved = solve(kept, sample);
  if (!solved.shares.allFinite())
    throw std::runtime_error(fmt::format("the estimate of {} is not finite", ticked(name)));
  SampleEstimate estimate{.name = std::move(name),
                          .size = static_cast<double>(sums.items),
                          .shares = solved.shares.cwiseMin(1),
                          .diagnosis = solved.diagnosis,
                          .gold = sums.gold};
  if (kept.is_weighted) estimate.effective_size = sums.effective_size();
  if (const std::optional<Uncertainty>& own = solved.uncertainty) {
    estimate.low = own->low;
    estimate.high = own->high;
    if (questions_.interval_options().joint) {
      estimate.belief = solved.belief;
      estimate.posterior = {.mean = own->mean,
                            .covariance = own->covariance,
                            .loadings = symmetric_root(own->labelled_covariance)};
    }
  }
  if (!is_pooled && sums.gold < sums.items) warn_of_size(estimate);
  if (!is_pooled) warn_of_termination(estimate, solved.stop);
  warn_of_drift(sums, estimate);
  if (!bootstrap_ || is_pooled) return estimate;
  if (sums.gold == 0 && leaves_errors_uncorrected(quantifier_.recipe)) {
    estimate.warnings.push_back(fmt::format(
        "`{}` does not correct the classifier's errors, so its intervals leave out their bias",
        quantifier_.recipe.method->name));
  }
  const Key seed = Key().with("sample", sums.items);
  auto [packed, weights] = stored_rows(kept, sample, kMostRowsResampled, seed);
  const auto count = static_cast<int>(packed.rows());
  bootstrap_->add_interval(labelled_rows_->unpack(std::move(packed)), count, weights, seed,
                           estimate);
  return estimate;
}

}  // namespace ordq
