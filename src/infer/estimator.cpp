#include "infer/estimator.hpp"

#include <cmath>

#include "classify/average.hpp"
#include "data/classes.hpp"
#include "infer/gap_messages.hpp"

namespace ordq {
namespace {

/// It bounds the memory for naming the features that moved.
constexpr int kMostWatchedSamples = 5000;

/// A number that has moved far from every mix of the classes saturates the scores, which the shift
/// model takes for certainty. So its column's part counts as missing, once for each deviation.
double extrapolated_share(const Quantifier& quantifier, const Drift& drift) {
  constexpr double kFar = 2;
  const std::vector<Feature>& columns = quantifier.preprocessor.layout.features;
  double share = 0;
  for (const auto& [name, deviations] : drift.moved) {
    const auto j = std::ranges::find(columns, name, &Feature::name) - columns.begin();
    if (std::abs(deviations) > kFar &&
        j < std::min(std::ssize(columns), quantifier.inputs.parts.size()))
      share += std::abs(deviations) * quantifier.inputs.parts[j];
  }
  return std::min(share, 1.0);
}

ClassifierPtr classifier_of(const Quantifier& quantifier) {
  quantifier.require_one_label("score single rows");
  return restore_scorer(quantifier.recipe.model(), quantifier.scorer);
}

/// That nothing shifts can hold only for the whole population, and not for its parts.
Recipe recipe_for(const Questions& questions, Recipe recipe) {
  if (questions.has_subgroups() && recipe.assumptions().shift == Shift::kNone)
    recipe.params.set("shift", "auto");
  return recipe;
}

Questions about(const Quantifier& quantifier, Questions questions) {
  questions.has_ordered_classes = quantifier.is_ordered();
  return questions;
}

LearntRepresentation learnt_by(const Quantifier& quantifier, const Recipe& recipe) {
  LearntRepresentation learnt{.represent = quantifier.fitted_representation(recipe.params),
                              .response = {}};
  learnt.response = response_of(learnt.represent, quantifier.labelled);
  learnt.response.edges = vector_of(edges_around(quantifier.classes()));
  return learnt;
}

void require_own_rows(bool holds) {
  if (!holds)
    throw InputError("the sample is empty, or not one that this model has classified", {},
                     "give rows of its `classify`");
}

}  // namespace

Estimator::Estimator(const Quantifier& quantifier, const Questions& questions)
    : quantifier_(quantifier),
      classifier_(classifier_of(quantifier)),
      learnt_(learnt_by(quantifier, recipe_for(questions, quantifier.recipe))),
      pipeline_(recipe_for(questions, quantifier.recipe), quantifier.labelled, learnt_,
                about(quantifier, questions)) {}

Features Estimator::encode(const Rows& rows) const {
  if (rows.encoded) return Features(FeatureRows(*rows.encoded));
  return Features(quantifier_.preprocessor.encode(rows, all_items(rows.count())));
}

Scores Estimator::score(const Rows& rows, const Features& features) const {
  Scores scores = classifier_->score(features, all_items(rows.count()));
  for (Index row = 0; row < scores.posteriors.rows(); ++row) {
    if (!scores.posteriors.row(row).allFinite())
      throw InputError("the row's numbers are too large for the model",
                       rows.place(static_cast<int>(row)), "check their units");
  }
  scores.losses = quantifier_.losses(rows, features);
  return scores;
}

ScoredRows Estimator::scored(const Rows& rows) const {
  return pipeline_.scored(score(rows, encode(rows)));
}

ScoredRows Estimator::scored_by_members(const std::vector<Rows>& outputs) const {
  const auto members = column_of<std::vector<Scores>>(
      outputs, [&](const Rows& rows) { return score(rows, encode(rows)); });
  Scores scores = ensemble_scores(members);
  scores.losses.setZero(outputs.front().count());
  for (const Scores& member : members) scores.losses += member.losses / count_of(members);
  return pipeline_.scored(scores);
}

Matrix Estimator::add(const Rows& rows, const RowRoles& roles, Evidence& evidence) const {
  const Features features = encode(rows);
  ScoredRows scored = pipeline_.scored(score(rows, features));
  evidence.add(scored, all_items(rows.count()), roles);
  add_gaps(rows, features, roles, evidence);
  if (quantifier_.profile) add_features(features, roles, evidence);
  return std::move(scored.probabilities);
}

void Estimator::add_gaps(const Rows& rows, const Features& features, const RowRoles& roles,
                         Evidence& evidence) const {
  if (const auto* given = std::get_if<GivenScores>(&quantifier_.preprocessor.encoding)) {
    if (!given->are_predictions()) return;
    const std::vector<int> met = class_sizes(quantifier_.labelled.scores.labels, given->cells());
    for (int row = 0; const int cell : scores_from(features.values()).labels) {
      const std::string_view answer = trim(rows.texts[row]);
      if ((met[cell] == 0 || cell == given->cells() - 1) && !answer.empty())
        add_unseen(evidence.sums(roles.samples[row]).unseen, 0, std::string(answer));
      ++row;
    }
  }
  if (quantifier_.inputs.parts.size() == 0) return;
  for_each_gap(rows, features, [&](int row, int input) {
    if (roles.samples[row] >= kMostWatchedSamples) return;
    SampleSums& sums = evidence.sums(roles.samples[row]);
    if (sums.gaps.size() == 0) sums.gaps.setZero(quantifier_.inputs.parts.size());
    sums.gaps[input] += roles.weight(row);
    if (const auto examples = rows.unseen.find(input); examples != rows.unseen.end())
      sums.unseen.insert(*examples);
  });
}

void Estimator::add_features(const Features& features, const RowRoles& roles,
                             Evidence& evidence) const {
  const bool has_text = quantifier_.preprocessor.layout.text_column >= 0;
  const WatchedColumns& watched = quantifier_.profile->watched();
  for (int row = 0; row < features.items(); ++row) {
    if (roles.samples[row] >= kMostWatchedSamples) continue;
    SampleSums& sums = evidence.sums(roles.samples[row]);
    if (sums.features.size() == 0) sums.features.setZero(count_of(watched.columns()));
    sums.first_term = has_text ? features.values().cols() : features.width();
    watched.add(features, row, span_of(sums.features), roles.weight(row));
  }
}

std::vector<SampleEstimate> Estimator::infer(const Evidence& evidence, const SampleOrder& order,
                                             int threads, const Monitor& monitor) const {
  for (const SampleKey& key : order.keys) {
    if (const SampleSums& sums = evidence.sums(key.number); sums.items > 0)
      require_usable_rows(quantifier_, sums, pipeline_.missing_information(sums).left_out, key.name,
                          count_of(order.keys));
  }
  std::vector<SampleEstimate> found = pipeline_.infer(evidence, order, threads, monitor);
  for (int i = 0; SampleEstimate & sample : found) {
    const SampleSums& sums = evidence.sums(order.keys[i++].number);
    warn_of_gaps(quantifier_, sums, sample);
    if (sample.drift.is_large && sums.features.size() > 0) name_moved_features(sums, sample);
    const Shift allowed = pipeline_.score_model().assumptions().shift;
    if (allowed == Shift::kAny && sample.gold == 0)
      sample.distribution.allow_for({.filled_in = extrapolated_share(quantifier_, sample.drift)});
    warn_of_drift(sample, allowed);
  }
  return found;
}

void Estimator::name_moved_features(const SampleSums& sums, SampleEstimate& estimate) const {
  const Preprocessor& preprocessor = quantifier_.preprocessor;
  const Names& names = feature_names_.get([&] {
    return std::get<Encoder>(preprocessor.encoding).column_names(preprocessor.layout.features);
  });
  for (const auto& [column, deviations] :
       quantifier_.profile->largest_moves(sums.features / sums.weight, estimate.shares(),
                                          estimate.effective_size(), names, sums.first_term))
    estimate.drift.moved.push_back({.name = names[column], .deviations = deviations});
}

// The columns: the number of members, the cell under each, the scores, the loss, and the packed
// rows.
Matrix Estimator::flattened(const ScoredRows& rows) {
  const Matrix members =
      Matrix::Constant(rows.cells.rows(), 1, static_cast<double>(rows.cells.cols()));
  return side_by_side(
      side_by_side(members, rows.cells),
      side_by_side(side_by_side(rows.scores, rows.losses), rows.represented->packed()));
}

ScoredRows Estimator::unflattened(const Matrix& rows) const {
  const auto lie_below = [](const auto& values, Index end) {
    return (values.array() >= 0 && values.array() < static_cast<double>(end)).all();
  };
  const ItemRows& labelled_rows = *learnt_.response.rows;
  const Index probes = quantifier_.labelled.probes.value_or(ClassMoments{}).means.cols();
  const Index scores = pipeline_.score_model().class_means().rows() + probes;
  require_own_rows(rows.size() > 0 && rows.allFinite() && rows(0, 0) >= 1 &&
                   lie_below(rows.col(0), rows.cols() - 2 - scores) &&
                   (rows.col(0).array() == std::rint(rows(0, 0))).all());
  const auto members = static_cast<Index>(rows(0, 0));
  const Matrix cells = rows.middleCols(1, members);
  Matrix packed = rows.rightCols(rows.cols() - 2 - members - scores);
  require_own_rows(lie_below(cells, pipeline_.drift_check().mixture_test().cells()));
  ScoredRows found{.represented = {},
                   .scores = rows.middleCols(1 + members, scores),
                   .cells = cells,
                   .losses = rows.col(1 + members + scores)};
  require_own_rows(found.losses.minCoeff() >= 0 && found.losses.maxCoeff() <= 1 + 1e-9);
  if (learnt_.represent.appends_probes()) {
    require_own_rows(packed.cols() == labelled_rows.width() + probes);
    found.represented = std::make_shared<const ItemRows>(std::move(packed));
  } else {
    require_own_rows(
        packed.cols() % labelled_rows.packed_width() == 0 &&
        (labelled_rows.dense().size() > 0 || lie_below(packed, labelled_rows.width())));
    found.represented = shared_rows([&] { return labelled_rows.unpack(std::move(packed)); });
  }
  return found;
}

SampleEstimate Estimator::aggregate(const Matrix& flattened) const {
  Evidence evidence = pipeline_.no_evidence();
  evidence.add(unflattened(flattened), all_items(flattened.rows()),
               {.samples = Partition(flattened.rows(), 0)});
  return std::move(infer(evidence, in_given_order({"the sample"})).front());
}

}  // namespace ordq
