#include "numeric/softmax.hpp"

#include "numeric/kernels.hpp"

namespace ordq {

void subtract_row_maxima(Matrix& outputs) {
  for (Index i = 0; i < outputs.rows(); ++i) {
    outputs.row(i).array() -= outputs.row(i).maxCoeff();
  }
}

void softmax_rows(Matrix& outputs) {
  subtract_row_maxima(outputs);
  kernels::exponentiate(span_of(outputs));
  for (Index i = 0; i < outputs.rows(); ++i) outputs.row(i) *= 1 / outputs.row(i).sum();
}

}  // namespace ordq
