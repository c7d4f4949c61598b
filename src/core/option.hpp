#pragma once

// Each command describes its options once, in a table. Flags, job keys, Python's arguments, their
// checks and the reference all derive from it, so a new option is one entry and one field.

#include "core/error.hpp"
#include "core/params.hpp"

namespace ordq {

/// The front ends that have an option, as bits.
inline constexpr unsigned kInCommand = 1;
inline constexpr unsigned kInJob = 2;
inline constexpr unsigned kInPython = 4;

struct Option {
  using Field =
      std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::optional<bool>*,
                   std::optional<double>*, std::optional<char>*, Names*, std::vector<double>*>;

  std::string name;  ///< The key in a job, the argument in Python, and the name in messages.
  Field field;       ///< Its initial value is the default.
  std::string help;
  unsigned front_ends = kInCommand | kInJob | kInPython;

  /// In CLI11's notation, if it is not `--name`: `-o,--output`, `!--no-header` or `FILE`.
  std::string flag{};
  std::string flag_help{};    ///< In place of `help` and `default_text`, if those do not fit.
  std::string placeholder{};  ///< For the flag's value in the help, such as `COL`.

  std::string default_text{};  ///< In words, where the initial value does not tell it.
  Range range{};
  Names choices{};
  bool is_column = false;  ///< Its words name columns, so a job may write them as numbers.
  /// Its flag is repeated for each entry of the list, instead of taking several with commas.
  bool is_repeated = false;
  bool is_required = false;
  std::string needs{};  ///< The option without which it has no effect.
  Names excludes{};

  [[nodiscard]] bool is_in(unsigned front_end) const { return (front_ends & front_end) != 0; }
  [[nodiscard]] bool is_list() const;
  /// Describes one value. Its default is the field's value, or else the zero of its type.
  [[nodiscard]] Param param() const;
  /// The field's entries. There are none for an empty word, list or optional.
  [[nodiscard]] std::vector<Value> values() const;
  /// Replaces them. Throws InputError for a value that the option does not allow.
  void set(const std::vector<Value>& values) const;
};

/// A table points into the object for which it was made, as by `data_options(spec)`.
using OptionTable = std::vector<Option>;

OptionTable operator+(OptionTable first, const OptionTable& second);
/// The options that this front end has.
OptionTable options_in(unsigned front_end, OptionTable table);
/// The options with these names.
OptionTable options_named(const Names& names, const OptionTable& table);

/// Whether either of the two options excludes the other.
bool exclude_each_other(const OptionTable& table, std::string_view first, std::string_view second);

/// Notes each fault of the options that differ from `defaults`, the same table of a new object.
/// Choices get their proper spelling.
void check_options(const OptionTable& table, const OptionTable& defaults, Problems& problems);

template <class Owner>
void check_options(OptionTable (*table_of)(Owner&), Owner& owner, Problems& problems) {
  Owner defaults;
  check_options(table_of(owner), table_of(defaults), problems);
}

/// The option's flags, in CLI11's notation.
std::string flags_of(const Option& option);

/// A `Wording` for a command: `--no-header`. An option that the table lacks is `--key`.
std::optional<std::string> flag_in(const OptionTable& table, const OptionRef& option);

}  // namespace ordq
