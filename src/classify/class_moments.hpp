#pragma once

#include "core/types.hpp"

namespace ordq {

/// Each column's mean and variance within each class, as classes x columns.
struct ClassMoments {
  Matrix means{};
  Matrix variances{};

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & means & variances;
  }
};

// In both, `members` lists the rows of each class, and no class is empty.

/// For whitened columns: the variances of a small class are shrunk towards 1. `weights` has a
/// survey weight for each row, or none.
ClassMoments class_moments(const Matrix& rows, const std::vector<Items>& members,
                           const std::vector<double>& weights = {});

/// W, such that the columns of `rows` W are uncorrelated within the classes, and have variance 1
/// there. Directions that hardly vary within the classes are left out.
Matrix within_class_whitening(const Matrix& rows, const std::vector<Items>& members);

}  // namespace ordq
