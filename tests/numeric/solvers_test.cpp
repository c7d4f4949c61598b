#include "numeric/decompositions.hpp"
#include "numeric/newton.hpp"
#include "numeric/products.hpp"
#include "numeric/simplex.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("the pseudo-inverse meets Penrose's conditions, also without full rank") {
  Rng rng(std::uint64_t{4});
  for (const Index rank : {2, 4}) {
    const Matrix a = random_matrix(rng, 7, rank).lazyProduct(random_matrix(rng, rank, 4));
    const Matrix inverse = pseudo_inverse(a);
    const Matrix left = inverse.lazyProduct(a);
    const Matrix right = a.lazyProduct(inverse);
    CHECK(largest_gap(a.lazyProduct(left), a) < 1e-10);
    CHECK(largest_gap(left.lazyProduct(inverse), inverse) < 1e-10);
    CHECK(largest_gap(left, left.transpose()) < 1e-10);
    CHECK(largest_gap(right, right.transpose()) < 1e-10);
  }
}

TEST_CASE("the polynomial projection keeps polynomials of its degree and no higher ones") {
  const Vector x = Vector::LinSpaced(12, 0, 11);
  const Vector parabola = x.array().square() - 3 * x.array();
  CHECK(largest_gap(polynomial_projection(12, 2).lazyProduct(parabola), parabola) < 1e-11);
  CHECK(largest_gap(polynomial_projection(12, 1).lazyProduct(parabola), parabola) > 1);
  CHECK(polynomial_projection(60, 40).trace() == doctest::Approx(41));
}

TEST_CASE("a quadratic step meets the conditions of optimality") {
  int bounds_reached = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Rng rng(seed);
    const Domain domain = seed % 2 == 0 ? Domain::kOrthant : Domain::kSimplex;
    const Matrix hessian = gram(random_matrix(rng, 9, 6));
    const Vector gradient = 3 * random_matrix(rng, 6, 1);
    const Vector start = clip(random_matrix(rng, 6, 1));
    const Vector step = quadratic_step(hessian, gradient, domain, start);
    const Vector end = start + step;
    Vector slopes = gradient + hessian.lazyProduct(step);
    if (domain == Domain::kSimplex) {
      CHECK(std::abs(end.sum() - 1) < 1e-10);
      slopes.array() -= slopes.dot(end);
    }
    CHECK(end.minCoeff() > -1e-12);
    CHECK(slopes.minCoeff() > -1e-8);
    CHECK(slopes.cwiseProduct(end).cwiseAbs().maxCoeff() < 1e-8);
    bounds_reached += end.minCoeff() == 0 ? 1 : 0;
  }
  CHECK(bounds_reached > 100);
}

TEST_CASE("clipping a vector without a positive entry gives equal shares") {
  CHECK(largest_gap(clip(Vector::Constant(4, -1)), Vector::Constant(4, 0.25)) == 0);
}

}  // namespace ordq::testing
