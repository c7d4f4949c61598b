#include "classify/average.hpp"

namespace ordq {
namespace {

class Average final : public Classifier {
 public:
  Average(std::vector<ClassifierPtr> members, bool keeps_members)
      : members_(std::move(members)), keeps_members_(keeps_members) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    if (keeps_members_) {
      std::vector<Scores> each;
      each.reserve(members_.size());
      for (const ClassifierPtr& member : members_) each.push_back(member->score(features, items));
      return ensemble_scores(std::move(each));
    }
    Matrix sum = members_.front()->score(features, items).posteriors;
    for (const ClassifierPtr& member : std::span(members_).subspan(1))
      sum += member->score(features, items).posteriors;
    return scores_from(sum / count_of(members_));
  }

 private:
  std::vector<ClassifierPtr> members_;
  bool keeps_members_;
};

}  // namespace

ClassifierPtr average(std::vector<ClassifierPtr> members, bool keeps_members) {
  return std::make_unique<Average>(std::move(members), keeps_members);
}

Scores ensemble_scores(std::vector<Scores> members) {
  const bool labels_only = members.front().posteriors.size() == 0;
  std::vector<Matrix> each;
  each.reserve(members.size());
  for (Scores& member : members)
    each.push_back(labels_only ? one_hot_labels(member) : std::move(member.posteriors));
  Matrix sum = each.front();
  for (const Matrix& own : std::span(each).subspan(1)) sum += own;
  Scores scores = scores_from(sum / count_of(each));
  if (labels_only) scores.posteriors = {};
  scores.features = std::move(members.front().features);
  scores.members = std::move(each);
  return scores;
}

Scores member_scores(const Scores& ensemble, int member) {
  Scores scores = scores_from(ensemble.members[member]);
  if (ensemble.posteriors.size() == 0) scores.posteriors = {};
  scores.features = ensemble.features;
  return scores;
}

}  // namespace ordq
