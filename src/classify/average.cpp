#include "classify/average.hpp"

namespace ordq {
namespace {

class Average final : public Classifier {
 public:
  Average(std::vector<ClassifierPtr> members, bool keeps_members)
      : members_(std::move(members)), keeps_members_(keeps_members) {}

  [[nodiscard]] Scores score(const Features& features, ItemsView items) const override {
    Matrix sum;
    std::vector<Matrix> kept;
    for (const ClassifierPtr& member : members_) {
      Matrix own = member->score(features, items).posteriors;
      if (keeps_members_) kept.push_back(own);
      if (&member == &members_.front()) {
        sum = std::move(own);
      } else {
        sum += own;
      }
    }
    Scores scores = scores_from(sum / count_of(members_));
    scores.members = std::move(kept);
    return scores;
  }

 private:
  std::vector<ClassifierPtr> members_;
  bool keeps_members_;
};

}  // namespace

ClassifierPtr average(std::vector<ClassifierPtr> members, bool keeps_members) {
  return std::make_unique<Average>(std::move(members), keeps_members);
}

}  // namespace ordq
