#pragma once

// The penalty tau |Rp|^2, where R takes second differences or is the identity.

#include "core/params.hpp"
#include "numeric/newton.hpp"

namespace ordq {

/// `tau` and `regularizer`.
ParamTable tikhonov_params();

/// R, as `regularizer` or `penalty` names it. Without a penalty it has no rows.
Matrix regularizer_of(const Params& params, Index classes);
/// P = tau R'R, so that the penalty is p'Pp.
Matrix penalty_of(const Params& params, Index classes);

/// A loss plus p'Pp. It keeps references to both.
class Penalised final : public ConvexObjective {
 public:
  Penalised(const ConvexObjective& loss, const Matrix& penalty) : loss_(loss), penalty_(penalty) {}

  [[nodiscard]] double value(const Vector& p) const override;
  void differentiate(const Vector& p, Vector& gradient, Matrix& hessian) const override;

 private:
  const ConvexObjective& loss_;
  const Matrix& penalty_;
};

}  // namespace ordq
