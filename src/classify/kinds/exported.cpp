// A plug-in's fitted classifier as plain numbers, so that a model file holds it without its code.

#include <fmt/format.h>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/kinds/stand_ins.hpp"
#include "classify/linear/linear.hpp"

namespace ordq::kinds {
namespace {

/// A multilayer perceptron. With one layer, it is a linear model.
class ExportedNetwork final : public SoftmaxClassifier {
 public:
  explicit ExportedNetwork(const Record& state) : activation_(state.text("activation")) {
    for (int layer = 0; layer < state.integer("layers"); ++layer)
      layers_.emplace_back(state.matrix(fmt::format("layer/{}", layer)));
  }

 private:
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    Matrix values = layers_.front()(features, items);
    for (const LinearMap& layer : std::span(layers_).subspan(1)) {
      if (activation_ == "relu") values = values.cwiseMax(0);
      if (activation_ == "tanh") values = values.array().tanh();
      if (activation_ == "logistic") values = (1 + (-values.array()).exp()).inverse();
      values = layer(Features(std::move(values)), all_items(count_of(items)));
    }
    return values;
  }

  std::string activation_;
  std::vector<LinearMap> layers_;
};

ClassifierPtr restore_exported(const Record& state) {
  return state.has("layers") ? restore<ExportedNetwork>(state) : random_forest().restore(state);
}

}  // namespace

const ClassifierKind& exported_classifier(const std::string& name) {
  static const Memo<std::string, ClassifierKind> known;
  return *known.get(name, [&] {
    return ClassifierKind{.name = name,
                          .help = "",
                          .params = wrapper_params(),
                          .takes_sparse = always,
                          .fit = {},
                          .restore = restore_exported,
                          .cost = {}};
  });
}

}  // namespace ordq::kinds
