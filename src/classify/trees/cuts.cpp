#include "classify/trees/cuts.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace ordq {
namespace {

constexpr Cut kNoCut{.impurity = std::numeric_limits<double>::infinity()};

void keep_if_better(Cut& best, double impurity, std::uint32_t left, std::uint32_t right) {
  if (impurity < best.impurity)
    best = {.last_left_rank = left, .first_right_rank = right, .impurity = impurity};
}

/// Sorts at most `kMost` entries without a branch: an entry's place is the number of smaller ones.
template <int kMost, class Entry>
void sort_by_enumeration(std::span<const Entry> entries, std::uint32_t mask, Entry* sorted) {
  std::array<int, kMost> keys{};
  std::array<int, kMost> places{};
  for (int i = 0; i < count_of(entries); ++i)
    keys[i] = static_cast<int>(entries[i].rank & mask) * kMost + i;
  for (const int key : std::span(keys).first(entries.size())) {
#pragma GCC unroll 8
    for (int i = 0; i < kMost; ++i) places[i] += static_cast<int>(key < keys[i]);
  }
  for (int i = 0; const Entry& entry : entries) sorted[places[i++]] = entry;
}

}  // namespace

double threshold_of(const Cut& cut, const Features& features) {
  const std::vector<double>& values = features.ranked()[cut.feature].distinct;
  const double middle = std::midpoint(values[cut.last_left_rank], values[cut.first_right_rank]);
  return middle < values[cut.first_right_rank] ? middle : values[cut.last_left_rank];
}

CutFinder::CutFinder(const TrainingSet& set, Vector class_weights, Criterion criterion)
    : columns_(set.features.ranked()),
      node_(set.strata, std::move(class_weights), criterion),
      rest_(set.strata.classes),
      tallies_(set.items.size() + set.strata.classes + 1),
      spare_(tallies_.size()) {
  if (std::ranges::any_of(columns_, [](const auto& own) { return own.usual_rank.has_value(); }))
    presence_.resize(set.features.items(), {.item = 0, .label = 0, .times = 0});
}

void CutFinder::turn_to(std::span<const NodeItem> members) {
  std::ranges::fill(rest_, 0);
  for (const NodeItem& member : members) rest_[member.label] += member.times;
  node_.assign(rest_);
  members_.assign(members.begin(), members.end());
  for (NodeItem& member : members_) member.label = node_.slot_of(member.label);
  presence_is_current_ = false;
}

void CutFinder::mark_presence() {
  if (std::exchange(presence_is_current_, true)) return;
  for (const int item : marked_) presence_[item] = {.item = 0, .label = 0, .times = 0};
  marked_.clear();
  for (const NodeItem& member : members_) presence_[marked_.emplace_back(member.item)] = member;
}

template <class Add>
void CutFinder::tally_members(const RankedColumn& column, Add add) const {
  const auto add_members = [&](const auto& all) {
    for (const auto* ranks = all.data(); const auto [item, slot, times] : members_)
      add(Tally{.rank = ranks[item], .slot = slot, .times = times});
  };
  std::visit(add_members, column.ranks);
}

template <class Add>
void CutFinder::tally(const RankedColumn& column, Add add) {
  if (!column.usual_rank) return tally_members(column, add);
  // Whether an entry counts is unpredictable, so each is written, and then kept or overwritten.
  const std::uint32_t usual = *column.usual_rank;
  Tally* end = spare_.data();
  if (column.unusual.size() < members_.size()) {
    mark_presence();
    for (const auto [item, rank] : column.unusual) {
      *end = {.rank = rank, .slot = presence_[item].label, .times = presence_[item].times};
      end += static_cast<int>(presence_[item].times > 0);
    }
  } else {
    tally_members(column, [&](Tally own) {
      *end = own;
      end += static_cast<int>(own.rank != usual);
    });
  }
  if (end == spare_.data()) return;
  std::ranges::copy(node_.counts(), rest_.begin());
  for (const Tally& own : std::span(spare_.data(), end)) {
    rest_[own.slot] -= own.times;
    add(own);
  }
  for (int slot = 0; slot < node_.slots(); ++slot) {
    if (rest_[slot] > 0) add(Tally{.rank = usual, .slot = slot, .times = rest_[slot]});
  }
}

