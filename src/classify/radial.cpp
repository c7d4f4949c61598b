#include "classify/radial.hpp"

#include <algorithm>

#include "classify/linear/linear.hpp"
#include "numeric/distances.hpp"
#include "numeric/kernels.hpp"

namespace ordq {
namespace {

Matrix kernel_of(Matrix squared_distances, double gamma) {
  squared_distances *= -gamma;
  kernels::exponentiate(span_of(squared_distances));
  return squared_distances;
}

class RadialClassifier final : public SoftmaxClassifier {
 public:
  explicit RadialClassifier(const Record& state)
      : distances_(state.matrix("centres")),
        gamma_(state.reals("gamma").front()),
        map_(state.matrix("coefficients")) {}

 private:
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    constexpr std::size_t kBlock = 64;
    Matrix result(count_of(items), map_.outputs());
    for (std::size_t first = 0; first < items.size(); first += kBlock) {
      const ItemsView block = items.subspan(first, std::min(kBlock, items.size() - first));
      const Features kernel(kernel_of(distances_(features.values()(block, Eigen::all)), gamma_));
      result.middleRows(static_cast<Index>(first), count_of(block)) =
          map_(kernel, all_items(count_of(block)));
    }
    return result;
  }

  SquaredDistances distances_;
  double gamma_;
  LinearMap map_;
};

}  // namespace

Param gamma_param() {
  return real_param("gamma", 0, kNonNegative,
                    "sharpness of the radial kernel; 0 is one over the features' summed variances");
}

double gamma_of(const TrainingSet& set, const Params& params) {
  if (params.real("gamma") > 0) return params.real("gamma");
  const double spread = set.variances().sum();
  return spread > 0 ? 1 / spread : 1;
}

Matrix radial_kernel(const Matrix& rows, const Matrix& centres, double gamma) {
  return kernel_of(SquaredDistances(centres)(rows), gamma);
}

Record radial_state(const Matrix& centres, double gamma, const Matrix& coefficients) {
  Record state = linear_state(coefficients);
  state.set("centres", centres);
  state.set("gamma", gamma);
  return state;
}

ClassifierPtr restore_radial(const Record& state) {
  return std::make_unique<RadialClassifier>(state);
}

}  // namespace ordq
