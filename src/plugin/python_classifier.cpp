#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "classify/trees/forest.hpp"
#include "plugin/inspector.hpp"

namespace ordq {
namespace {

constexpr const char* kNotExportable =
    "a model file holds no code, and the classifier cannot be kept as numbers: ";

Record rows_at(const Features& features, ItemsView items) {
  const Scores chosen = kinds::features_of(features, items);
  return python_rows(chosen.features, chosen.sparse_features);
}

class PythonClassifier final : public Classifier {
 public:
  PythonClassifier(Plugin plugin, Record state)
      : plugin_(std::move(plugin)), state_(std::move(state)) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    PythonWorker& worker = plugin_.worker();
    worker.hold(name_, [&] {
      return PythonCall{.function = "methods.unpickle",
                        .arguments = state_.branch("fit"),
                        .seconds = plugin_.timeout};
    });
    PythonCall call{.function = "classifiers.score",
                    .arguments = state_.branch("scoring"),
                    .held = {{"classifier", name_}},
                    .seconds = plugin_.timeout};
    call.arguments.set("rows", rows_at(features, items));
    return scores_from(worker.call(std::move(call)).matrix("posteriors"));
  }

 private:
  Plugin plugin_;
  Record state_;
  Key name_ = fresh_name();
};

Record fit_in_python(const Plugin& plugin, const TrainingSet& set, const Params& params,
                     const Key& seed) {
  Record state;
  state.set("fit", plugin.worker().call(plugin.fitting("classifiers.fit", params, seed,
                                                       rows_at(set.features, set.items),
                                                       set.strata.labels)));
  state.set("scoring/seed", python_seed(seed));
  state.set("scoring/classes", set.strata.classes);
  return state;
}

double cost_in_python(const ProblemSize& size, const Params& /*params*/) {
  return 0.05 + 1e-6 * size.items * size.features;
}

/// From the nodes as exporting.py lists them.
Record forest_state(const Record& nodes) {
  constexpr double kItemsPerLeaf = 1 << 30;  // A leaf holds whole counts.
  const Matrix shares = nodes.matrix("shares");
  const Reals& thresholds = nodes.reals("thresholds");
  PackedTrees trees;
  for (int leaf = 0, node = 0; const int feature : nodes.ints("features")) {
    const double threshold = thresholds.at(node++);
    if (feature >= 0) {
      trees.add_cut(feature, threshold);
      continue;
    }
    const auto own = shares.row(leaf++);
    Labels labels = all_items(count_of(own));
    std::erase_if(labels, [&](int label) { return own[label] == 0; });
    trees.add_leaf(labels, column_of<Items>(labels, [&](int label) {
                     return static_cast<int>(std::lround(kItemsPerLeaf * own[label]));
                   }));
  }
  return trees.state(Vector::Ones(shares.cols()));
}

/// The numbers are kept only if they give the plug-in's own posteriors of its training items.
Record fit_and_export(const Plugin& plugin, const Params& setting, const TrainingSet& set,
                      const Params& /*params*/, const Key& seed) {
  constexpr double kTolerance = 1e-5;  // A plug-in may compute in single precision.
  Record answer = plugin.worker().call(plugin.fitting(
      "exporting.fit", setting, seed, rows_at(set.features, set.items), set.strata.labels));
  if (!answer.has("obstacle")) {
    Record state =
        answer.has("network/layers") ? answer.take("network") : forest_state(answer.take("trees"));
    const Matrix theirs = answer.matrix("posteriors");
    const Matrix ours = kinds::exported_classifier(plugin.target)
                            .restore(state)
                            ->score(set.features, set.items)
                            .posteriors;
    if (ours.cols() == theirs.cols() && ((ours - theirs).array().abs() <= kTolerance).all())
      return state;
    answer.set("obstacle", "its posteriors do not follow from its coefficients or trees alone");
  }
  throw std::runtime_error(kNotExportable + answer.text("obstacle"));
}

}  // namespace

void refuse_if_not_exportable(std::string_view failure) {
  if (const std::size_t start = failure.find(kNotExportable); start != std::string_view::npos)
    throw InputError(std::string(failure.substr(start)), {},
                     "fit on its held-out probabilities with " + option("posteriors") +
                         ", or give an instance of it to `ordq.Quantifier` in Python");
}

const ClassifierKind& exporting_classifier(const std::string& target, const Names& pairs) {
  Plugin plugin{.target = target, .timeout = kUsualTimeout};
  Params setting;
  for (const std::string& pair : pairs) {
    const std::size_t sign = pair.find('=');
    const std::string& key = plugin.arguments.emplace_back(trim(pair.substr(0, sign)));
    // `folds_` is the constructor's `folds`, as in a job.
    plugin.keywords.push_back(key.substr(0, key.size() - (key.ends_with('_') ? 1 : 0)));
    setting.set(key, nlohmann::json(trim(pair.substr(sign + 1))).dump());
  }
  Inspector inspector(".");
  const auto& [found, keywords] = inspector.inspect(plugin, {}, {});
  if (!found.fault.empty()) throw InputError(found.fault, {}, "mend the plug-in");
  for (const std::string& key : plugin.keywords) {
    if (keywords && !position_in(*keywords, key))
      throw InputError(fmt::format("{} takes no argument {}", ticked(target), ticked(key)), {},
                       suggest(key, *keywords, "its arguments are"));
  }
  const std::string name =
      pairs.empty() ? target : fmt::format("{}({})", target, fmt::join(pairs, ", "));
  static const Memo<std::pair<std::string, std::string>, ClassifierKind> known;
  return *known.get({name, found.revision}, [&, &own = found] {
    ClassifierKind kind = kinds::exported_classifier(name);
    kind.fit = std::bind_front(fit_and_export, own, setting);
    kind.cost = cost_in_python;
    return kind;
  });
}

const ClassifierKind& plugin_classifier(const Bytes& packed) {
  static const Memo<Bytes, ClassifierKind> known;
  return *known.get(packed, [&] {
    const Plugin plugin = unpack_plugin(packed);
    return ClassifierKind{.name = plugin.target,
                          .help = "",
                          .params = plugin.params() + wrapper_params(),
                          .library = plugin.revision,
                          .plugin = packed,
                          .takes_sparse = always,
                          .fit = std::bind_front(fit_in_python, plugin),
                          .restore =
                              [plugin](const Record& state) {
                                return std::make_unique<PythonClassifier>(plugin, state);
                              },
                          .cost = cost_in_python};
  });
}

}  // namespace ordq
