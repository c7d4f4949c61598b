#include "sampling/split.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/random.hpp"
#include "sampling/apportion.hpp"

namespace ordq {
namespace {

/// The items of each class that each part should get: quotas[part][class].
using Quotas = std::vector<std::vector<int>>;

Labels deal_items(const Strata& strata, const Quotas& quotas, Rng& rng) {
  Labels parts(strata.labels.size());
  std::vector<Items> members = items_by_label(strata.labels, strata.classes);
  for (int label = 0; label < strata.classes; ++label) {
    rng.shuffle(members[label]);
    auto item = members[label].begin();
    for (int part = 0; part < count_of(quotas); ++part) {
      for (int i = 0; i < quotas[part][label]; ++i) parts[*item++] = part;
    }
  }
  return parts;
}

/// Gives each group to the part that is furthest from its quotas in the group's classes. Large
/// groups go first, so that small ones can even things out; like sizes come in random order.
Labels deal_groups(const Strata& strata, const Quotas& quotas, Rng& rng) {
  std::map<int, Items> by_name;
  for (int item = 0; item < count_of(strata.groups); ++item) {
    by_name[strata.groups[item]].push_back(item);
  }
  std::vector<Items> groups;
  groups.reserve(by_name.size());
  for (auto& [name, members] : by_name) groups.push_back(std::move(members));
  Items order = all_items(count_of(groups));
  rng.shuffle(order);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int group) { return std::bit_width(groups[group].size()); });

  const std::vector<int> sizes = strata.sizes();
  Quotas dealt(quotas.size(), std::vector<int>(strata.classes));
  Labels parts(strata.labels.size());
  for (const int group : order) {
    Vector need = Vector::Zero(count_of(quotas));
    for (const int item : groups[group]) {
      const int label = strata.labels[item];
      for (int part = 0; part < need.size(); ++part) {
        const double quota = quotas[part][label];
        need[part] += (quota - dealt[part][label]) / std::max(quota, 1.0) / sizes[label];
      }
    }
    int neediest = 0;
    need.maxCoeff(&neediest);
    for (const int item : groups[group]) {
      parts[item] = neediest;
      ++dealt[neediest][strata.labels[item]];
    }
  }
  return parts;
}

Labels deal(const Strata& strata, const Quotas& quotas, const Key& seed) {
  Rng rng(seed);
  return strata.groups.empty() ? deal_items(strata, quotas, rng) : deal_groups(strata, quotas, rng);
}

/// Spreads each class evenly. Remainders are assigned round-robin, so the totals are even too.
Quotas even_quotas(const std::vector<int>& sizes, int parts) {
  Quotas quotas(parts, std::vector<int>(sizes.size()));
  int turn = 0;
  for (int label = 0; label < count_of(sizes); ++label) {
    for (auto& quota : quotas) quota[label] = sizes[label] / parts;
    for (int i = 0; i < sizes[label] % parts; ++i) ++quotas[turn++ % parts][label];
  }
  return quotas;
}

}  // namespace

Pools split_pools(const Strata& strata, int train, const Key& seed) {
  std::vector<int> rest = strata.sizes();
  std::vector<int> least(strata.classes);
  std::vector<int> most(strata.classes);
  for (int label = 0; label < strata.classes; ++label) {
    least[label] = std::min(rest[label], 1);
    most[label] = std::max(rest[label] - 2, least[label]);
  }
  const std::vector<int> training =
      apportion(as_vector(rest) / count_of(strata.labels), train, least, most);
  for (int label = 0; label < strata.classes; ++label) rest[label] -= training[label];
  const Quotas halves = even_quotas(rest, 2);
  std::vector<Items> pools =
      items_by_label(deal(strata, {training, halves[1], halves[0]}, seed), 3);
  return {
      .train = std::move(pools[0]), .validation = std::move(pools[1]), .test = std::move(pools[2])};
}

Pools leave_group_out(const Strata& strata, int group, double train_share, const Key& seed) {
  Pools pools;
  Items others;
  for (int item = 0; item < count_of(strata.groups); ++item)
    (strata.groups[item] == group ? pools.test : others).push_back(item);
  const Partition held_out = assign_holdout(strata.subset(others), 1 - train_share, seed);
  for (int i = 0; const int item : others)
    (held_out[i++] == 1 ? pools.validation : pools.train).push_back(item);
  return pools;
}

Items choose_by_class(const Strata& strata, const std::vector<int>& counts, const Key& seed) {
  Rng rng(seed);
  Items chosen;
  for (int label = 0; Items & members : items_by_label(strata.labels, strata.classes)) {
    rng.shuffle(members);
    chosen.insert(chosen.end(), members.begin(), members.begin() + counts[label++]);
  }
  std::ranges::sort(chosen);
  return chosen;
}

void add_label_noise(Strata& strata, ItemsView names, double noise, const Key& seed) {
  std::vector<int> seen(strata.classes);
  for (int item = 0; int& label : strata.labels) {
    Rng rng(seed.with(names[item++]));
    if (seen[label]++ > 0 && rng.uniform() < noise)
      label = (label + 1 + rng.below(strata.classes - 1)) % strata.classes;
  }
}

Items resample_by_weight(Strata& strata) {
  const Items all = all_items(count_of(strata.labels));
  const Vector counts = count_of(all) * strata.shares();
  const std::vector<double> all_weights = std::exchange(strata.weights, {});
  Items drawn;
  for (int label = 0; const Items& members : items_by_label(strata.labels, strata.classes)) {
    const Vector weights = vector_of(pick(all_weights, members));
    const double step = weights.sum() / std::max(std::rint(counts[label++]), 1.0);
    double due = 0.5;
    for (Index i = 0; i < weights.size(); ++i) {
      for (due += weights[i] / step; due >= 1; --due) drawn.push_back(members[i]);
    }
  }
  std::ranges::sort(drawn);
  if (drawn != all && strata.groups.empty()) strata.groups = all;
  strata = strata.subset(drawn);
  return drawn;
}

Items choose_at_random(int count, int size, const Key& seed) {
  Rng rng(seed);
  Items chosen = all_items(size);
  count = std::min(count, size);
  for (int i = 0; i < count; ++i) rng.shuffle_step(chosen, i);
  chosen.resize(count);
  std::ranges::sort(chosen);
  return chosen;
}

Partition assign_folds(const Strata& strata, int folds, const Key& seed) {
  return deal(strata, even_quotas(strata.sizes(), folds), seed);
}

Partition assign_holdout(const Strata& strata, double share, const Key& seed) {
  Quotas quotas{strata.sizes(), std::vector<int>(strata.classes)};
  for (int label = 0; label < strata.classes; ++label) {
    const int size = quotas[0][label];
    if (size < 2) continue;
    quotas[1][label] = std::clamp(static_cast<int>(std::rint(share * size)), 1, size - 1);
    quotas[0][label] -= quotas[1][label];
  }
  return deal(strata, quotas, seed);
}

}  // namespace ordq
