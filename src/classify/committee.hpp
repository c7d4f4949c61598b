#pragma once

// Several fits of one classifier that score side by side, so that each can serve a quantifier.

#include "classify/classifier.hpp"

namespace ordq {

struct Committee {
  /// If not 0, so many members are fitted, each on a draw with its own class shares.
  int members = 0;
  /// Whether a member is a binary fit for each class, against the rest.
  bool one_vs_all = false;

  [[nodiscard]] bool empty() const { return members == 0 && !one_vs_all; }
  /// The key of a committee of the fits that `single` names.
  [[nodiscard]] Key key(const Key& single) const {
    return empty() ? single : single.with("committee", members, one_vs_all);
  }
  [[nodiscard]] int fits(int classes) const {
    return std::max(members, 1) * (one_vs_all ? classes : 1);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & members & one_vs_all;
  }
};

/// The class shares that a member is fitted at. They depend on the arguments alone.
Vector member_shares(int member, int classes);

/// As those of one classifier, which is what an empty committee is.
int single_fits(const Committee& committee, const ClassifierSpec& spec, int classes);
Record fit_single(const Committee& committee, const ClassifierSpec& spec, const TrainingSet& set,
                  const Key& seed, int single);

/// The `features` of its scores hold each member's chance of each class, member after member, and
/// the posteriors are their normalised mean.
ClassifierPtr restore_committee(const ClassifierSpec& spec, const Record& state);

}  // namespace ordq
