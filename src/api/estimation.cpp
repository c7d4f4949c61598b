#include "api/estimation.hpp"

#include <algorithm>
#include <filesystem>

#include "core/parallel.hpp"
#include "data/annotations.hpp"
#include "infer/joint/derived.hpp"
#include "infer/joint/gold.hpp"
#include "infer/joint/pooling.hpp"

namespace ordq::api {
namespace {

DataSpec reading_spec(DataSpec spec, const DataSpec& given) {
  if (!given.format.empty()) spec.format = given.format;
  if (given.csv.separator) spec.csv.separator = given.csv.separator;
  if (given.csv.decimal) spec.csv.decimal = given.csv.decimal;
  if (!given.table.empty()) spec.table = given.table;
  spec.csv.encoding = given.csv.encoding;
  spec.csv.sheet = given.csv.sheet;
  return spec;
}

/// `moved` is its new place, if it has one. The revision stays the model's.
std::optional<PretrainedEncoder> pretrained_encoder(const Preprocessor& preprocessor,
                                                    const std::string& moved) {
  std::optional<PretrainedEncoder> encoder = preprocessor.pretrained();
  if (moved.empty()) return encoder;
  if (!encoder)
    throw InputError("the model has no pretrained encoder", {}, "remove " + option("encoder"));
  encoder->name = PretrainedEncoder::named(moved).name;
  return encoder;
}

}  // namespace

std::vector<ExtraColumn> extra_columns(const Questions& questions) {
  auto extras = column_of<std::vector<ExtraColumn>>(questions.by, ByColumn::column_to_read);
  if (!questions.weight.empty())
    extras.push_back({.option = "weight", .name = questions.weight, .use = CellUse::kValues});
  if (!questions.gold.empty()) extras.push_back({.option = "gold", .name = questions.gold});
  return extras;
}

Estimation::Estimation(const Quantifier& quantifier, const Estimator& estimator, Names sources)
    : quantifier_(quantifier),
      estimator_(estimator),
      questions_(estimator.questions()),
      quantities_(quantities_of(quantifier.classes(), quantifier.is_ordered(), questions_)),
      sources_(std::move(sources)),
      grouping_(questions_),
      doubts_(quantifier.preprocessor.layout.features) {}

RowRoles Estimation::roles_of(const Rows& rows, int source, const Rereading& reread) {
  RowRoles roles{.samples = questions_.by.empty() ? Partition(rows.count(), source)
                                                  : grouping_.samples_of(rows, reread)};
  if (!questions_.weight.empty())
    roles.weights =
        weights_in(rows.source, rows.extras[questions_.by.size()], all_items(rows.count()));
  if (!questions_.gold.empty())
    roles.gold = gold_labels_in(rows.source, rows.extras.back(), quantifier_.classes());
  weightless_ += std::ranges::count(roles.weights, 0.0);
  return roles;
}

void Estimation::add(const Rows& rows, int source, const Rereading& reread) {
  estimator_.add(rows, roles_of(rows, source, reread), sums_);
  missing_ += rows.missing();
  if (std::holds_alternative<Encoder>(quantifier_.preprocessor.encoding)) doubts_.add(rows);
  other_answers_ += quantifier_.preprocessor.count_other_answers(rows);
}

void Estimation::add_from_members(const std::vector<Rows>& outputs) {
  estimator_.add_from_members(outputs, roles_of(outputs.front(), 0, {}), sums_);
}

Findings Estimation::findings(Notices& notices, int threads, const Monitor& monitor) {
  Findings found{.quantities = quantities_,
                 .level = questions_.interval_options().level,
                 .by = questions_.by,
                 .pooling = questions_.pooling,
                 .order = questions_.by.empty() ? in_given_order(sources_) : grouping_.order()};
  const Items references =
      questions_.against.empty() ? Items{} : references_in(found.order, questions_.against);
  const std::vector<SampleKey>& keys = found.order.keys;
  found.is_series =
      questions_.asks_for_series() ||
      (questions_.pooling.empty() && (found.order.is_calendar || questions_.by.empty()));
  if (keys.size() == 1) found.pooling.clear();
  found.samples.resize(keys.size());
  const auto estimate = [&](int i) {
    found.samples[i] =
        estimator_.estimate(sums_, keys[i].number, keys[i].name, !found.pooling.empty());
  };
  if (keys.size() == 1 && !monitor) {
    estimate(0);
  } else {
    for_each_monitored(count_of(keys), threads, estimate, "estimating", monitor);
  }
  if (questions_.interval_options().joint) revise(found);
  derive(found, references);
  add_notices(found, notices);
  return found;
}

void Estimation::revise(Findings& findings) const {
  std::vector<SampleEstimate>& samples = findings.samples;
  const std::vector<SampleKey>& keys = findings.order.keys;
  if (!findings.pooling.empty()) {
    findings.shared_errors =
        pool_samples(samples, keys, sums_, estimator_.score_model(), questions_);
    return;
  }
  for (int i = 0; SampleEstimate & sample : samples) {
    if (const int number = keys[i++].number; sample.gold > 0)
      correct_by_gold(sample, GoldRows(sums_, number, sample.shares.size()),
                      estimator_.score_model(), findings.level);
  }
  findings.shared_errors = errors_of_labelled_set(samples, estimator_.class_sizes());
}

void Estimation::add_notices(const Findings& findings, Notices& notices) const {
  const auto add_if = [&](bool applies, const Notice& notice) {
    if (applies) notices.push_back(notice);
  };
  std::ranges::copy(grouping_.warn_of_timestamps(), std::back_inserter(notices));
  for (const std::string& column : questions_.by) {
    add_if(position_in(names_of(quantifier_.preprocessor.layout.features), column, casefold)
               .has_value(),
           warning(ticked(column) +
                   " is one of the model's features, which distorts a comparison by it" +
                   clause("; fit again with ", "drop")));
  }
  if (!questions_.gold.empty() && std::ranges::none_of(findings.samples, &SampleEstimate::gold))
    notices.push_back(warning("column " + ticked(questions_.gold) + " holds no gold label"));
  std::ranges::move(doubts_.notices(), std::back_inserter(notices));
  if (missing_ > 0) notices.push_back(note(filled_in(missing_)));
  add_if(!other_answers_.text().empty(), note(other_answers_.text()));
  if (weightless_ > 0)
    notices.push_back(omission(counted(weightless_, "row") + " of weight 0 left out"));
  if (quantities_.mean_is_of_ranks)
    notices.push_back(
        note("for the mean, the classes count as 1 to " + std::to_string(quantities_.classes())));
  add_if(findings.pooling != questions_.pooling,
         note("there is only one sample, so nothing is pooled"));
  add_if(!findings.pooling.empty() && !quantifier_.recipe.method->diagnoses,
         note("pooling has its own model of the classifier's scores, which replaces the method"));
  if (!questions_.asks_for_series() || findings.by.empty()) return;
  if (const std::optional<int> time = findings.order.time_column) {
    add_if(
        findings.by.size() > 1 && !findings.order.is_calendar,
        note("column " + ticked(findings.by[*time]) + " is taken for the time, as it comes last"));
  } else {
    notices.push_back(
        note("no column of " + option("by") +
             " holds dates or numbers, so the samples are taken in the order in which "
             "they first appear"));
  }
}

Findings estimate_files(const Quantifier& quantifier, const EstimateRequest& request,
                        Notices& notices) {
  check_questions(request.questions, count_of(quantifier.classes()));
  const UnlabelledReader reader(
      quantifier.preprocessor.layout, reading_spec(quantifier.preprocessor.spec, request.reading),
      {.extras = extra_columns(request.questions), .ignores_others = true});
  const Rereading reread = [&](const std::function<void(const Rows&)>& take) {
    for (Notices repeated; const std::string& file : request.files) {
      if (file != "/dev/stdin" && std::filesystem::is_regular_file(file))
        reader.read_parts(file, repeated, take);
    }
  };
  const Estimator estimator(quantifier, request.questions);
  Estimation estimation(quantifier, estimator, request.names);
  const std::optional<PretrainedEncoder> encoder =
      pretrained_encoder(quantifier.preprocessor, request.reading.encoder);
  Status reading{.phase = "reading"};
  for (int number = 0; number < count_of(request.files); ++number) {
    reader.read_parts(request.files[number], notices, [&](const Rows& rows) {
      if (encoder) {
        Rows embedded = rows;
        embedded.embeddings = embed(*encoder, rows.texts, request.threads, request.monitor);
        estimation.add(embedded, number, reread);
      } else {
        estimation.add(rows, number, reread);
      }
      reading.rows += rows.count();
      if (request.monitor) request.monitor(reading);
    });
  }
  Findings findings = estimation.findings(notices, request.threads, request.monitor);
  notices.insert(notices.end(), quantifier.warnings.begin(), quantifier.warnings.end());
  return findings;
}

Findings with_mean_and_changes(Findings findings, const Quantifier& quantifier,
                               Questions questions) {
  const std::vector<SampleKey>& keys = findings.order.keys;
  questions.mean = questions.mean || (quantifier.is_ordered() &&
                                      !position_in(findings.quantities.names, "mean", casefold));
  findings.quantities = quantities_of(quantifier.classes(), quantifier.is_ordered(), questions);
  if (questions.against.empty() && findings.is_series && keys.back().series + 1 < count_of(keys))
    questions.against = "previous";
  derive(findings,
         questions.against.empty() ? Items{} : references_in(findings.order, questions.against));
  return findings;
}

}  // namespace ordq::api
