#include "numeric/decompositions.hpp"

#include "numeric/products.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("Cholesky's factor solves systems of one panel and of several") {
  Rng rng(std::uint64_t{5});
  for (const Index size : {1, 47, 48, 49, 96, 157}) {
    CAPTURE(size);
    Matrix matrix = gram(random_matrix(rng, 2 * size + 3, size));
    const Vector solution = random_matrix(rng, size, 1);
    CHECK(largest_gap(Cholesky(matrix).solve(matrix.lazyProduct(solution)), solution) < 1e-9);
    matrix(size - 1, size - 1) = -1;
    CHECK_THROWS_WITH(static_cast<void>(Cholesky(matrix)), "the objective is not convex");
  }
}

}  // namespace ordq::testing
