#include "numeric/sparse_products.hpp"

#include "numeric/kernels.hpp"

namespace ordq {

Vector sparse_product(const SparseRows& s, const Vector& v) {
  Vector sums(std::ssize(s.starts) - 1);
  for (Index row = 0; row < sums.size(); ++row) {
    double sum = 0;
    s.for_each(row, [&](int column, double value) { sum += value * v[column]; });
    sums[row] = sum;
  }
  return sums;
}

Matrix sparse_product(const SparseRows& s, const Vector& factors, const Matrix& b) {
  Matrix c = Matrix::Zero(std::ssize(s.starts) - 1, b.cols());
  if (c.size() == 0 || s.values.empty()) return c;
  std::vector<double> values = s.values;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors[s.columns[i]];
  kernels::add_sparse_product({s.starts, s.columns.data(), values.data()}, b.cols(), b.data(),
                              c.data());
  return c;
}

}  // namespace ordq
