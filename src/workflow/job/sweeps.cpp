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

}  // namespace

std::vector<SweptJob> sweeps_of(const JobNode& job) {
  std::vector<SweptJob> all{{.tree = job}};
  for (const auto& [table, key] : {std::pair("data", "train"),
                                   {"data", "train_subset"},
                                   {"data", "label_noise"},
                                   {"samples", "size"}}) {
    const JobNode* found = node_at(all.front().tree, table, key);
    if (found == nullptr || found->kind != JobNode::Kind::kList || found->children.empty())
      continue;
    const JobNode list = *found;
    if (all.size() * list.children.size() > kMostDatasets)
      throw InputError(fmt::format("the lists make more than {} studies", kMostDatasets),
                       list.value_place, "list fewer values");
    const Reals numbers = numbers_in(list);
    for (const SweptJob& shorter : std::exchange(all, {})) {
      for (int i = 0; const JobNode& entry : list.children) {
        auto& [tree, sweep] = all.emplace_back(shorter);
        JobNode& node = *node_at(tree, table, key) = entry;
        node.name = key;
        sweep.keys.emplace_back(key);
        sweep.values.push_back(numbers[i++]);
      }
    }
  }
  return all;
}

}  // namespace ordq
