#include "workflow/job/sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "workflow/job/datasets.hpp"

namespace ordq {
namespace {

JobNode* node_at(JobNode& job, std::string_view table, std::string_view key) {
  const auto own = std::ranges::find(job.children, table, &JobNode::name);
  if (own == job.children.end()) return nullptr;
  const auto node = std::ranges::find(own->children, key, &JobNode::name);
  return node == own->children.end() ? nullptr : &*node;
}

Reals numbers_in(const JobNode& list) {
  Reals numbers;
  for (const JobNode& entry : list.children) {
    const std::optional<Value> number = real_param("", 0, {}).accept(entry.value);
    if (!number || std::ranges::count(numbers, std::get<double>(*number)) > 0)
      throw InputError(fmt::format("the list `{}` must hold distinct numbers", list.name),
                       entry.value_place, "remove this entry");
    numbers.push_back(std::get<double>(*number));
  }
  return numbers;
}

/// A list, and the node of the job in which its entries take turns.
struct SweptKey {
  JobNode* node;
  JobNode list;
  Reals numbers;
};

void visit_combinations(const JobNode& job, std::span<const SweptKey> keys, const Sweep& sweep,
                        const SweepVisitor& visit) {
  if (keys.empty()) return visit(job, sweep);
  const auto& [node, list, numbers] = keys.front();
  for (int i = 0; const JobNode& entry : list.children) {
    *node = entry;
    node->name = list.name;
    Sweep longer = sweep;
    longer.keys.push_back(list.name);
    longer.values.push_back(numbers[i++]);
    visit_combinations(job, keys.subspan(1), longer, visit);
  }
}

}  // namespace

void for_each_sweep(JobNode job, const SweepVisitor& visit) {
  std::vector<SweptKey> keys;
  std::size_t studies = 1;
  for (const auto& [table, key] : {std::pair("data", "train"),
                                   {"data", "train_subset"},
                                   {"data", "label_noise"},
                                   {"samples", "size"}}) {
    JobNode* list = node_at(job, table, key);
    if (list == nullptr || list->kind != JobNode::Kind::kList || list->children.empty()) continue;
    studies *= list->children.size();
    if (studies > kMostDatasets)
      throw InputError(fmt::format("the lists make more than {} studies", kMostDatasets),
                       list->value_place, "list fewer values");
    keys.push_back({.node = list, .list = *list, .numbers = numbers_in(*list)});
  }
  visit_combinations(job, keys, {}, visit);
}

}  // namespace ordq
