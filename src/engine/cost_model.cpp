#include "engine/cost_model.hpp"

namespace ordq {

double CostModel::seconds(const TaskArray& array) const {
  const Account& own = arrays_.at(&array);
  return array.cost * (own.guessed > 0 ? own.correction() : correction(array.cost_family));
}

double CostModel::correction(const std::string& family) const {
  const auto found = families_.find(family);
  return found == families_.end() ? 1 : found->second.correction();
}

double CostModel::pending_seconds() const {
  double sum = 0;
  for (const auto& [name, family] : families_) {
    if (family.pending_tasks > 0) sum += family.pending * family.correction();
  }
  return sum;
}

void CostModel::add_pending(const TaskArray& array) {
  ++arrays_[&array].pending_tasks;
  Account& family = families_[array.cost_family];
  ++family.pending_tasks;
  family.pending += array.cost;
}

void CostModel::remove_pending(const TaskArray& array) {
  if (--arrays_.at(&array).pending_tasks == 0) arrays_.erase(&array);
  Account& family = families_.at(array.cost_family);
  --family.pending_tasks;
  family.pending -= array.cost;
}

void CostModel::observe(const TaskArray& array, double seconds) {
  finished_seconds_ += seconds;
  for (Account* account : {&arrays_.at(&array), &families_.at(array.cost_family)}) {
    account->measured += seconds;
    account->guessed += array.cost;
  }
}

}  // namespace ordq
