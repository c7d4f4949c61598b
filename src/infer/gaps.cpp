#include "infer/gaps.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/decompositions.hpp"
#include "numeric/normal.hpp"

namespace ordq {
namespace {

/// A one-way analysis of variance of some variables, over the same rows.
class Anova {
 public:
  Anova(Index variables, int classes)
      : sums_(Matrix::Zero(variables, classes)),
        squares_(Vector::Zero(variables)),
        sizes_(Vector::Zero(classes)) {}

  void add_row(int label) { ++sizes_[label]; }
  /// A value that is not added is 0.
  void add(Index variable, int label, double value) {
    sums_(variable, label) += value;
    squares_[variable] += value * value;
  }

  /// The variance between the classes over that within them, summed over the variables and less
  /// what chance gives. For independent variables this adds up, as squared Mahalanobis distances
  /// do. Exclusive variables are the categories of one column, and give Cramér's φ².
  [[nodiscard]] double separation(bool are_exclusive = false) const {
    const double rows = sizes_.sum();
    if (rows == 0) return 0;
    double explained = 0;  // Pillai's trace.
    double variables = 0;
    for (Index j = 0; j < sums_.rows(); ++j) {
      const double mean = sums_.row(j).sum() / rows;
      const double total = squares_[j] - rows * mean * mean;
      if (!(total > 0) || !std::isfinite(total)) continue;
      const Vector gaps = sums_.row(j).transpose() - mean * sizes_;
      const double between = gaps.cwiseAbs2().cwiseQuotient(sizes_.cwiseMax(1)).sum();
      explained += std::min(between / total, 1.0) * (are_exclusive ? 1 - mean : 1);
      ++variables;
    }
    if (are_exclusive) --variables;
    const auto contrasts = static_cast<double>((sizes_.array() > 0).count() - 1);
    if (variables <= 0 || contrasts == 0) return 0;
    // By chance, rows x trace is chi-squared. One row's worth always stays on either side.
    const double freedom = variables * contrasts;
    const double chance = (freedom + critical_value(kUsualLevel) * std::sqrt(2 * freedom)) / rows;
    const double beyond_chance = std::max(explained - chance, 1 / rows);
    const double most = are_exclusive ? std::min(variables, contrasts) : variables;
    return beyond_chance / std::max(1 - beyond_chance / most, 1 / rows);
  }

 private:
  Matrix sums_;  ///< Variables x classes.
  Vector squares_;
  Vector sizes_;
};

Reals separations_of_columns(const Dataset& data) {
  auto columns = column_of<std::vector<Anova>>(data.features, [&](const Feature& feature) {
    return Anova(std::max(count_of(feature.categories), 1), count_of(data.info.classes));
  });
  Reals origins(columns.size(), NAN);  // A column's first value, which keeps its squares small.
  for (int row = 0; row < data.rows.count(); ++row) {
    const int label = data.info.labels[row];
    for (int j = 0; j < count_of(columns); ++j) {
      const double value = data.rows.values(row, j);
      if (std::isnan(value)) continue;
      if (std::isnan(origins[j])) origins[j] = value;
      columns[j].add_row(label);
      if (data.features[j].categories.empty()) {
        columns[j].add(0, label, value - origins[j]);
      } else {
        columns[j].add(static_cast<Index>(value), label, 1);
      }
    }
  }
  Reals separations;
  for (int j = 0; j < count_of(columns); ++j)
    separations.push_back(columns[j].separation(!data.features[j].categories.empty()));
  return separations;
}

}  // namespace

void for_each_gap(const Rows& rows, const Features& features, const GapVisitor& visit) {
  const auto columns = static_cast<int>(rows.values.cols());
  const SparseRows& terms = features.sparse();
  for (int row = 0; row < rows.count(); ++row) {
    for (int j = 0; j < columns; ++j) {
      if (std::isnan(rows.values(row, j))) visit(row, j);
    }
    if (terms.width > 0 && terms.starts[row] == terms.starts[row + 1]) visit(row, columns);
    if (!rows.texts.empty() && trim(rows.texts[row]).empty()) visit(row, columns + 1);
  }
}

InputProfile InputProfile::of(const Dataset& data, const Features& features) {
  const Rows& rows = data.rows;
  Anova terms(features.sparse().width, count_of(data.info.classes));
  Anova embedding(rows.embeddings.cols(), count_of(data.info.classes));
  for (int row = 0; row < rows.count(); ++row) {
    const int label = data.info.labels[row];
    terms.add_row(label);
    features.sparse().for_each(row, [&](int term, double value) { terms.add(term, label, value); });
    embedding.add_row(label);
    for (Index j = 0; j < rows.embeddings.cols(); ++j)
      embedding.add(j, label, rows.embeddings(row, j));
  }
  Reals separations = separations_of_columns(data);
  separations.insert(separations.end(), {terms.separation(), embedding.separation()});
  InputProfile profile{.parts = vector_of(separations),
                       .gap_rates = Vector::Zero(count_of(separations))};
  if (profile.parts.sum() > 0) profile.parts /= profile.parts.sum();
  for_each_gap(rows, features, [&](int /*row*/, int input) { ++profile.gap_rates[input]; });
  profile.gap_rates /= rows.count();
  return profile;
}

Vector InputProfile::losses(const Rows& rows, const Features& features) const {
  Vector lost = Vector::Zero(rows.count());
  if (parts.size() > 0)
    for_each_gap(rows, features, [&](int row, int input) { lost[row] += parts[input]; });
  return lost.cwiseMin(1);
}

UsualLoss usual_loss(const Vector& losses, const Labels& labels, int classes) {
  const double mean = losses.mean();
  UsualLoss usual{.mean = mean,
                  .variance = (losses.array() - mean).square().mean(),
                  .rows = static_cast<double>(losses.size())};
  for (const Items& members : items_by_label(labels, classes)) {
    if (members.empty()) continue;
    const double margin =
        critical_value(kUsualLevel) * std::sqrt(usual.variance / count_of(members));
    usual.mean = std::max(usual.mean, losses(members).mean() - margin);
  }
  return usual;
}

// The excess is shrunk by Breiman's non-negative garrote, which leaves a clear one almost whole.
double excess_loss(double mean, double size, const UsualLoss& usual) {
  const double excess = mean - usual.mean;
  const double margin =
      critical_value(kUsualLevel) * std::sqrt(usual.variance * (1 / size + 1 / usual.rows));
  if (excess <= margin) return 0;
  return std::min((excess - margin * margin / excess) / (1 - usual.mean), 1.0);
}

MissingInformation effect_on_counts(MissingInformation missing, const SampleSums& sums,
                                    const Response& response) {
  if (missing.filled_in == 0 || response.rows->dense().size() > 0 || response.matrix.size() == 0 ||
      !response.matrix.allFinite())
    return missing;
  const Matrix shares_of_cells = pseudo_inverse(response.matrix);
  const double reach = std::max({1.0, shares_of_cells.maxCoeff(), 1 - shares_of_cells.minCoeff()});
  missing.filled_in *= std::lerp(1.0, reach, sums.squared_loss / sums.loss);
  missing.filled_in = std::min(missing.filled_in, 1 - missing.left_out);
  return missing;
}

}  // namespace ordq
