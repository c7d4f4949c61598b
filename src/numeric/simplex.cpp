#include "numeric/simplex.hpp"

#include "numeric/kernels.hpp"

namespace ordq {

void softmax_rows(Matrix& outputs) {
  for (Index i = 0; i < outputs.rows(); ++i) outputs.row(i).array() -= outputs.row(i).maxCoeff();
  kernels::exponentiate(span_of(outputs));
  for (Index i = 0; i < outputs.rows(); ++i) outputs.row(i) *= 1 / outputs.row(i).sum();
}

}  // namespace ordq
