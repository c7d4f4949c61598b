// Gradient-boosted trees, through XGBoost's C interface. The state is its model in JSON.

#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <limits>
#include <stdexcept>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear.hpp"

namespace ordq::kinds {
namespace {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Owner = std::unique_ptr<void, int (*)(void*)>;

void require_success(int status) {
  if (status == 0) return;
  const std::string_view message = XGBGetLastError();  // A stack trace follows the first line.
  throw std::runtime_error(fmt::format("XGBoost: {}", message.substr(0, message.find('\n'))));
}

void set_option(const Owner& booster, const char* name, const Value& value) {
  require_success(XGBoosterSetParam(booster.get(), name, to_text(value).c_str()));
}

/// `training` is null for a booster that only predicts.
Owner make_booster(DMatrixHandle training) {
  BoosterHandle handle = nullptr;
  require_success(XGBoosterCreate(&training, training != nullptr ? 1 : 0, &handle));
  Owner booster(handle, XGBoosterFree);
  set_option(booster, "nthread", "1");
  set_option(booster, "verbosity", "0");
  return booster;
}

/// XGBoost computes in single precision, where a large offset, as of a timestamp, hides the rest.
FloatMatrix float_rows(const Features& features, ItemsView items, const Matrix& origin) {
  return (features.values()(items, Eigen::all).rowwise() - origin.row(0)).cast<float>();
}

class BoostedTrees final : public SoftmaxClassifier {
 public:
  explicit BoostedTrees(const Record& state)
      : booster_(make_booster(nullptr)),
        outputs_(state.integer("outputs")),
        origin_(state.matrix("origin")) {
    const std::string& model = state.text("model");
    require_success(XGBoosterLoadModelFromBuffer(booster_.get(), model.c_str(), model.size()));
    set_option(booster_, "nthread", "1");
  }

 private:
  // Predicting in place is XGBoost's way that threads may share.
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    constexpr const char* kMargins =
        R"({"type": 1, "training": false, "iteration_begin": 0, "iteration_end": 0,)"
        R"( "strict_shape": true, "missing": NaN, "cache_id": 0})";
    if (items.empty()) return Matrix::Zero(0, outputs_);
    const FloatMatrix rows = float_rows(features, items, origin_);
    const std::string array =
        fmt::format(R"({{"data": [{}, true], "shape": [{}, {}], "typestr": "<f4", "version": 3}})",
                    reinterpret_cast<std::uintptr_t>(rows.data()), rows.rows(), rows.cols());
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* margins = nullptr;
    require_success(XGBoosterPredictFromDense(booster_.get(), array.c_str(), kMargins, nullptr,
                                              &shape, &dimensions, &margins));
    return Eigen::Map<const FloatMatrix>(margins, rows.rows(), outputs_).cast<double>();
  }

  Owner booster_;
  Index outputs_;
  Matrix origin_;
};

Owner training_matrix(const TrainingSet& set, const Params& params, const Matrix& origin) {
  const FloatMatrix rows = float_rows(set.features, set.items, origin);
  DMatrixHandle handle = nullptr;
  require_success(XGDMatrixCreateFromMat(rows.data(), rows.rows(), rows.cols(),
                                         std::numeric_limits<float>::quiet_NaN(), &handle));
  Owner matrix(handle, XGDMatrixFree);
  const auto set_column = [&](const char* name, const Vector& values) {
    const Eigen::VectorXf floats = values.cast<float>();
    require_success(XGDMatrixSetFloatInfo(handle, name, floats.data(), floats.size()));
  };
  set_column("label", as_vector(set.strata.labels));
  set_column("weight", class_weights(set.strata, params)(set.strata.labels));
  return matrix;
}

Record fit_xgboost(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  const bool binary = set.strata.classes == 2;
  require_success(XGBSetGlobalConfig(R"({"verbosity": 0})"));
  const Matrix origin = set.means().transpose();
  const Owner matrix = training_matrix(set, params, origin);
  const Owner booster = make_booster(matrix.get());
  set_option(booster, "objective", binary ? "binary:logistic" : "multi:softprob");
  if (!binary) set_option(booster, "num_class", std::int64_t{set.strata.classes});
  set_option(booster, "tree_method", "hist");
  set_option(booster, "base_score", 0.5);  // Its default differs between releases.
  for (const char* name : {"max_depth", "eta", "lambda"})
    set_option(booster, name, *params.find(name));
  for (int round = 0; round < params.integer("rounds"); ++round)
    require_success(XGBoosterUpdateOneIter(booster.get(), round, matrix.get()));

  bst_ulong size = 0;
  const char* model = nullptr;
  require_success(
      XGBoosterSaveModelToBuffer(booster.get(), R"({"format": "json"})", &size, &model));
  Record state;
  state.set("outputs", binary ? 1 : set.strata.classes);
  state.set("origin", origin);
  state.set("model", std::string(model, size));
  return state;
}

double xgboost_cost(const ProblemSize& size, const Params& params) {
  return 1e-9 * params.integer("rounds") * params.integer("max_depth") * size.items *
         (size.features + 10) * (size.classes - 1);
}

}  // namespace

ClassifierKind boosted_trees() {
  return {.name = "xgboost",
          .help = "gradient-boosted trees (XGBoost)",
          .params =
              ParamTable{
                  integer_param("rounds", 100, {.low = 1, .high = 100'000}, "rounds of boosting"),
                  integer_param("max_depth", 6, {.low = 1, .high = 30}, "depth of each tree"),
                  real_param("eta", 0.3, {.low = 0, .high = 1, .open_low = true}, "learning rate"),
                  real_param("lambda", 1, kNonNegative, "L2 penalty on the leaves' values"),
                  class_weight_param()} +
              wrapper_params(),
          .fit = fit_xgboost,
          .restore = restore<BoostedTrees>,
          .cost = xgboost_cost};
}

}  // namespace ordq::kinds
