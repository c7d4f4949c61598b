#pragma once

#include <optional>

#include "core/types.hpp"

namespace ordq {

/// For each class, the column of `posteriors` that fits it, if the labels show beyond chance that
/// the present order is wrong. Every class needs an item.
/// It compares one-vs-rest AUCs. A class's true posterior has the highest AUC for that class,
/// however weak or imbalanced it is.
std::optional<Items> better_column_order(const Matrix& posteriors, const Labels& labels);

}  // namespace ordq
