// Iterative Bayesian unfolding (D'Agostini, 1995).

#include "numeric/simplex.hpp"
#include "quantify/methods/list.hpp"
#include "quantify/representations/cells.hpp"
#include "quantify/solvers/likelihood.hpp"

namespace ordq::methods {
namespace {

double chi_square_change(int /*step*/, const Vector& before, const Vector& after) {
  double distance = 0;
  for (Index j = 0; j < before.size(); ++j) {
    const double sum = after[j] + before[j];
    if (sum > 0) distance += 2 * (after[j] - before[j]) * (after[j] - before[j]) / sum;
  }
  return distance;
}

/// The rows of M are the likelihoods of the cells, and q weighs them.
Solver reweigh_cells(const Params& params, const Response& response) {
  const ExpectationMaximisation em(params, uniform_shares(response.classes()), chi_square_change,
                                   response.start);
  return [em, matrix = WeightedRows<double>::rounded(response.matrix)](Sample& sample) {
    Items cells;
    Reals shares;
    for (int cell = 0; cell < matrix.rows(); ++cell) {
      if (sample.mean()[cell] == 0) continue;
      cells.push_back(cell);
      shares.push_back(sample.mean()[cell]);
    }
    WeightedRows<double> rows;
    rows.assign(matrix, cells, shares);
    return em.solve([&](const Vector& mix, Vector& result) { rows.support(mix, result); });
  };
}

}  // namespace

Method ibu() {
  return {
      .name = "ibu",
      .label = "IBU",
      .help = "iterative Bayesian unfolding of the counts in cells",
      .ordinal = true,
      .params = smoothing_params() + cell_params() +
                stopping_params(1e-6, "stop once the chi-square distance of a step is below this"),
      .model = cell_model,
      .representation = one_hot,
      .solver = reweigh_cells,
      .unfolds = true,
      .takes_start = true,
      .cost = 2e-5};
}

}  // namespace ordq::methods