// A radix sort from the lowest digit, with about as many values of a digit as there are tallies.
std::span<const CutFinder::Tally> CutFinder::sorted(int count, std::uint32_t varying_bits) {
  constexpr int kMostDigitBits = 11;
  constexpr int kMostKeyBits = 26;
  const auto bits = static_cast<int>(std::bit_width(varying_bits));
  if (count <= 32 && bits <= kMostKeyBits) {
    const auto sort = count <= 8 ? sort_by_enumeration<8, Tally> : sort_by_enumeration<32, Tally>;
    sort(std::span(tallies_).first(count), varying_bits, spare_.data());
    return std::span(spare_).first(count);
  }
  const int most = std::min(static_cast<int>(std::bit_width(unsigned(count))) + 1, kMostDigitBits);
  const int passes = (bits + most - 1) / most;
  const auto digit_bits = static_cast<unsigned>((bits + passes - 1) / passes);
  const unsigned mask = (1U << digit_bits) - 1;
  for (unsigned shift = 0; shift < passes * digit_bits; shift += digit_bits) {
    const std::span unsorted = std::span(tallies_).first(count);
    histogram_.assign(mask + 1, 0);
    for (const Tally& own : unsorted) ++histogram_[(own.rank >> shift) & mask];
    std::exclusive_scan(histogram_.begin(), histogram_.end(), histogram_.begin(), 0);
    for (const Tally& own : unsorted) spare_[histogram_[(own.rank >> shift) & mask]++] = own;
    std::swap(tallies_, spare_);
  }
  return std::span(tallies_).first(count);
}

// Neighbouring items often share a bin, which stalls on store forwarding, so a small histogram is
// summed in four interleaved copies.
void CutFinder::count_classes(const RankedColumn& column) {
  const std::size_t slots = node_.slots();
  const std::size_t bins = column.distinct.size() * slots;
  const std::size_t apart = 8 * bins < members_.size() ? bins : 0;
  histogram_.assign(bins + 3 * apart, 0);
  int* const first = histogram_.data();
  const auto add = [=, turn = std::size_t{0}](Tally own) mutable {
    first[turn++ % 4 * apart + own.rank * slots + own.slot] += own.times;
  };
  if (column.usual_rank && 2 * column.unusual.size() < members_.size()) {
    tally(column, add);
  } else {
    tally_members(column, add);
  }
  for (std::size_t bin = 0; bin < apart; ++bin)
    first[bin] += first[bin + apart] + first[bin + 2 * apart] + first[bin + 3 * apart];
}

Cut CutFinder::sweep_histogram(const RankedColumn& column) {
  const std::size_t slots = node_.slots();
  count_classes(column);
  NodeClasses::Sides sides(node_);
  Cut best = kNoCut;
  std::optional<std::uint32_t> previous;
  for (std::uint32_t rank = 0; rank < column.distinct.size(); ++rank) {
    const int* counts = &histogram_[rank * slots];
    if (std::reduce(counts, counts + slots) == 0) continue;
    if (previous) keep_if_better(best, sides.impurity(), *previous, rank);
    previous = rank;
    for (int slot = 0; slot < node_.slots(); ++slot) sides.move_left(slot, counts[slot]);
  }
  return best;
}

Cut CutFinder::sweep_sorted(const RankedColumn& column) {
  Tally* end = tallies_.data();
  std::uint32_t in_any = 0;
  std::uint32_t in_all = std::numeric_limits<std::uint32_t>::max();
  tally(column, [&](Tally own) {
    *end++ = own;
    in_any |= own.rank;
    in_all &= own.rank;
  });
  const std::uint32_t varying_bits = in_any & ~in_all;
  if (varying_bits == 0) return kNoCut;
  const std::span ascending = sorted(static_cast<int>(end - tallies_.data()), varying_bits);
  NodeClasses::Sides sides(node_);
  Cut best = kNoCut;
  for (std::uint32_t previous = ascending.front().rank;
       const auto [rank, slot, times] : ascending) {
    if (rank != previous) keep_if_better(best, sides.impurity(), previous, rank);
    previous = rank;
    sides.move_left(slot, times);
  }
  return best;
}

std::optional<Cut> CutFinder::best(int feature) {
  const RankedColumn& column = columns_[feature];
  // Counting beats sorting while the histogram is not much larger than what it counts.
  const std::size_t counted =
      column.usual_rank ? std::min(column.unusual.size(), members_.size()) : members_.size();
  Cut cut = column.distinct.size() * (node_.slots() + 2) <= 6 * counted ? sweep_histogram(column)
                                                                        : sweep_sorted(column);
  cut.feature = feature;
  return cut.impurity < kNoCut.impurity ? std::optional(cut) : std::nullopt;
}

}  // namespace ordq
