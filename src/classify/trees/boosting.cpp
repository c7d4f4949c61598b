#include "classify/trees/boosting.hpp"

#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "core/cancellation.hpp"

namespace ordq {
namespace {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr const char* kAskForMargins =
    R"({"type": 1, "training": false, "iteration_begin": 0, "iteration_end": 0,)"
    R"( "strict_shape": true, "missing": NaN, "cache_id": 0})";

void require_success(int status) {
  if (status == 0) return;
  const std::string_view message = XGBGetLastError();  // A stack trace follows the first line.
  throw std::runtime_error(fmt::format("XGBoost: {}", message.substr(0, message.find('\n'))));
}

void set_option(const BoostHandle& booster, const char* name, const Value& value) {
  require_success(XGBoosterSetParam(booster.get(), name, to_text(value).c_str()));
}

BoostHandle make_booster(std::vector<DMatrixHandle> cached) {
  BoosterHandle handle = nullptr;
  require_success(XGBoosterCreate(cached.data(), cached.size(), &handle));
  BoostHandle booster(handle, XGBoosterFree);
  set_option(booster, "nthread", "1");
  set_option(booster, "verbosity", "0");
  return booster;
}

BoostHandle make_matrix(const TrainingSet& set, const Matrix& origin) {
  require_success(XGBSetGlobalConfig(R"({"verbosity": 0})"));
  // XGBoost computes in single precision, where a large offset, as of a timestamp, hides the rest.
  const FloatMatrix rows =
      (set.features.values()(set.items, Eigen::all).rowwise() - origin.row(0)).cast<float>();
  DMatrixHandle handle = nullptr;
  require_success(XGDMatrixCreateFromMat(rows.data(), rows.rows(), rows.cols(),
                                         std::numeric_limits<float>::quiet_NaN(), &handle));
  return {handle, XGDMatrixFree};
}

/// The model's JSON in its binary form, which keeps every bit of a float, and allows infinities.
nlohmann::json model_of(const BoostHandle& grown) {
  bst_ulong size = 0;
  const char* bytes = nullptr;
  require_success(XGBoosterSaveModelToBuffer(grown.get(), R"({"format": "ubj"})", &size, &bytes));
  return nlohmann::json::from_ubjson(bytes, bytes + size);
}

Booster trees_of(const BoostHandle& grown, int outputs, const Matrix& origin) {
  const nlohmann::json model = model_of(grown);
  const nlohmann::json& trees = model.at("learner").at("gradient_booster").at("model").at("trees");
  Booster booster(outputs);
  for (const nlohmann::json& tree : trees) {
    booster.add({.lefts = tree.at("left_children").get<Items>(),
                 .rights = tree.at("right_children").get<Items>(),
                 .features = tree.at("split_indices").get<Items>(),
                 .values = tree.at("split_conditions").get<std::vector<float>>()},
                origin);
  }
  return booster;
}

}  // namespace

Boosting::Boosting(const TrainingSet& set, const Vector& targets, const Vector& weights,
                   const std::vector<std::pair<const char*, Value>>& options)
    : origin_(set.means().transpose()),
      training_(make_matrix(set, origin_)),
      booster_(make_booster({training_.get()})) {
  for (const auto& [name, values] : {std::pair("label", &targets), std::pair("weight", &weights)}) {
    const Eigen::VectorXf floats = values->cast<float>();
    require_success(XGDMatrixSetFloatInfo(training_.get(), name, floats.data(), floats.size()));
  }
  set_option(booster_, "tree_method", "hist");
  for (const auto& [name, value] : options) set_option(booster_, name, value);
}

std::string boosting_library() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  XGBoostVersion(&major, &minor, &patch);
  return fmt::format("XGBoost {}.{}.{}", major, minor, patch);
}

void Boosting::add_round() {
  throw_if_cancelled();
  require_success(XGBoosterUpdateOneIter(booster_.get(), rounds_++, training_.get()));
}

Vector Boosting::fitted_outputs() const {
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* margins = nullptr;
  require_success(XGBoosterPredictFromDMatrix(booster_.get(), training_.get(), kAskForMargins,
                                              &shape, &dimensions, &margins));
  return Eigen::VectorXf::Map(margins, static_cast<Index>(shape[0])).cast<double>();
}

Booster Boosting::trees(int outputs) const { return trees_of(booster_, outputs, origin_); }

Booster restore_booster(const Record& state) {
  if (!state.has("model")) return Booster(state);
  const BoostHandle grown = make_booster({});
  const std::string& model = state.text("model");
  require_success(XGBoosterLoadModelFromBuffer(grown.get(), model.c_str(), model.size()));
  return trees_of(grown, static_cast<int>(state.integer("outputs")), state.matrix("origin"));
}

}  // namespace ordq
