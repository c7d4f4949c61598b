// Support vector machines, one for each class against the rest: linear ones by LIBLINEAR, and
// radial ones by LIBSVM. Neither of the solvers in use draws random numbers.

#include <svm.h>
#ifdef ORDQ_HAS_LIBLINEAR
#include <linear.h>
#endif

#include <algorithm>
#include <array>
#include <mutex>
#include <stdexcept>

#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"
#include "classify/linear/serial_blas.hpp"
#include "classify/radial.hpp"
#include "core/cancellation.hpp"

namespace ordq::kinds {
namespace {

constexpr double kCacheMegabytes = 100;

void silence_libraries() {
#ifdef ORDQ_HAS_LIBLINEAR
  set_print_string_function([](const char*) {});
#endif
  svm_set_print_string_function([](const char*) {});
}

/// The items as both libraries take them: lists of indices from 1 and values, each ending in -1.
template <class Node>
class NodeRows {
 public:
  NodeRows(const Features& features, const Items& items, bool with_constant) {
    const Matrix& dense = features.values();
    const int width = static_cast<int>(dense.cols());
    std::vector<std::size_t> starts;
    const auto add = [&](int column, double value) {
      if (value != 0) nodes_.push_back({.index = column + 1, .value = value});
    };
    for (const int item : items) {
      starts.push_back(nodes_.size());
      for (int column = 0; column < width; ++column) add(column, dense(item, column));
      features.sparse().for_each(item,
                                 [&](int column, double value) { add(width + column, value); });
      if (with_constant) add(static_cast<int>(features.width()), 1);
      nodes_.push_back({.index = -1, .value = 0});
    }
    for (const std::size_t start : starts) rows_.push_back(&nodes_[start]);
  }

  Node** data() { return rows_.data(); }

 private:
  std::vector<Node> nodes_;
  std::vector<Node*> rows_;
};

/// One class, labelled 1, against the others, labelled -1.
struct Sides {
  Reals signs{};
  std::array<int, 2> labels{-1, 1};
  Vector weights{};
};

/// Of two classes, only class 1 needs a machine.
std::vector<Sides> sides_of(const TrainingSet& set, const Params& params) {
  std::vector<Sides> all;
  for (int label = set.strata.classes == 2 ? 1 : 0; label < set.strata.classes; ++label) {
    const Strata binary = set.against_rest(label).strata;
    Sides& sides = all.emplace_back(Sides{.weights = class_weights(binary, params)});
    for (const int side : binary.labels) sides.signs.push_back(sides.labels[side]);
  }
  return all;
}

#ifdef ORDQ_HAS_LIBLINEAR
Record fit_linear_svm(const TrainingSet& set, const Params& params) {
  const SerialBlas serial;
  NodeRows<feature_node> rows(set.features, set.items, true);
  std::vector<Sides> all = sides_of(set, params);
  Matrix coefficients(count_of(all), set.features.width() + 1);
  for (Index k = 0; Sides & sides : all) {
    throw_if_cancelled();
    const problem data{.l = count_of(set.items),
                       .n = static_cast<int>(coefficients.cols()),
                       .y = sides.signs.data(),
                       .x = rows.data(),
                       .bias = -1};
    parameter options{};
    options.solver_type = L2R_L2LOSS_SVC;
    options.eps = 1e-5;
    options.C = params.real("C");
    options.nr_weight = 2;
    options.weight_label = sides.labels.data();
    options.weight = sides.weights.data();
#if LIBLINEAR_VERSION >= 240
    options.regularize_bias = 1;
#endif
    model* fitted = train(&data, &options);
    // The weights favour the model's first label.
    coefficients.row(k++) = fitted->label[0] * Eigen::Map<const Vector>(fitted->w, data.n);
    free_and_destroy_model(&fitted);
  }
  return linear_state(coefficients);
}
#else
Record fit_linear_svm(const TrainingSet& /*set*/, const Params& /*params*/) {
  throw std::runtime_error(
      "the linear `svm` needs LIBLINEAR, and this ordq was built without it; use `lr` or the "
      "kernel `rbf`");
}
#endif

Record fit_radial_svm(const TrainingSet& set, const Params& params) {
  // LIBSVM takes distances from dot products, which cancel far from the origin.
  const Features centred(
      Matrix(set.features.values()(set.items, Eigen::all).rowwise() - set.means().transpose()));
  NodeRows<svm_node> rows(centred, all_items(centred.items()), false);
  std::vector<Sides> all = sides_of(set, params);
  const int items = count_of(set.items);
  const double gamma = gamma_of(set, params);
  Matrix coefficients = Matrix::Zero(count_of(all), items + 1);
  for (Index k = 0; Sides & sides : all) {
    throw_if_cancelled();
    const svm_problem data{.l = items, .y = sides.signs.data(), .x = rows.data()};
    svm_parameter options{};
    options.svm_type = C_SVC;
    options.kernel_type = RBF;
    options.gamma = gamma;
    options.cache_size = kCacheMegabytes;
    options.eps = 1e-3;
    options.C = params.real("C");
    options.nr_weight = 2;
    options.weight_label = sides.labels.data();
    options.weight = sides.weights.data();
    options.shrinking = 1;
    svm_model* fitted = svm_train(&data, &options);
    for (int i = 0; i < fitted->l; ++i)
      coefficients(k, fitted->sv_indices[i] - 1) = fitted->sv_coef[0][i];
    coefficients(k, items) = -fitted->rho[0];
    coefficients.row(k++) *= fitted->label[0];
    svm_free_and_destroy_model(&fitted);
  }
  Items kept = all_items(items);
  std::erase_if(kept, [&](int i) { return coefficients.col(i).isZero(0); });
  const Matrix centres = set.features.values()(pick(set.items, kept), Eigen::all);
  kept.push_back(items);
  return radial_state(centres, gamma, coefficients(Eigen::all, kept));
}

bool is_linear(const Params& params) { return params.word("kernel") == "linear"; }

Record fit_svm(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  static std::once_flag silenced;
  std::call_once(silenced, silence_libraries);
  return is_linear(params) ? fit_linear_svm(set, params) : fit_radial_svm(set, params);
}

ClassifierPtr restore_svm(const Record& state) {
  return state.has("centres") ? restore_radial(state) : restore_linear(state);
}

double svm_cost(const ProblemSize& size, const Params& params) {
  const double passes = is_linear(params) ? 100 * (size.classes - 1) : size.items;
  return 1e-9 * passes * size.items * (size.features + 10);
}

double svm_bytes(double items, const Params& params) {
  return is_linear(params) ? 0 : std::min(1e6 * kCacheMegabytes, items * items * sizeof(float));
}

}  // namespace

ClassifierKind support_vector_machine() {
  Param gamma = gamma_param();
  gamma.only_with = {"kernel", std::string("rbf")};
  return {.name = "svm",
          .help = "support vector machine (LIBLINEAR or LIBSVM), calibrated by default",
          .params = ParamTable{choice_param("kernel", {"linear", "rbf"},
                                            "linear with the squared hinge loss, or radial"),
                               data_weight_param(), gamma, class_weight_param()} +
                    wrapper_params("sigmoid"),
          .calibrates_margins = true,
          .takes_sparse = is_linear,
          .fit = fit_svm,
          .restore = restore_svm,
          .cost = svm_cost,
          .working_bytes = svm_bytes};
}

}  // namespace ordq::kinds
