#include "store/model_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/version.hpp"
#include "data/data_options.hpp"
#include "infer/multi_label.hpp"
#include "store/checked_file.hpp"

namespace ordq {
namespace {

/// HDF5 checks only its compressed arrays, and a fit's state is too varied for a schema to vouch
/// for. So the hash covers every name, shape and value.
std::string checksum_of(const Record& record) {
  Key key;
  for (const auto& [path, array] : record.arrays()) {
    if (path == "checksum") continue;
    key = key.with(path, array.values.index(), array.shape.size(),
                   std::span<const std::int64_t>(array.shape));
    if (const auto* reals = std::get_if<Reals>(&array.values)) key = key.with(*reals);
    if (const auto* integers = std::get_if<Integers>(&array.values))
      key = key.with(std::span<const std::int64_t>(*integers));
    if (const auto* texts = std::get_if<Names>(&array.values)) {
      for (const std::string& text : *texts) key = key.with(text);
    }
  }
  return key.hex();
}

// In `aliases/owner`, beside the positions of features.
constexpr int kOfClasses = -1;
constexpr int kOfPredictions = -2;

void add_aliases(const Preprocessor& preprocessor, Record& file) {
  Items owners;
  Names values;
  Names aliases;
  const auto add = [&](int owner, const Aliases& own) {
    for (const auto& [value, alias] : own) {
      if (value == alias) continue;
      owners.push_back(owner);
      values.push_back(value);
      aliases.push_back(alias);
    }
  };
  add(kOfClasses, preprocessor.layout.info.class_aliases);
  for (int j = 0; const Feature& feature : preprocessor.layout.features) add(j++, feature.aliases);
  if (const auto* given = std::get_if<GivenScores>(&preprocessor.encoding))
    add(kOfPredictions, given->aliases);
  if (owners.empty()) return;
  file.set("aliases/owner", owners);
  file.set("aliases/value", values);
  file.set("aliases/alias", aliases);
}

std::map<int, Aliases> aliases_by_owner(const Record& file) {
  std::map<int, Aliases> all;
  if (!file.has("aliases/owner")) return all;
  for (int i = 0; const int owner : file.ints("aliases/owner")) {
    all[owner][file.texts("aliases/value")[i]] = file.texts("aliases/alias")[i];
    ++i;
  }
  return all;
}

void add_intake(const Preprocessor& preprocessor, Record& file) {
  const Dataset& layout = preprocessor.layout;
  add_aliases(preprocessor, file);
  file.set("classes", layout.info.classes);
  file.set("ordered", layout.info.ordered);
  file.set("input/columns", layout.plan.header.names);
  file.set("input/label", layout.plan.label);
  file.set("input/text", layout.text_column);
  file.set("input/numbered", layout.plan.header.numbered);
  file.set("input/sparse", layout.plan.header.sparse);
  file.set("input/format", preprocessor.spec.format);
  file.set("input/table", preprocessor.spec.table);
  file.set("input/separator", std::string(preprocessor.spec.csv.separator ? " " : ""));
  Items columns;
  Items as_words;
  Items category_features;
  Names categories;
  for (const Feature& feature : layout.features) {
    categories.insert(categories.end(), feature.categories.begin(), feature.categories.end());
    category_features.resize(categories.size(), count_of(columns));
    columns.push_back(feature.column);
    as_words.push_back(layout.plan.uses[feature.column] == CellUse::kWords ? 1 : 0);
  }
  file.set("features/column", columns);
  file.set("features/as_words", as_words);
  file.set("features/low", column_of<Reals>(layout.features, &Feature::low));
  file.set("features/high", column_of<Reals>(layout.features, &Feature::high));
  file.set("categories/name", categories);
  file.set("categories/feature", category_features);
  const auto* given = std::get_if<GivenScores>(&preprocessor.encoding);
  file.set("input/other_answers", given != nullptr ? given->other_answers : Names{});
  if (given != nullptr) {
    file.set("encoding/given/columns", given->columns);
    file.set("encoding/given/cuts", given->cuts);
  } else {
    file.set("encoding", std::get<Encoder>(preprocessor.encoding).state());
  }
}

/// The first index of the svmlight file that the model may have been fitted on. Dense features are
/// columns named by their indices, and the encoder lists the indices of sparse ones.
std::optional<int> first_svmlight_index(const Record& file) {
  if (file.integer("input/sparse") != 0) {
    const std::string indices = "encoding/sparse_indices";
    return file.has(indices) && std::ranges::count(file.integers(indices), 0) > 0 ? 0 : 1;
  }
  const Names& columns = file.texts("input/columns");
  const int leading = columns.size() > 1 && columns[1] == "qid" ? 2 : 1;
  if (count_of(columns) <= leading || columns.front() != "label") return std::nullopt;
  const int first = columns[leading] == "0" ? 0 : 1;
  for (int column = leading; column < count_of(columns); ++column) {
    if (columns[column] != std::to_string(first + column - leading)) return std::nullopt;
  }
  return first;
}

Preprocessor intake_in(const Record& file, const std::string& path) {
  const Names& columns = file.texts("input/columns");
  const bool numbered = file.integer("input/numbered") != 0;
  std::map<int, Aliases> aliases = aliases_by_owner(file);
  Dataset layout{.info = {.classes = file.texts("classes"),
                          .ordered = file.integer("ordered") != 0,
                          .class_aliases = aliases[kOfClasses]},
                 .text_column = static_cast<int>(file.integer("input/text")),
                 .plan = {.header = {.names = columns,
                                     .place = {.file = path},
                                     .numbered = numbered,
                                     .sparse = file.integer("input/sparse") != 0,
                                     .first_index = first_svmlight_index(file)},
                          .uses = std::vector(columns.size(), CellUse::kValues),
                          .label = static_cast<int>(file.integer("input/label"))}};
  for (const int column : file.ints("features/column")) {
    if (file.integers("features/as_words")[layout.features.size()] != 0)
      layout.plan.uses[column] = CellUse::kWords;
    layout.features.push_back(
        {.name = columns[column], .aliases = aliases[count_of(layout.features)], .column = column});
    if (!file.has("features/low")) continue;
    layout.features.back().low = file.reals("features/low")[layout.features.size() - 1];
    layout.features.back().high = file.reals("features/high")[layout.features.size() - 1];
  }
  for (int i = 0; const int feature : file.ints("categories/feature"))
    layout.features[feature].categories.push_back(file.texts("categories/name")[i++]);
  DataSpec spec{.format = file.text("input/format"),
                .table = file.text("input/table"),
                .csv = {.header = !numbered}};
  if (!file.text("input/separator").empty()) spec.csv.separator = ' ';
  if (!file.has("encoding/given/columns"))
    return {.layout = layout, .spec = spec, .encoding = Encoder(file.branch("encoding"))};
  GivenScores given{.columns = file.ints("encoding/given/columns"),
                    .labels = file.texts("classes"),
                    .cuts = file.reals("encoding/given/cuts"),
                    .aliases = aliases[kOfPredictions]};
  if (file.has("input/other_answers")) given.other_answers = file.texts("input/other_answers");
  return {.layout = layout, .spec = spec, .encoding = std::move(given)};
}

/// Version 1 has no cell for a prediction that is not a class.
int label_count_in(const Record& file, const Preprocessor& preprocessor) {
  const auto* given = std::get_if<GivenScores>(&preprocessor.encoding);
  return given != nullptr && given->are_predictions()
             ? given->cells()
             : static_cast<int>(file.integer("scores/label_count"));
}

/// The format keeps each warning as the line that the command prints.
Notice stored_warning(std::string_view line) {
  const std::string prefix = warning("").line();
  return warning(std::string(line.substr(line.starts_with(prefix) ? prefix.size() : 0)));
}

/// All but the preprocessor and the warnings.
Record fitted_record(const Quantifier& quantifier) {
  const auto& [method, params, classifier] = quantifier.recipe;
  const Labelled& labelled = quantifier.labelled;
  Record file;
  file.set("recipe/method", method->name);
  file.set("recipe/parameters", params.text());
  file.set("recipe/classifier", classifier.kind->name);
  file.set("recipe/classifier_parameters", classifier.params.text());
  file.set("scorer", quantifier.scorer);
  file.set("representation", quantifier.representation);
  file.set("labelled/training_shares",
           Reals(labelled.training_shares.begin(), labelled.training_shares.end()));
  file.set("labelled/class", labelled.labels);
  file.set("labelled/design_effect", labelled.design_effect);
  if (!labelled.weights.empty()) file.set("survey/weight", labelled.weights);
  if (labelled.probes) {
    file.set("drift/probes/means", labelled.probes->means);
    file.set("drift/probes/variances", labelled.probes->variances);
  }
  if (!labelled.groups.of_item.empty()) {
    file.set("drift/groups/of_item", labelled.groups.of_item);
    file.set("drift/groups/probes", labelled.groups.probes);
  }
  if (quantifier.profile) file.set("drift/features", quantifier.profile->state());
  if (const auto& [mean, variance, rows] = labelled.usual_loss; std::isfinite(rows)) {
    const auto& [parts, gap_rates] = quantifier.inputs;
    file.set("gaps/part", Reals(parts.begin(), parts.end()));
    file.set("gaps/rate", Reals(gap_rates.begin(), gap_rates.end()));
    file.set("gaps/usual_loss", mean);
    file.set("gaps/loss_variance", variance);
    file.set("gaps/rows", rows);
  }
  if (const auto& [means, variances, low, high] = quantifier.label_scale; means.size() > 0) {
    file.set("label/mean", Reals(means.begin(), means.end()));
    file.set("label/variance", Reals(variances.begin(), variances.end()));
    file.set("label/low", low);
    file.set("label/high", high);
  }
  if (const auto& [hashes, file_rows] = quantifier.fingerprints; !hashes.empty()) {
    file.set("fitted/hash", Array{.shape = {std::ssize(hashes)}, .values = hashes});
    file.set("fitted/row", file_rows);
  }
  file.set("scores/labels", labelled.scores.labels);
  file.set("scores/label_count", labelled.scores.label_count);
  file.set("scores/posteriors", labelled.scores.posteriors);
  file.set("scores/features", labelled.scores.features);
  return file;
}

Quantifier fitted_in(const Record& file, Preprocessor preprocessor, const std::string& origin) {
  const Reals& shares = file.reals("labelled/training_shares");
  Recipe recipe;
  try {
    recipe =
        parse_recipe(file.text("recipe/method"), file.text("recipe/parameters"),
                     file.text("recipe/classifier"), file.text("recipe/classifier_parameters"));
  } catch (const InputError&) {
    throw InputError(
        fmt::format("ordq {} wrote the model, with a method or a setting that this one lacks",
                    file.text("ordq")),
        {.file = origin}, "use that ordq or a newer one");
  }
  const int label_count = label_count_in(file, preprocessor);
  Quantifier quantifier{.preprocessor = std::move(preprocessor),
                        .recipe = recipe,
                        .scorer = file.branch("scorer"),
                        .labelled = {.training_shares = vector_of(shares),
                                     .labels = file.ints("labelled/class"),
                                     .scores = {.posteriors = file.matrix("scores/posteriors"),
                                                .labels = file.ints("scores/labels"),
                                                .label_count = label_count,
                                                .features = file.matrix("scores/features")}},
                        .representation = file.branch("representation"),
                        .warnings = column_of<Notices>(file.texts("warnings"), stored_warning)};
  if (file.has("labelled/design_effect"))
    quantifier.labelled.design_effect = file.reals("labelled/design_effect").front();
  if (file.has("survey/weight")) quantifier.labelled.weights = file.reals("survey/weight");
  if (file.has("drift/probes/means"))
    quantifier.labelled.probes = {.means = file.matrix("drift/probes/means"),
                                  .variances = file.matrix("drift/probes/variances")};
  if (file.has("drift/groups/of_item"))
    quantifier.labelled.groups = {.of_item = file.ints("drift/groups/of_item"),
                                  .probes = file.matrix("drift/groups/probes")};
  if (file.has("drift/features/columns")) quantifier.profile.emplace(file.branch("drift/features"));
  if (file.has("label/mean"))
    quantifier.label_scale = {.means = vector_of(file.reals("label/mean")),
                              .variances = vector_of(file.reals("label/variance")),
                              .low = file.reals("label/low").front(),
                              .high = file.reals("label/high").front()};
  if (file.has("fitted/hash"))
    quantifier.fingerprints = {.hashes = file.integers("fitted/hash"),
                               .file_rows = file.ints("fitted/row")};
  if (file.has("gaps/part")) {
    quantifier.inputs = {.parts = vector_of(file.reals("gaps/part")),
                         .gap_rates = vector_of(file.reals("gaps/rate"))};
    quantifier.labelled.usual_loss = {.mean = file.reals("gaps/usual_loss").front(),
                                      .variance = file.reals("gaps/loss_variance").front(),
                                      .rows = file.reals("gaps/rows").front()};
  }
  return quantifier;
}

std::string group_of_label(int label) { return fmt::format("by_label/{}", label); }

void add_labels(const Quantifier& whole, Record& file) {
  Record shared;
  add_intake(whole.preprocessor, shared);
  file.set("shared", std::move(shared));
  file.set("codes/separator", whole.coding.separator);
  file.set("codes/ignored", whole.coding.ignored);
  for (int label = 0; const Quantifier& own : whole.by_label)
    file.set(group_of_label(label++), fitted_record(own));
}

/// Each label's group, together with the shared one, must be a valid model of version 4.
Quantifier labels_in(const Record& file, const std::string& origin) {
  Record shared = file.branch("shared");
  const Record encoding = shared.take("encoding");
  const auto parts =
      column_of<std::vector<Record>>(all_items(count_of(shared.texts("classes"))), [&](int label) {
        Record own = file.branch(group_of_label(label));
        own.set("classes", binary_classes(shared.texts("classes")[label]));
        own.set("warnings", Names{});
        for (const char* name : {"ordq", "checksum"}) own.set(name, file.array(name));
        own.merge(shared);
        require_valid(schema_named(kModelFormat, 4), own, origin, group_of_label(label));
        return own;
      });
  shared.set("encoding", encoding);
  Quantifier whole{.preprocessor = intake_in(shared, origin),
                   .recipe = {},
                   .warnings = column_of<Notices>(file.texts("warnings"), stored_warning),
                   .coding = {.separator = file.text("codes/separator"),
                              .ignored = file.texts("codes/ignored")}};
  for (int label = 0; const Record& own : parts)
    whole.by_label.push_back(fitted_in(own, label_preprocessor(whole, label++), origin));
  return whole;
}

}  // namespace

bool is_model_file(const std::string& path) {
  try {
    return std::filesystem::is_regular_file(path) &&
           CheckedFile(path).schema().format == kModelFormat;
  } catch (const InputError&) {
    return false;
  }
}

void require_model_output(const std::string& path) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::absolute(path).parent_path();
  if (!fs::path(path).has_filename() || access(folder.c_str(), W_OK) != 0)
    throw InputError("cannot write the model there", {.file = path},
                     "give `-o` a file in a folder that exists and that you may write to");
  std::error_code ignored;
  if (!fs::exists(path, ignored) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
  if (is_model_file(path)) return;
  throw InputError("the output exists, and is not a model that this ordq can read", {.file = path},
                   "choose another with `-o`, or remove it");
}

Record model_record(const Quantifier& quantifier) {
  Record file;
  if (quantifier.by_label.empty()) {
    file = fitted_record(quantifier);
    add_intake(quantifier.preprocessor, file);
  } else {
    add_labels(quantifier, file);
  }
  file.set("ordq", version());
  file.set("warnings", lines_of(quantifier.warnings, as_flag));
  file.set("checksum", checksum_of(file));
  return file;
}

void write_model(const std::string& path, const Quantifier& quantifier) {
  Record file = model_record(quantifier);
  write_checked(path, schema_named(kModelFormat, quantifier.by_label.empty() ? 4 : 5), file);
}

Quantifier read_model(const std::string& path) {
  return quantifier_in(CheckedFile(path, kModelFormat).read_valid(), path);
}

Quantifier quantifier_in(const Record& file, const std::string& origin) {
  if (file.text("checksum") != checksum_of(file))
    throw InputError("the model is damaged, or was changed: its checksum is wrong",
                     {.file = origin}, "copy it again, or run `ordq fit` again");
  if (file.has("codes/separator")) return labels_in(file, origin);
  return fitted_in(file, intake_in(file, origin), origin);
}

}  // namespace ordq
