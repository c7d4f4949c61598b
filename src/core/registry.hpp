#pragma once

#include <deque>
#include <stdexcept>

#include "core/text.hpp"

namespace ordq {

/// Named parts that a program may add to while it runs, but not while another thread reads them.
/// Entries keep their addresses.
template <class Entry>
class Registry {
 public:
  using value_type = Entry;  // NOLINT(readability-identifier-naming)

  Registry(std::initializer_list<Entry> built_in) {
    for (const Entry& entry : built_in) add(entry);
  }

  /// Throws std::invalid_argument if the name is taken, or could not be looked up.
  const Entry& add(Entry entry) {
    if (entry.name.empty() || entry.name != casefold(entry.name))
      throw std::invalid_argument(ticked(entry.name) + " is not a name in lower case");
    if (find_named(entries_, entry.name) != nullptr)
      throw std::invalid_argument(ticked(entry.name) + " is registered already");
    return entries_.emplace_back(std::move(entry));
  }

  /// Removes all but the first `size` entries. Nothing may refer to the others any more.
  void truncate(std::size_t size) {
    while (entries_.size() > size) entries_.pop_back();
  }

  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const Entry& front() const { return entries_.front(); }

 private:
  std::deque<Entry> entries_;
};

}  // namespace ordq
