#include "classify/trees/booster.hpp"

#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <limits>
#include <stdexcept>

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
  std::erase(cached, nullptr);
  BoosterHandle handle = nullptr;
  require_success(XGBoosterCreate(cached.data(), cached.size(), &handle));
  BoostHandle booster(handle, XGBoosterFree);
  set_option(booster, "nthread", "1");
  set_option(booster, "verbosity", "0");
  return booster;
}

/// XGBoost computes in single precision, where a large offset, as of a timestamp, hides the rest.
FloatMatrix float_rows(const Features& features, ItemsView items, const Matrix& origin) {
  return (features.values()(items, Eigen::all).rowwise() - origin.row(0)).cast<float>();
}

/// Null without items.
BoostHandle make_matrix(const Features& features, ItemsView items, const Matrix& origin) {
  DMatrixHandle handle = nullptr;
  if (!items.empty()) {
    require_success(XGBSetGlobalConfig(R"({"verbosity": 0})"));
    const FloatMatrix rows = float_rows(features, items, origin);
    require_success(XGDMatrixCreateFromMat(rows.data(), rows.rows(), rows.cols(),
                                           std::numeric_limits<float>::quiet_NaN(), &handle));
  }
  return {handle, XGDMatrixFree};
}

/// `predict` is one of XGBoost's calls, short of its last three arguments.
template <class Predict>
Matrix margins_from(const Predict& predict) {
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* margins = nullptr;
  require_success(predict(&shape, &dimensions, &margins));
  return Eigen::Map<const FloatMatrix>(margins, static_cast<Index>(shape[0]),
                                       static_cast<Index>(shape[1]))
      .cast<double>();
}

}  // namespace

Boosting::Boosting(const TrainingSet& set, const Vector& targets, const Vector& weights,
                   const std::vector<std::pair<const char*, Value>>& options, ItemsView watched)
    : origin_(set.means().transpose()),
      training_(make_matrix(set.features, set.items, origin_)),
      watched_(make_matrix(set.features, watched, origin_)),
      booster_(make_booster({training_.get(), watched_.get()})) {
  for (const auto& [name, values] : {std::pair("label", &targets), std::pair("weight", &weights)}) {
    const Eigen::VectorXf floats = values->cast<float>();
    require_success(XGDMatrixSetFloatInfo(training_.get(), name, floats.data(), floats.size()));
  }
  set_option(booster_, "tree_method", "hist");
  for (const auto& [name, value] : options) set_option(booster_, name, value);
}

void Boosting::add_round() {
  require_success(XGBoosterUpdateOneIter(booster_.get(), rounds_++, training_.get()));
}

Vector Boosting::watched_outputs() const {
  return margins_from([&](auto... out) {
    return XGBoosterPredictFromDMatrix(booster_.get(), watched_.get(), kAskForMargins, out...);
  });
}

Record Boosting::state(int rounds, int outputs) const {
  BoosterHandle handle = nullptr;
  require_success(XGBoosterSlice(booster_.get(), 0, rounds, 1, &handle));
  const BoostHandle kept(handle, XGBoosterFree);
  bst_ulong size = 0;
  const char* model = nullptr;
  require_success(XGBoosterSaveModelToBuffer(handle, R"({"format": "json"})", &size, &model));
  Record state;
  state.set("outputs", outputs);
  state.set("origin", origin_);
  state.set("model", std::string(model, size));
  return state;
}

Booster::Booster(const Record& state)
    : booster_(make_booster({})),
      outputs_(state.integer("outputs")),
      origin_(state.matrix("origin")) {
  const std::string& model = state.text("model");
  require_success(XGBoosterLoadModelFromBuffer(booster_.get(), model.c_str(), model.size()));
  set_option(booster_, "nthread", "1");
}

// Predicting in place is XGBoost's way that threads may share.
Matrix Booster::operator()(const Features& features, ItemsView items) const {
  if (items.empty()) return Matrix::Zero(0, outputs_);
  const FloatMatrix rows = float_rows(features, items, origin_);
  const std::string array =
      fmt::format(R"({{"data": [{}, true], "shape": [{}, {}], "typestr": "<f4", "version": 3}})",
                  reinterpret_cast<std::uintptr_t>(rows.data()), rows.rows(), rows.cols());
  return margins_from([&](auto... out) {
    return XGBoosterPredictFromDense(booster_.get(), array.c_str(), kAskForMargins, nullptr,
                                     out...);
  });
}

}  // namespace ordq
