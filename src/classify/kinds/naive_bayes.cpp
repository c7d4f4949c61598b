#include "classify/fitting.hpp"
#include "classify/kinds/list.hpp"
#include "classify/linear/linear.hpp"

namespace ordq::kinds {
namespace {

/// Its outputs are ln prior + ln density, with independent normal features in each class.
class NaiveBayes final : public SoftmaxClassifier {
 public:
  explicit NaiveBayes(const Record& state)
      : means_(state.matrix("means")), precisions_(state.matrix("variances").cwiseInverse()) {
    offsets_ = state.matrix("priors").array().log() + precisions_.array().log().rowwise().sum() / 2;
  }

 private:
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    Matrix logs(count_of(items), means_.rows());
    for (Index i = 0; i < logs.rows(); ++i) {
      const auto row = features.values().row(items[i]);
      for (Index j = 0; j < logs.cols(); ++j)
        logs(i, j) = offsets_[j] - (row - means_.row(j)).cwiseAbs2().dot(precisions_.row(j)) / 2;
    }
    return logs;
  }

  Matrix means_;
  Matrix precisions_;
  Vector offsets_;
};

Record fit_naive_bayes(const TrainingSet& set, const Params& params, const Key& /*seed*/) {
  const Vector sizes = as_vector(set.strata.sizes());
  Matrix means(sizes.size(), set.features.width());
  Matrix variances(means.rows(), means.cols());
  for (Index j = 0; const Items& members : items_by_label(set.strata.labels, set.strata.classes)) {
    const Matrix rows = set.features.values()(pick(set.items, members), Eigen::all);
    means.row(j) = rows.colwise().mean();
    variances.row(j) = (rows.rowwise() - means.row(j)).cwiseAbs2().colwise().mean();
    ++j;
  }
  const double widest = set.variances().maxCoeff();
  variances.array() += params.real("smoothing") * (widest > 0 ? widest : 1);
  const Vector masses = sizes.cwiseProduct(class_weights(set.strata, params));
  Record state;
  state.set("means", means);
  state.set("variances", variances);
  state.set("priors", Matrix(masses / masses.sum()));
  return state;
}

}  // namespace

ClassifierKind naive_bayes() {
  return {.name = "nb",
          .help = "naive Bayes with normal densities",
          .params = ParamTable{real_param("smoothing", 1e-9, kPositive,
                                          "share of the largest variance that is added to each"),
                               class_weight_param()} +
                    wrapper_params(),
          .fit = fit_naive_bayes,
          .restore = restore<NaiveBayes>,
          .cost = [](const ProblemSize& size, const Params&) {
            return 1e-8 * size.items * size.features;
          }};
}

}  // namespace ordq::kinds
