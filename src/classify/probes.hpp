#pragma once

// Probes are the leading directions of the features. A sample drifts if its mean along them is not
// that of any mix of the labelled classes.

#include "classify/classifier.hpp"

namespace ordq {

/// A stand-in for a classifier, whose scores have only `probes`: up to 60 principal
/// components of the watched columns, whitened within the classes.
ClassifierSpec probe_projection();

/// The same classifier, with the probes in its scores.
ClassifierPtr with_probes(ClassifierPtr classifier, ClassifierPtr probes);

/// Some columns of the features, where the sparse ones are counted after the dense ones.
class WatchedColumns {
 public:
  explicit WatchedColumns(Items columns);
  /// An even spread of up to 1,000 dense columns, and the 1,000 most frequent sparse ones.
  static WatchedColumns of(const Features& features);

  [[nodiscard]] const Items& columns() const { return columns_; }
  /// Adds the item's values in these columns to `sums`.
  void add(const Features& features, int item, std::span<double> sums, double weight = 1) const;
  /// Items x columns.
  [[nodiscard]] Matrix gather(const Features& features, ItemsView items) const;

 private:
  Items columns_;    ///< Ascending.
  Items positions_;  ///< Of each column of the features among `columns_`, or -1.
};

}  // namespace ordq
