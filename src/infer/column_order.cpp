// Whether another model's columns of probabilities are in the order of the classes.

#include <algorithm>
#include <cmath>

#include "classify/features.hpp"
#include "infer/label_checks.hpp"

namespace ordq {
namespace {

/// Classes x columns: the AUC of each column for each class against the rest, from midranks.
Matrix one_vs_rest_aucs(const Matrix& posteriors, const Labels& labels, const Vector& sizes) {
  Matrix aucs = Matrix::Zero(sizes.size(), posteriors.cols());
  for (Index column = 0; column < posteriors.cols(); ++column) {
    const Vector values = posteriors.col(column);
    const Ranking ranking = rank_values(span_of(values));
    std::vector<double> midranks(ranking.distinct.size());
    for (const std::uint32_t rank : ranking.ranks) ++midranks[rank];
    for (double below = 0; double& entry : midranks) {
      const double ties = entry;
      entry = below + ties / 2;
      below += ties;
    }
    for (int item = 0; item < count_of(labels); ++item)
      aucs(labels[item], column) += midranks[ranking.ranks[item]];
  }
  for (Index label = 0; label < sizes.size(); ++label) {
    const double size = sizes[label];
    aucs.row(label) = (aucs.row(label).array() / size - size / 2) / (count_of(labels) - size);
  }
  return aucs;
}

/// A column for each row with a high sum of entries: chosen greedily, then improved by swaps.
Items greedy_assignment(const Matrix& gains) {
  const auto size = static_cast<int>(gains.rows());
  Items entries = all_items(gains.size());
  std::ranges::stable_sort(entries, {},
                           [&](int entry) { return -gains(entry / size, entry % size); });
  Items order(size, -1);
  std::vector<bool> taken(size);
  for (const int entry : entries) {
    if (order[entry / size] >= 0 || taken[entry % size]) continue;
    order[entry / size] = entry % size;
    taken[entry % size] = true;
  }
  for (bool improved = true; std::exchange(improved, false);) {
    for (int a = 0; a < size; ++a) {
      for (int b = 0; b < a; ++b) {
        if (gains(a, order[b]) + gains(b, order[a]) <=
            gains(a, order[a]) + gains(b, order[b]) + 1e-9)
          continue;
        std::swap(order[a], order[b]);
        improved = true;
      }
    }
  }
  return order;
}

}  // namespace

std::optional<Items> better_column_order(const Matrix& posteriors, const Labels& labels) {
  constexpr double kLeastGain = 0.1;  // In AUC, for each class that moves.
  constexpr double kStandardErrors = 3;
  const auto classes = static_cast<int>(posteriors.cols());
  const Vector sizes = as_vector(class_sizes(labels, classes));
  const Matrix aucs = one_vs_rest_aucs(posteriors, labels, sizes);
  Items order = greedy_assignment(aucs);
  // The expected maximum of the other columns' AUCs by chance, in standard errors.
  const double selection_bias = std::sqrt(2 * std::log(classes - 1));
  // Each cycle of the permutation is tested alone, so that noise in rare classes hides no other.
  std::vector<bool> visited(classes);
  for (int first = 0; first < classes; ++first) {
    int length = 0;
    double gain = 0;
    double bias = 0;
    double variance = 0;
    for (int label = first; !visited[label]; label = order[label], ++length) {
      visited[label] = true;
      // Mann and Whitney's variance of an AUC under the null hypothesis.
      const double own = (1 / sizes[label] + 1 / (count_of(labels) - sizes[label])) / 12;
      gain += aucs(label, order[label]) - aucs(label, label);
      bias += selection_bias * std::sqrt(own);
      variance += 8 * own;  // Exact for two classes, whose four AUCs move together.
    }
    if (gain > std::max(kLeastGain * length, bias + kStandardErrors * std::sqrt(variance)))
      return order;
  }
  return std::nullopt;
}

}  // namespace ordq
