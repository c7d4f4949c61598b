#include "infer/multi_label.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/annotations.hpp"
#include "infer/precision.hpp"

namespace ordq {
namespace {

/// One label's flags as a column of its two classes.
Column column_of_classes(const std::string& name, const Labels& flags, const Names& classes) {
  return {.name = name,
          .numbers = Reals(flags.size(), NAN),
          .words = column_of<Labels>(flags, [](int flag) { return flag + 1; }),
          .spellings = {"", classes[0], classes[1]}};
}

}  // namespace

Preprocessor label_preprocessor(const Quantifier& whole, int label) {
  Preprocessor own = whole.preprocessor;
  const std::string& name = whole.classes()[label];
  own.layout.info.classes = binary_classes(name);
  if (auto* given = std::get_if<GivenScores>(&own.encoding)) {
    given->labels = own.layout.info.classes;
    if (given->are_predictions()) {
      given->code_separator = whole.coding.separator;
    } else {
      given->columns = {-1, given->columns[label]};
    }
  }
  return own;
}

Notices merged_notices(const Names& labels, const std::vector<Notices>& by_label) {
  Notices distinct;
  std::map<std::string, Names> concerned;
  for (int label = 0; label < count_of(labels); ++label) {
    for (const Notice& notice : by_label[label]) {
      Names& own = concerned[notice.line()];
      if (own.empty()) distinct.push_back(notice);
      own.push_back(labels[label]);
    }
  }
  for (Notice& notice : distinct) {
    const Names& own = concerned[notice.line()];
    const bool names_it =
        own.size() == 1 && notice.line().find(ticked(own.front())) != std::string::npos;
    if (own.size() < labels.size() && !names_it)
      notice.message = "for " + listed(own) + ", " + notice.message;
  }
  return distinct;
}

Items gold_positions(const Names& columns, const Names& labels) {
  Items positions = positions_by_name(columns, labels);
  if (!positions.empty()) return positions;
  throw InputError(fmt::format("the gold columns {} do not match the labels {}", listed(columns),
                               listed(labels)),
                   {},
                   "give " + option("gold") +
                       " one column that lists codes, or a column of 0 and 1 for each " +
                       "label, with a name such as " + ticked("gold_" + labels.front()));
}

Estimators estimators_of(const Quantifier& quantifier, const Questions& questions) {
  Estimators estimators;
  if (quantifier.by_label.empty()) {
    if (!questions.gold_columns.empty())
      throw InputError("the model has one class for each row, and there are several gold columns",
                       {}, "give " + option("gold") + " one column");
    estimators.emplace_back(quantifier, questions);
    return estimators;
  }
  if (questions.mean)
    throw InputError("the model has several labels for a row, so they have no mean", {},
                     "remove " + option("mean"));
  if (!questions.combine.empty())
    throw InputError(
        "a row may have several of the model's labels, so the sum of their shares would count it "
        "twice",
        {}, "remove " + option("combine") + ", or give those rows one more label and fit again");
  for (const Quantifier& own : quantifier.by_label) estimators.emplace_back(own, questions);
  return estimators;
}

std::vector<ExtraColumn> extra_columns(const Quantifier& quantifier, const Questions& questions) {
  std::vector<ExtraColumn> extras = extra_columns(questions);
  if (quantifier.by_label.empty() || questions.gold_columns.empty()) return extras;
  for (const std::string& name :
       pick(questions.gold_columns, gold_positions(questions.gold_columns, quantifier.classes())))
    extras.push_back({.option = "gold", .name = name});
  return extras;
}

ModelEstimation::ModelEstimation(const Quantifier& quantifier, const Estimators& estimators,
                                 const Names& sources)
    : quantifier_(quantifier),
      questions_(estimators.front().pipeline().questions()),
      first_source_(sources.front()),
      picked_(questions_.gold_file, quantifier.classes()),
      estimators_(estimators) {
  // A faulty label is reported at its place in the picked file.
  const Table& picked = picked_.labels();
  if (picked.rows() > 0 && quantifier.by_label.empty()) {
    gold_labels_in(picked, picked.columns.front(), quantifier.known_classes(),
                   quantifier.label_scale);
    gold_values_in(picked, picked.columns.front(), quantifier.classes(), quantifier.label_scale);
  } else if (picked.rows() > 0) {
    flags_of_lists(picked, picked.columns.front(), quantifier.classes(), quantifier.coding);
  }
  for (int label = 0; const Estimator& estimator : estimators)
    estimations_.emplace_back(
        quantifier.by_label.empty() ? quantifier : quantifier.by_label[label++], estimator,
        sources);
}

AddedRows ModelEstimation::add(const Rows& rows, int source, const Rereading& reread) {
  const bool has_one_label = quantifier_.by_label.empty();
  if (has_one_label && questions_.gold_file.empty())
    return estimations_.front().add(rows, source, reread);
  Rows own = rows;
  if (!questions_.gold_file.empty()) picked_.annotate(quantifier_.preprocessor.layout, own);
  return has_one_label ? estimations_.front().add(own, source, reread)
                       : add_each_label(std::move(own), source, reread);
}

AddedRows ModelEstimation::add_each_label(Rows rows, int source, const Rereading& reread) {
  const int gold = gold_position(questions_);
  LabelFlags flags;
  if (!questions_.gold_columns.empty()) {
    flags = flags_of_indicators(rows.source, std::span(rows.extras).subspan(gold + 1));
  } else if (questions_.has_gold()) {
    flags =
        flags_of_lists(rows.source, rows.extras[gold], quantifier_.classes(), quantifier_.coding);
  }
  if (const auto* encoder = std::get_if<Encoder>(&quantifier_.preprocessor.encoding))
    rows.encoded = std::make_shared<FeatureRows>(encoder->encode(rows, all_items(rows.count())));
  const int labels = count_of(estimations_);
  AddedRows all{.roles = {}, .probabilities = Matrix(questions_.picks ? rows.count() : 0, labels)};
  for (int label = 0; label < labels; ++label) {
    if (!flags.empty())
      rows.extras[gold] =
          column_of_classes(questions_.gold, flags[label], quantifier_.by_label[label].classes());
    AddedRows own = estimations_[label].add(rows, source, reread);
    all.roles = std::move(own.roles);
    if (questions_.picks) all.probabilities.col(label) = own.probabilities.col(1);
  }
  for (int row = 0; int& label : all.roles.gold) {
    const auto first = std::ranges::find(flags, 1, [&](const Labels& own) { return own[row]; });
    if (label >= 0) label = static_cast<int>(first - flags.begin());
    ++row;
  }
  return all;
}

AddedRows ModelEstimation::add_from_members(std::vector<Rows> outputs) {
  quantifier_.require_one_label("take the outputs of an ensemble's members");
  // The picked files have the items' columns, and not the members' outputs.
  if (!questions_.gold_file.empty()) picked_.annotate({}, outputs.front());
  return estimations_.front().add_from_members(outputs);
}

Findings ModelEstimation::findings(Notices& notices, bool with_precision, int threads,
                                   const Monitor& monitor) {
  picked_.finish(first_source_, estimations_.front().weightless_rows(), notices);
  const auto findings_of = [&](int label, Notices& own) {
    estimations_[label].allow_for_skipped(picked_.skipped_share());
    Findings found = estimations_[label].findings(own, threads, monitor);
    if (with_precision && found.residual_covariance.size() == 0)
      prepare_precision(found, estimators_[label].pipeline().score_model());
    return found;
  };
  if (quantifier_.by_label.empty()) return findings_of(0, notices);
  std::vector<Notices> told(estimations_.size());
  auto by_label = column_of<std::vector<Findings>>(
      all_items(count_of(told)), [&](int label) { return findings_of(label, told[label]); });
  std::ranges::move(merged_notices(quantifier_.classes(), told), std::back_inserter(notices));
  return merged_findings(std::move(by_label));
}

}  // namespace ordq
