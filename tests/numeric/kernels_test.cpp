#include "numeric/kernels.hpp"

#include "numeric/instruction_sets.hpp"  // Must precede Highway.

#include <hwy/targets.h>

#include "core/sparse.hpp"
#include "numeric/gaussian_kernel.hpp"
#include "numeric/padded_rows.hpp"
#include "numeric/products.hpp"
#include "numeric/weighted_rows.hpp"
#include "support/support.hpp"

namespace ordq::testing {
namespace {

/// Runs the check with each instruction set that this CPU has.
void on_each_instruction_set(const std::function<void(Rng&)>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const std::string name = kernels::instruction_set();
    CAPTURE(name);
    CHECK(name == hwy::TargetName(target));
    Rng rng(std::uint64_t{3});
    check(rng);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace

TEST_CASE("products equal the plain ones for every shape of remainder") {
  on_each_instruction_set([](Rng& rng) {
    for (Index columns = 1; columns <= 53; ++columns) {
      const Matrix a = random_matrix(rng, 1 + columns % 19, 7);
      const Matrix b = random_matrix(rng, 7, columns);
      Matrix c = Matrix::Ones(a.rows(), columns);
      add_product(a, b, c);
      add_transposed_product(Matrix(a.transpose()), b, c);
      CHECK(largest_gap(c, 2 * a.lazyProduct(b).array() + 1) < 1e-12);
    }
    const Matrix tall = random_matrix(rng, 200, 31);
    CHECK(largest_gap(gram(tall), tall.transpose().lazyProduct(tall)) < 1e-11);
  });
}

TEST_CASE("sparse products equal the plain ones") {
  on_each_instruction_set([](Rng& rng) {
    const Matrix dense = random_matrix(rng, 9, 12).cwiseMax(0);
    SparseRows sparse{.width = 12};
    for (const auto row : dense.rowwise()) {
      for (int j = 0; j < 12; ++j) {
        if (row[j] != 0) sparse.add(j, row[j]);
      }
      sparse.end_row();
    }
    const kernels::SparseBlock block{
        .starts = sparse.starts, .columns = sparse.columns.data(), .values = sparse.values.data()};
    for (Index width = 1; width <= 30; ++width) {
      const Matrix b = random_matrix(rng, 12, width);
      Matrix c = Matrix::Ones(9, width);
      kernels::add_sparse_product(block, width, b.data(), c.data());
      CHECK(largest_gap(c, dense.lazyProduct(b).array() + 1) < 1e-12);
      Matrix back = b;
      kernels::add_transposed_sparse_product(block, width, c.data(), back.data());
      CHECK(largest_gap(back, b + dense.transpose().lazyProduct(c)) < 1e-11);
    }
  });
}

TEST_CASE("ranks equal those of a plain search, ties included") {
  on_each_instruction_set([](Rng& rng) {
    for (const Index count : {1, 7, 31, 64, 333}) {
      Vector sorted = (3 * random_matrix(rng, count, 1)).array().round();
      std::ranges::sort(span_of(sorted));
      const Vector queries = (10 * random_matrix(rng, 51, 1)).array().round() / 2;
      Items ranks(51);
      kernels::rank(span_of(sorted), span_of(queries), ranks.data());
      for (int i = 0; i < 51; ++i) CHECK(ranks[i] == (sorted.array() <= queries[i]).count());
    }
  });
}

TEST_CASE("the vector exponential is accurate down to where it stops") {
  on_each_instruction_set([](Rng& /*rng*/) {
    const Vector inputs = Vector::LinSpaced(1003, -690, 0);
    Vector outputs = inputs;
    kernels::exponentiate(span_of(outputs));
    for (Index i = 0; i < inputs.size(); ++i)
      CHECK(std::abs(outputs[i] / std::exp(inputs[i]) - 1) < 1e-14);
    Vector tiny = Vector::Constant(1, -1e9);
    kernels::exponentiate(span_of(tiny));
    CHECK((tiny[0] >= 0 && tiny[0] < 1e-300));
  });
}

TEST_CASE("a Gaussian kernel's sums equal those of all pairs, even far below a float's range") {
  on_each_instruction_set([](Rng& rng) {
    const Matrix points = random_matrix(rng, 601, 3) / 4;
    const Matrix rows = random_matrix(rng, 70, 3) / 2;
    for (const double bandwidth : {0.5, 0.04}) {
      const GaussianKernel kernel(bandwidth);
      const Vector sums = GaussianKernel::sums(kernel.rows(rows), kernel.points(points));
      const Matrix weights = random_matrix(rng, 3, points.rows()).cwiseAbs();
      const Matrix weighted =
          GaussianKernel::sums(kernel.rows(rows), kernel.points(points), weights);
      for (Index i = 0; i < rows.rows(); ++i) {
        const Eigen::ArrayXd squares = (points.rowwise() - rows.row(i)).rowwise().squaredNorm();
        const Vector exact = (-squares / (2 * bandwidth * bandwidth)).exp();
        const double tolerance = 3e-7 / (bandwidth * bandwidth);
        CHECK(std::abs(sums[i] / exact.sum() - 1) < tolerance);
        CHECK(largest_gap(weighted.col(i).cwiseQuotient(weights * exact), Vector::Ones(3)) <
              tolerance);
      }
      CHECK((sums.minCoeff() < 1e-50) == (bandwidth < 0.1));
      const Matrix last = rows.bottomRows(1);  // A row's sum does not depend on the others.
      CHECK(GaussianKernel::sums(kernel.rows(last), kernel.points(points))[0] == sums[69]);
    }
  });
}

TEST_CASE("negative values are lifted to 0 in turn, along their rows of the covariance") {
  on_each_instruction_set([](Rng& rng) {
    for (const Index size : {2, 8, 21}) {
      const Matrix covariance = gram(random_matrix(rng, 30, size));
      Vector values = random_matrix(rng, size, 1);
      values[0] = -1;
      Vector plain = values;
      for (Index j = 0; j < size; ++j)
        plain -= std::min(plain[j], 0.0) / covariance(j, j) * covariance.col(j);
      CHECK(kernels::lift_negatives(span_of(values), covariance.data()));
      CHECK(largest_gap(values, plain) < 1e-12);
      values = values.cwiseAbs();
      CHECK(!kernels::lift_negatives(span_of(values), covariance.data()));
    }
  });
}

TEST_CASE("the cross-entropy and its derivatives equal the plain ones") {
  on_each_instruction_set([](Rng& rng) {
    for (const auto& [outputs, classes] : {std::pair(1, 2), std::pair(3, 3), std::pair(26, 26)}) {
      constexpr Index kRows = 61;
      Matrix values = 30 * random_matrix(rng, kRows, outputs + 1);
      const Vector weights = random_matrix(rng, kRows, 1).cwiseAbs();
      Labels labels(kRows);
      Matrix slopes = values;
      double loss = 0;
      for (Index i = 0; i < kRows; ++i) {
        Eigen::ArrayXd logs = Eigen::ArrayXd::Zero(classes);
        logs.tail(outputs) = values.row(i).head(outputs);
        logs -= std::log(logs.exp().sum());
        labels[i] = rng.below(classes);
        loss -= weights[i] * logs[labels[i]];
        slopes.row(i).head(outputs) =
            weights[i] * (logs.exp().matrix() - Vector::Unit(classes, labels[i])).tail(outputs);
      }
      Vector scratch(classes * kernels::kMostLossRows);
      const double found = kernels::cross_entropy({.values = values.data(),
                                                   .rows = kRows,
                                                   .stride = values.cols(),
                                                   .outputs = outputs,
                                                   .classes = classes,
                                                   .labels = labels.data(),
                                                   .weights = weights.data(),
                                                   .scratch = scratch.data()});
      CHECK(std::abs(found / loss - 1) < 1e-13);
      CHECK(largest_gap(values, slopes) < 1e-12);
    }
  });
}

TEST_CASE("counts of byte rows equal the plain ones, also past 255") {
  on_each_instruction_set([](Rng& rng) {
    constexpr int kWidth = 128;
    std::vector<std::uint8_t> matrix(std::size_t{9} * kWidth);
    for (std::uint8_t& entry : matrix) entry = rng.below(10) > 0 ? 1 : 0;
    Items chosen(700);
    std::vector<int> plain(kWidth);
    for (int& row : chosen) {
      row = rng.below(9);
      for (int j = 0; j < kWidth; ++j) plain[j] += matrix[row * kWidth + j];
    }
    std::vector<int> counts(kWidth);
    kernels::count_rows(matrix.data(), chosen, counts);
    CHECK(counts == plain);
  });
}

TEST_CASE("padded rows and small systems equal their plain twins") {
  on_each_instruction_set([](Rng& rng) {
    for (const Index columns : {1, 2, 3, 10, 26, 37}) {
      const Matrix matrix = random_matrix(rng, 110, columns);
      const Vector weights = random_shares(rng, 110);
      const Vector x = random_shares(rng, columns);
      const PaddedRows rows(matrix, all_items(110));
      const Matrix weighted = matrix.transpose() * weights.asDiagonal();
      const Matrix plain_gram = weighted.lazyProduct(matrix);
      CHECK(largest_gap(rows.dots(x), matrix.lazyProduct(x)) < 1e-12);
      CHECK(largest_gap(rows.weighted_sum(weights), weighted.rowwise().sum()) < 1e-12);
      CHECK(largest_gap(rows.weighted_gram(weights), plain_gram) < 1e-12);

      Matrix system = Matrix::Zero(columns, padded_width(columns + 2));
      system.leftCols(columns + 1) << plain_gram, plain_gram.lazyProduct(x);
      Matrix negative = -system;
      CHECK(kernels::solve_definite(system.data(), columns, 1, system.cols()));
      CHECK(largest_gap(system.col(columns), x) < 1e-10);
      CHECK_FALSE(kernels::solve_definite(negative.data(), columns, 1, negative.cols()));
    }
  });
}

TEST_CASE("single precision keeps about five digits of an EM step over a million rows") {
  constexpr int kRows = 1'000'000;
  WeightedRows<float> rows;
  rows.assign(WeightedRows<float>::rounded(Eigen::RowVector2d(0.3, 0.7)), Items(kRows, 0),
              std::vector(kRows, 1.0 / kRows));
  // Narrower vectors add more rows in each lane, and lose more.
  on_each_instruction_set([&](Rng& /*rng*/) {
    Vector support;
    rows.support(Eigen::Vector2d(1, 1), support);
    CHECK(largest_gap(support, Eigen::Vector2d(0.3, 0.7)) < 2e-5);
  });
}

TEST_CASE("row sums, dot products and the EM step equal their plain twins") {
  on_each_instruction_set([](Rng& rng) {
    for (const int columns : {1, 2, 3, 10, 12, 13, 28, 45}) {
      Matrix matrix = random_matrix(rng, 40, columns).cwiseAbs();
      matrix.row(0).setZero();  // Its denominator is 0, so it is skipped.
      const Vector mix = random_shares(rng, columns);
      Items chosen{0};
      for (int i = 0; i < 3 * columns; ++i) chosen.push_back(1 + rng.below(39));
      const Vector weights = random_shares(rng, count_of(chosen));
      Vector plain_sum = Vector::Zero(columns);
      Vector plain_support = Vector::Zero(columns);
      for (int i = 1; i < count_of(chosen); ++i) {
        const Vector row = matrix.row(chosen[i]);
        plain_sum += row;
        plain_support += weights[i] * row / row.dot(mix);
      }
      Vector sum(columns);
      kernels::sum_rows(matrix.data(), chosen, span_of(sum));
      CHECK(largest_gap(sum, plain_sum) < 1e-12);
      Vector dots = Vector::Ones(count_of(chosen));
      kernels::add_dots(matrix.data(), chosen, span_of(mix), dots.data());
      CHECK(largest_gap(dots, matrix(chosen, Eigen::all).lazyProduct(mix).array() + 1) < 1e-12);
      const auto gap_with = [&](auto rows) {
        rows.assign(decltype(rows)::rounded(matrix), chosen, span_of(weights));
        Vector support;
        rows.support(mix, support);
        return largest_gap(support, plain_support) / plain_support.maxCoeff();
      };
      CHECK(gap_with(WeightedRows<double>()) < 1e-13);
      CHECK(gap_with(WeightedRows<float>()) < 1e-6);
    }
  });
}

}  // namespace ordq::testing
