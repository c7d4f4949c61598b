#include "quantify/estimate.hpp"

#include "numeric/simplex.hpp"

namespace ordq {

Estimate clipped(Vector solution, Termination stop) {
  if ((solution.array() <= 0).all()) stop = Termination::kFallback;
  return {.shares = clip(std::move(solution)), .stop = stop};
}

}  // namespace ordq
