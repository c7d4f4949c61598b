#include "classify/fitting.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "plugin/plugin.hpp"

namespace ordq {
namespace {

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

}  // namespace

const ClassifierKind& plugin_classifier(const Bytes& packed) {
  static const Memo<Bytes, ClassifierKind> known;
  return *known.get(packed, [&] {
    const Plugin plugin = unpack_plugin(packed);
    return ClassifierKind{
        .name = plugin.target,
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
        .cost = [](const ProblemSize& size,
                   const Params&) { return 0.05 + 1e-6 * size.items * size.features; }};
  });
}

}  // namespace ordq
