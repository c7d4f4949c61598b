#pragma once

#include "core/option.hpp"
#include "core/params.hpp"
#include "workflow/job/tree.hpp"

namespace ordq {

/// Reads the keys of one table of a job. A bad value is noted as a problem and read as absent, so
/// that one pass finds all problems.
class JobSection {
 public:
  /// `title` names the table in messages.
  JobSection(const JobNode& node, std::string path, std::string title, Places& places,
             Problems& problems);

  [[nodiscard]] const std::string& name() const { return node_->name; }
  [[nodiscard]] bool has(std::string_view key) const {
    return find_named(node_->children, key) != nullptr;
  }

  [[nodiscard]] const Places& places() const { return *places_; }
  Problems& problems() { return *problems_; }
  [[nodiscard]] Place place_of(const std::string& key) const { return places_->of(path_of(key)); }
  /// Null unless the key holds one value of this type.
  template <class Held>
  [[nodiscard]] const Held* held(std::string_view key) const {
    const JobNode* node = find_named(node_->children, key);
    return node != nullptr && node->kind == JobNode::Kind::kValue ? std::get_if<Held>(&node->value)
                                                                  : nullptr;
  }

  /// Sets the field of each key that is present.
  void read(const OptionTable& keys);
  /// The key's value, or the entries of its list.
  std::vector<const JobNode*> elements(const std::string& key);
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
  std::vector<Value> values_of(const Option& key);
  /// Names of columns or classes may be written as numbers.
  std::vector<Value> names(const std::string& key);
  /// Those that are allowed, each once unless they `may_repeat`.
  std::vector<Value> values(const Param& param, bool may_repeat = false);
  [[nodiscard]] std::string path_of(const std::string& key) const;
  std::optional<Value> accept(const Param& param, const JobNode& node);

  const JobNode* node_;
  std::string path_;
  std::string title_;
  Places* places_;
  Problems* problems_;
  Names known_;
};

}  // namespace ordq
