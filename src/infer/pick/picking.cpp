#include "infer/pick/picking.hpp"

#include "data/annotations.hpp"
#include "infer/question_options.hpp"
#include "table/column_profile.hpp"

namespace ordq {
namespace {

std::optional<int> aimed_class(const std::string& aim, const KnownValues& classes) {
  if (aim.empty()) return std::nullopt;
  if (const std::optional<int> found = classes.find(aim)) return found;
  throw InputError(ticked(aim) + " is not a class", {},
                   suggest(aim, classes.names(), "aim at one of"));
}

/// The model's own estimate says what is known without new labels, if it allows for drift or has
/// been checked by earlier ones.
class ModelPicking : public Picking {
 public:
  ModelPicking(const Quantifier& model, PickSettings settings, const std::string& source)
      : model_(model),
        settings_(std::move(settings)),
        aim_(aimed_class(settings_.aim, model.known_classes())),
        estimators_(estimators_of(model, settings_.questions)),
        estimation_(model, estimators_, {source}),
        bands_(model.classes(), model.is_ordered(), aim_),
        picker_(aim_) {}

  [[nodiscard]] const Preprocessor& preprocessor() const override { return model_.preprocessor; }
  [[nodiscard]] std::vector<ExtraColumn> extras() const override {
    return extra_columns(settings_.questions);
  }

  void add(const Rows& rows, const Rereading& reread) override {
    take(estimation_.add(rows, 0, reread));
  }
  void add_from_members(const std::vector<Rows>& outputs) override {
    take(estimation_.add_from_members(outputs));
  }

  Picked finish(Notices& notices, int threads, const Monitor& monitor) override {
    const Findings findings = estimation_.findings(notices, false, threads, monitor);
    if (!settings_.questions.has_gold() &&
        estimators_.front().pipeline().recipe().assumptions().shift != Shift::kAny)
      return picker_.pick(settings_.budget, bands_.variances(), {});
    const Items classes = aim_ ? Items{*aim_} : all_items(count_of(model_.classes()));
    Matrix present(findings.samples.size(), classes.size());
    for (int i = 0; const SampleKey& key : findings.order.keys) {
      for (Index column = 0; const int j : classes) {
        const bool is_label = !findings.by_label.empty();
        const Findings& own = is_label ? findings.by_label[j] : findings;
        present(key.number, column++) =
            own.samples[i].distribution.joint.covariance.diagonal()[is_label ? 1 : j];
      }
      ++i;
    }
    return picker_.pick(settings_.budget, bands_.variances(), present);
  }

 private:
  void take(const AddedRows& added) { picker_.add(bands_.add(added.probabilities), added.roles); }

  const Quantifier& model_;
  PickSettings settings_;
  std::optional<int> aim_;
  Estimators estimators_;
  ModelEstimation estimation_;
  ProbabilityBands bands_;
  Picker picker_;
};

/// Reads the posteriors as features, or the first predictions as text.
Preprocessor preprocessor_of_scores(const PickSettings& settings) {
  Dataset layout{.text_column = settings.predictions.empty() ? -1 : 0};
  Names& names = layout.plan.header.names;
  names = settings.predictions.empty() ? settings.posteriors : Names{settings.predictions.front()};
  for (int column = 0; const std::string& name : settings.posteriors)
    layout.features.push_back({.name = name, .column = column++});
  layout.plan.label = count_of(names);
  names.emplace_back();
  layout.plan.uses.assign(names.size(), CellUse::kValues);
  GivenScores given{.columns = all_items(count_of(settings.posteriors)),
                    .labels = settings.posteriors};
  if (given.columns.size() == 1) {
    given.columns.insert(given.columns.begin(), -1);
    given.labels.insert(given.labels.begin(), "not " + given.labels.front());
  }
  return {.layout = std::move(layout), .spec = {}, .encoding = std::move(given)};
}

/// Without a model, the scores are taken as they are, and labels may be in any words.
class ScorePicking : public Picking {
 public:
  ScorePicking(PickSettings settings, std::string source)
      : settings_(std::move(settings)),
        source_(std::move(source)),
        preprocessor_(preprocessor_of_scores(settings_)),
        earlier_(settings_.questions.gold_file),
        labels_(categories_of(earlier_.labels().columns.front()).names),
        roles_(settings_.questions, labels_, no_scale_),
        picker_(KnownValues(labels_).find(settings_.aim)) {
    if (!settings_.posteriors.empty()) posteriors_.emplace(given().labels, false, aimed_column());
  }

  [[nodiscard]] const Preprocessor& preprocessor() const override { return preprocessor_; }
  [[nodiscard]] std::vector<ExtraColumn> extras() const override {
    std::vector<ExtraColumn> extras = extra_columns(settings_.questions);
    for (std::size_t i = 1; i < settings_.predictions.size(); ++i)
      extras.push_back({.option = "predictions", .name = settings_.predictions[i]});
    return extras;
  }

