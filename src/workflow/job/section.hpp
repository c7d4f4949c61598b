#pragma once

#include "workflow/job/job.hpp"
#include "workflow/job/keys.hpp"
#include "workflow/job/tree.hpp"

namespace ordq {

/// `param` with its text for the reference. `default_text` words a default that is no plain value.
Param described(Param param, std::string help, std::string default_text = "");

/// Reads the keys of one table of a job. A bad value is noted as a problem and read as absent, so
/// that one pass finds all problems.
class JobSection {
 public:
  /// `title` names the table in messages.
  JobSection(const JobNode& node, std::string path, std::string title, Places& places,
             Problems& problems);

  /// From now on, this table and those within it add each key that is asked for to `keys`.
  void record_keys(std::vector<JobKey>& keys) { keys_ = &keys; }

  [[nodiscard]] const std::string& name() const { return node_->name; }
  [[nodiscard]] bool has(std::string_view key) const {
    return find_named(node_->children, key) != nullptr;
  }

  [[nodiscard]] const Places& places() const { return *places_; }
  Problems& problems() { return *problems_; }
  [[nodiscard]] Place place_of(const std::string& key) const { return places_->of(path_of(key)); }
  [[nodiscard]] bool holds_word(std::string_view key) const;
  [[nodiscard]] bool holds_number(std::string_view key) const;

  /// The key's value, or else the default.
  Value value(const Param& param);
  int integer(const Param& param) { return static_cast<int>(std::get<std::int64_t>(value(param))); }
  double real(const Param& param) { return std::get<double>(value(param)); }
  bool flag(const Param& param) { return std::get<bool>(value(param)); }
  std::string word(const Param& param) { return std::get<std::string>(value(param)); }

  /// One value or a list of distinct ones; empty if the key is absent.
  std::vector<Value> values(const Param& param);
  /// The same for names of columns or classes, which may be written as numbers.
  Names names(const Param& param);
  std::string single_name(const Param& param);
  /// The entries of `known` that the key lists.
  template <class Entry>
  std::vector<Entry> choices(Param param, const std::vector<Entry>& known) {
    param.choices = names_of(known);
    std::vector<Entry> chosen;
    for (const Value& name : values(param)) chosen.push_back(*find_named(known, to_text(name)));
    return chosen;
  }
  /// The key's value, or the entries of its list.
  std::vector<const JobNode*> elements(const std::string& key);
  /// A list of numbers, which may repeat.
  Reals reals(const Param& param);
  /// Whether something has asked for the key.
  [[nodiscard]] bool knows(std::string_view key) const {
    return position_in(known_, key).has_value();
  }
  /// The keys that nothing has asked for yet.
  [[nodiscard]] std::vector<const JobNode*> unasked() const;

  /// The parameters of `table` that are present.
  Axes axes(const ParamTable& table);

  /// An absent table reads as an empty one.
  JobSection section(const std::string& key);
  /// All entries as tables, titled "`noun` `name`".
  std::vector<JobSection> subsections(std::string_view noun);

  /// Notes a problem at `key`, or at the table if the key is empty or absent.
  void reject(const std::string& key, std::string cause, std::string fix);
  /// Names go into tables and files, on one line.
  void require_name(const std::string& key, const std::string& name);
  /// At most one of `keys` may be present.
  void allow_one_of(const Names& keys);
  /// Notes each key that was never asked for.
  void reject_unknown_keys();

 private:
  const JobNode* ask(const std::string& key);
  void record(const Param& param, bool is_list);
  std::vector<Value> distinct_values(const Param& param);
  [[nodiscard]] std::string path_of(const std::string& key) const;
  std::optional<Value> accept(const Param& param, const JobNode& node);

  const JobNode* node_;
  std::string path_;
  std::string title_;
  Places* places_;
  Problems* problems_;
  Names known_;
  std::vector<JobKey>* keys_ = nullptr;
};

}  // namespace ordq
