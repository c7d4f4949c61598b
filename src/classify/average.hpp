#pragma once

#include "classify/classifier.hpp"

namespace ordq {

/// The mean of the members' posteriors. If it `keeps_members`, its scores are `ensemble_scores`.
ClassifierPtr average(std::vector<ClassifierPtr> members, bool keeps_members = false);

/// Joins the members' scores of the same items: their mean posteriors, or without posteriors their
/// majority vote, and each one's own in `members`. The features are the first member's.
Scores ensemble_scores(std::vector<Scores> members);

/// The scores of one of `ensemble.members`, with the features that all share.
Scores member_scores(const Scores& ensemble, int member);

}  // namespace ordq