  void add(const Rows& rows, const Rereading& reread) override {
    const std::size_t of_questions = extra_columns(settings_.questions).size();
    const BandedRows banded =
        posteriors_ ? posteriors_->add(given().read(rows)) : add_answers(rows, of_questions);
    if (settings_.questions.gold_file.empty())
      return picker_.add(banded, roles_.read(rows, 0, reread));
    Rows own = rows;
    own.extras.resize(of_questions);
    earlier_.annotate(preprocessor_.layout, own);
    picker_.add(banded, roles_.read(own, 0, reread));
  }
  void add_from_members(const std::vector<Rows>& outputs) override { add(outputs.front(), {}); }

  Picked finish(Notices& notices, int /*threads*/, const Monitor& /*monitor*/) override {
    earlier_.finish(source_, roles_.weightless_rows(), notices);
    // Without any scores, the worst case is a class of one half.
    BandVariances bands{.classes = {""}, .variances = Matrix::Constant(1, 1, 0.25)};
    if (posteriors_) bands = posteriors_->variances();
    if (!settings_.predictions.empty()) bands = answers_.variances(settings_.aim);
    return picker_.pick(settings_.budget, bands, {});
  }

 private:
  [[nodiscard]] const GivenScores& given() const {
    return std::get<GivenScores>(preprocessor_.encoding);
  }

  /// A single column is the probability of either of two classes, and `p_low` that of `low`.
  [[nodiscard]] std::optional<int> aimed_column() const {
    if (settings_.posteriors.size() == 1) return 1;
    if (settings_.aim.empty()) return std::nullopt;
    for (int column = 0; const std::string& name : settings_.posteriors) {
      if (casefold(name).ends_with('_' + casefold(settings_.aim))) return column;
      ++column;
    }
    return aimed_class(settings_.aim, settings_.posteriors);
  }

  BandedRows add_answers(const Rows& rows, std::size_t first_extra) {
    if (settings_.predictions.empty())
      return {.bands = Partition(rows.count()), .keys = Reals(rows.count())};
    std::vector<Documents> answers{rows.texts};
    for (const Column& column : std::span(rows.extras).subspan(first_extra))
      answers.push_back(
          column_of<Documents>(all_items(rows.count()), [&](int row) { return column.text(row); }));
    return answers_.add(answers);
  }

  PickSettings settings_;
  std::string source_;
  Preprocessor preprocessor_;
  PickedLabels earlier_;
  Names labels_;
  LabelScale no_scale_;
  RoleReader roles_;
  std::optional<ProbabilityBands> posteriors_;
  AnswerBands answers_;
  Picker picker_;
};

}  // namespace

OptionTable pick_options(PickSettings& settings) {
  OptionTable questions = options_named({"by", "date_order", "weight", "gold_file"},
                                        question_options(settings.questions));
  questions.front().help =
      "Aim at each value of this column, or each combination of several, as a sample of `estimate`";
  questions.back().help = "An earlier pick with its labels, whose rows are not picked again";
  return OptionTable{
             {.name = "rows",
              .field = &settings.budget.rows,
              .help = "How many rows to pick",
              .range = {.low = 1, .high = 10'000'000},
              .excludes = {"width"}},
             {.name = "width",
              .field = &settings.budget.width,
              .help = "Pick as many rows as 95% intervals of this width should need, such as 0.05 "
                      "for five points",
              .range = {.low = 0, .high = 0.999, .open_low = true}},
             {.name = "class_name",
              .field = &settings.aim,
              .help = "Aim at the share of this class",
              .flag = "--class",
              .placeholder = "NAME",
              .default_text = "all classes"}} +
         questions +
         OptionTable{{.name = "posteriors",
                      .field = &settings.posteriors,
                      .help = "Without a model: columns of class probabilities",
                      .is_column = true,
                      .excludes = {"predictions"}},
                     {.name = "predictions",
                      .field = &settings.predictions,
                      .help = "Without a model: columns of other models' labels, in any words",
                      .is_column = true},
                     {.name = "seed",
                      .field = &settings.budget.seed,
                      .help = "The source of the random choice",
                      .default_text = "1"}};
}

std::unique_ptr<Picking> Picking::start(const Quantifier* model, PickSettings settings,
                                        const std::string& source) {
  Problems problems;
  check_options(pick_options, settings, problems);
  const bool has_scores = !settings.posteriors.empty() || !settings.predictions.empty();
  if (settings.budget.rows == 0 && !settings.budget.width)
    problems.add("it is not said how many rows to pick", {},
                 "give " + option("rows") + " or " + option("width"));
  if (model != nullptr && has_scores)
    problems.add("the model knows which columns hold its scores", {},
                 "remove " + option(settings.posteriors.empty() ? "predictions" : "posteriors"));
  if (model == nullptr && !has_scores && !settings.aim.empty())
    problems.add("nothing tells where the class " + ticked(settings.aim) + " is likely", {},
                 "give a model, " + option("posteriors") + " or " + option("predictions"));
  problems.throw_if_any();
  Questions& questions = settings.questions;
  questions.picks = true;
  questions.target = name_of(Target::kRows);
  questions = questions.checked(model != nullptr ? model->joint_classes() : 2);
  if (model == nullptr) return std::make_unique<ScorePicking>(std::move(settings), source);
  return std::make_unique<ModelPicking>(*model, std::move(settings), source);
}

}  // namespace ordq
