#include "classify/linear/linear.hpp"

#include <algorithm>

#include "numeric/kernels.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"

namespace ordq {
namespace {

class LinearClassifier final : public SoftmaxClassifier {
 public:
  explicit LinearClassifier(const Record& state) : map_(state.matrix("coefficients")) {}

 private:
  [[nodiscard]] Matrix outputs(const Features& features, ItemsView items) const override {
    return map_(features, items);
  }

  LinearMap map_;
};

}  // namespace

LinearMap::LinearMap(const Matrix& coefficients)
    : outputs_(coefficients.rows()), columns_(coefficients.cols(), padded_width(outputs_)) {
  for (Index j = 0; j < columns_.rows(); ++j) {  // Row by row, so that each page is touched once.
    for (Index k = 0; k < columns_.cols(); ++k)
      columns_(j, k) = k < outputs_ ? coefficients(k, j) : 0;
  }
}

Matrix LinearMap::operator()(const Features& features, ItemsView items) const {
  constexpr Index kBlock = 64;
  const Matrix& dense = features.values();
  const Index width = dense.cols();
  Matrix result(count_of(items), columns_.cols());
  for (auto row : result.rowwise()) row = columns_.bottomRows<1>();
  if (outputs_ == 1) {
    kernels::add_dots(dense.data(), items, span_of(columns_).first(width), result.data());
  } else if (width > 0) {
    Matrix rows(kBlock, width);
    for (Index first = 0; first < result.rows(); first += kBlock) {
      const Index count = std::min(kBlock, result.rows() - first);
      for (Index i = 0; i < count; ++i) rows.row(i) = dense.row(items[first + i]);
      add_product(rows.topRows(count), columns_.topRows(width), result.middleRows(first, count));
    }
  }
  const SparseRows& sparse = features.sparse();
  for (Index i = 0; i < result.rows() && sparse.width > 0; ++i) {
    kernels::add_sparse_product({.starts = std::span(sparse.starts).subspan(items[i], 2),
                                 .columns = sparse.columns.data(),
                                 .values = sparse.values.data()},
                                result.cols(), &columns_(width, 0), &result(i, 0));
  }
  if (result.cols() == outputs_) return result;
  return result.leftCols(outputs_);
}

Scores SoftmaxClassifier::score(const Features& features, ItemsView items) const {
  Matrix posteriors = margins(features, items);
  softmax_rows(posteriors);
  return scores_from(std::move(posteriors));
}

Matrix SoftmaxClassifier::margins(const Features& features, ItemsView items) const {
  Matrix values = outputs(features, items);
  if (values.cols() > 1) return values;
  Matrix both = Matrix::Zero(values.rows(), 2);
  both.col(1) = values.col(0);
  return both;
}

Record linear_state(const Matrix& coefficients) {
  Record state;
  state.set("coefficients", coefficients);
  return state;
}

ClassifierPtr restore_linear(const Record& state) {
  return std::make_unique<LinearClassifier>(state);
}

}  // namespace ordq
