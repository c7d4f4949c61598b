#include "infer/estimation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "data/classes.hpp"
#include "infer/comparisons.hpp"
#include "infer/gold_selection.hpp"
#include "infer/multi_label.hpp"
#include "infer/precision.hpp"

namespace ordq {
namespace {

void allow_for_selection(double unrepresented, SampleEstimate& sample) {
  if (unrepresented == 0 || sample.gold == sample.size) return;
  sample.distribution.allow_for({.left_out = unrepresented});
  sample.warnings.push_back(
      fmt::format("the gold rows are no random draw, so its intervals allow for {:.2g}% of it to "
                  "be of any class",
                  100 * unrepresented));
}

std::string examples_of(const UnseenValues& unseen, const Names& features) {
  constexpr int kMostColumns = 3;
  std::string text;
  for (const auto& [feature, values] : unseen | std::views::take(kMostColumns))
    text += fmt::format("; column {} has {}", ticked(features[feature]), listed(values));
  return text;
}

}  // namespace

Estimation::Estimation(const Quantifier& quantifier, const Estimator& estimator, Names sources)
    : quantifier_(quantifier),
      estimator_(estimator),
      questions_(estimator.pipeline().questions()),
      by_(dividing_columns(questions_)),
      quantities_(quantities_of(quantifier.known_classes(), quantifier.is_ordered(), questions_,
                                quantifier.label_scale)),
      sources_(std::move(sources)),
      roles_(questions_, quantifier.known_classes(), quantifier.label_scale),
      evidence_(estimator.pipeline().no_evidence()),
      deviations_(quantifier.label_scale) {
  if (questions_.has_gold()) own_labels_.emplace(quantifier.fingerprints);
  if (!questions_.items) return;
  if (quantifier.labelled.scores.label_count == 0)
    throw InputError("method " + ticked(quantifier.recipe.method->name) +
                         " has no classifier, so the rows have no probabilities",
                     {}, "fit again without " + option("method"));
  items_ =
      std::make_shared<ItemProbabilities>(quantifier.classes(), by_.empty() ? Names{} : sources_);
}

RowRoles Estimation::roles_of(const Rows& rows, int source, const Rereading& reread) {
  RowRoles roles = roles_.read(rows, source, reread);
  if (!roles.weights.empty())
    doubts_.add_weights(rows.source, rows.extras[by_.size()].name, roles.weights);
  if (own_labels_) roles.labelled_items = own_labels_->recognise(rows, roles.gold);
  deviations_.add(roles);
  return roles;
}

AddedRows Estimation::add(const Rows& rows, int source, const Rereading& reread) {
  RowRoles roles = roles_of(rows, source, reread);
  Matrix probabilities = estimator_.add(rows, roles, evidence_);
  if (items_) items_->add(probabilities, roles, source);
  missing_ += rows.missing();
  unseen_.insert(rows.unseen.begin(), rows.unseen.end());
  if (std::holds_alternative<Encoder>(quantifier_.preprocessor.encoding)) doubts_.add(rows);
  other_answers_ += quantifier_.preprocessor.count_other_answers(rows);
  return {.roles = std::move(roles), .probabilities = std::move(probabilities)};
}

AddedRows Estimation::add_from_members(const std::vector<Rows>& outputs) {
  RowRoles roles = roles_of(outputs.front(), 0, {});
  ScoredRows scored = estimator_.scored_by_members(outputs);
  evidence_.add(scored, all_items(outputs.front().count()), roles);
  if (items_) items_->add(scored.probabilities, roles, 0);
  return {.roles = std::move(roles), .probabilities = std::move(scored.probabilities)};
}

GoldOrigin Estimation::gold_origin() const {
  const Overlap overlap = own_labels_ ? own_labels_->overlap() : Overlap::kNone;
  if (overlap == Overlap::kNone)
    return evidence_.has_gold_weights() ? GoldOrigin::kDrawn : GoldOrigin::kUnverified;
  if (own_labels_->last_position() >= count_of(quantifier_.labelled.labels))
    throw InputError("the model was fitted on these gold rows, and has no held-out scores of them",
                     {}, "fit it with " + option("param", {"folds=5"}) + " in place of a hold-out");
  return overlap == Overlap::kSame ? GoldOrigin::kLabelledSet : GoldOrigin::kFitted;
}

void Estimation::add_deviations(Findings& findings) const {
  // The parts of a population differ from it, even if nothing has shifted.
  const LabelDeviations::Training training{
      .shares = quantifier_.labelled.training_shares,
      .class_sizes = findings.class_sizes,
      .is_like_samples =
          findings.samples.size() == 1 && quantifier_.recipe.assumptions().shift == Shift::kNone};
  for (int i = 0; SampleEstimate & sample : findings.samples)
    sample.deviation = deviations_.of(findings.order.keys[i++].number, sample, training);
}

Findings Estimation::findings(Notices& notices, int threads, const Monitor& monitor) {
  Findings found{.quantities = quantities_,
                 .level = questions_.chosen_level(),
                 .by = by_,
                 .order = by_.empty() ? in_given_order(sources_) : roles_.grouping().order()};
  const Items references =
      questions_.against.empty() ? Items{} : references_in(found.order, questions_.against);
  if (roles_.clusters() == 1 && questions_.is_about_population())
    throw InputError("all rows are in one cluster, which says nothing of a population of them", {},
                     "give " + option("cluster") + " a column with several values");
  estimator_.pipeline().finish(evidence_, gold_origin());
  const Reals unrepresented = unrepresented_shares(evidence_, found.order.keys);
  found.pooling = estimator_.pipeline().pooling(evidence_, found.order);
  found.is_series = by_.empty() ? questions_.asks_for_series() || !questions_.pools()
                                : !found.order.time_columns.empty();
  found.samples = estimator_.infer(evidence_, found.order, threads, monitor);
  for (int i = 0; SampleEstimate & sample : found.samples)
    allow_for_selection(std::max(unrepresented[i++], skipped_), sample);
  found.class_sizes = estimator_.pipeline().score_model().class_sizes();
  if (questions_.is_joint()) add_deviations(found);
  derive(found, references);
  if (questions_.ranks) rank_samples(found);
  if (items_) items_->adjust(found.order.keys, found.samples);
  found.items = items_;
  if (questions_.report) prepare_precision(found, estimator_.pipeline().score_model());
  std::ranges::move(notices_on_rows(found), std::back_inserter(notices));
  std::ranges::move(notices_on_design(), std::back_inserter(notices));
  std::ranges::move(notices_on_questions(found), std::back_inserter(notices));
  return found;
}

Notices Estimation::notices_on_rows(const Findings& findings) const {
  Notices notices = roles_.grouping().warn_of_timestamps();
  const Names features = names_of(quantifier_.preprocessor.layout.features);
  for (const std::string& column : by_) {
    if (position_in(features, column, casefold))
      notices.push_back(warning(
          ticked(column) + " is one of the model's features, which distorts a comparison by it" +
          clause("; fit again with ", "drop")));
  }
  if (!questions_.gold.empty() && std::ranges::none_of(findings.samples, &SampleEstimate::gold))
    notices.push_back(warning("column " + ticked(questions_.gold) + " holds no gold label"));
  std::ranges::move(doubts_.notices(), std::back_inserter(notices));
  if (missing_ > 0) notices.push_back(note(filled_in(missing_) + examples_of(unseen_, features)));
  if (const std::string text = other_answers_.text(); !text.empty()) notices.push_back(note(text));
  if (weightless_rows() > 0)
    notices.push_back(omission(counted(weightless_rows(), "row") + " of weight 0 left out"));
  return notices;
}

Notices Estimation::notices_on_design() const {
  Notices notices;
  if (const Names lonely = pick(roles_.strata(), evidence_.survey().lonely_strata());
      !lonely.empty())
    notices.push_back(warning(fmt::format(
        "only one {} is in the {} {}, so it is compared with the mean of all strata, which "
        "overstates its variance; merge such a stratum with a similar one",
        questions_.cluster.empty() ? "row" : "cluster", lonely.size() > 1 ? "strata" : "stratum",
        listed(lonely))));
  if (quantifier_.recipe.assumptions().shift == Shift::kNone && questions_.has_subgroups() &&
      !questions_.has_gold())
    notices.push_back(warning(option("shift", {"none"}) +
                              " holds for the whole population only, so the intervals of its parts "
                              "allow for drift; gold labels in each part narrow them"));
  return notices;
}

Notices Estimation::notices_on_questions(const Findings& findings) const {
  Notices notices = findings.order.notices;
  const auto note_if = [&](bool applies, const Message& message) {
    if (applies) notices.push_back(note(message));
  };
  note_if(quantities_.mean_is_of_ranks,
          "for the mean, the classes count as 1 to " + std::to_string(quantities_.classes()) +
              (cuts_between(quantifier_.classes()).empty()
                   ? Message()
                   : "; for one in the label's own unit, fit again on its numbers with " +
                         option("cuts")));
  const Vector codes = quantities_.coefficients.bottomRows<1>();
  note_if(quantities_.mean_is_of_codes,
          fmt::format("for the mean, the classes count as {}", fmt::join(codes, ", ")));
  const bool has_gold = std::ranges::any_of(findings.samples, &SampleEstimate::gold);
  note_if(questions_.pools() && findings.pooling.empty(),
          findings.samples.size() == 1
              ? "there is only one sample, so nothing is pooled"
              : "under this model only gold labels can inform other samples, so nothing is pooled");
  note_if(!findings.pooling.empty() && !has_gold && !quantifier_.recipe.method->assumptions,
          "pooling has its own model of the classifier's scores, which replaces the method");
  note_if(!questions_.picks && questions_.target == name_of(Target::kRows) &&
              findings.target() != Target::kRows,
          "the bootstrap's intervals are for the population; they hold the shares of these rows "
          "too, and are wider than those need");
  const bool groups_would_teach = quantifier_.recipe.assumptions().shift == Shift::kAny &&
                                  !evidence_.was_fitted_on_gold() && !questions_.picks &&
                                  quantifier_.labelled.groups.of_item.empty() &&
                                  findings.samples.size() > 1;
  const ColumnPlan& labelled_file = quantifier_.preprocessor.layout.plan;
  for (const std::string& column : questions_.by) {
    const std::optional<int> position = position_in(labelled_file.header.names, column, casefold);
    note_if(groups_would_teach && position && *position != labelled_file.label,
            "the labelled file also has " + ticked(column) +
                "; the model learns how such samples differ if you fit it again" +
                clause(" with ", "group", {column}));
  }
  return notices;
}

Findings with_mean_and_changes(Findings findings, const Quantifier& quantifier,
                               Questions questions) {
  for (int label = 0; Findings & own : findings.by_label)
    own = with_mean_and_changes(std::move(own), quantifier.by_label[label++], questions);
  if (!findings.by_label.empty()) return merged_findings(std::move(findings.by_label));
  const std::vector<SampleKey>& keys = findings.order.keys;
  const Questions asked = questions;
  questions.mean = questions.mean || (quantifier.is_ordered() &&
                                      !position_in(findings.quantities.names, "mean", casefold));
  findings.quantities = quantities_of(quantifier.known_classes(), quantifier.is_ordered(),
                                      questions, quantifier.label_scale);
  if (questions.against.empty() && findings.is_series && keys.back().series + 1 < count_of(keys))
    questions.against = "previous";
  if (questions.mean == asked.mean && questions.against == asked.against) return findings;
  derive(findings,
         questions.against.empty() ? Items{} : references_in(findings.order, questions.against));
  if (questions.ranks) rank_samples(findings);
  return findings;
}

}  // namespace ordq
