#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/text.hpp"
#include "core/value.hpp"

namespace ordq {

/// The values of one setting of a method or classifier.
class Params {
 public:
  void set(std::string name, Value value);
  void erase(std::string_view name);
  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  [[nodiscard]] bool flag(std::string_view name) const { return std::get<bool>(at(name)); }
  [[nodiscard]] double real(std::string_view name) const { return std::get<double>(at(name)); }
  [[nodiscard]] int integer(std::string_view name) const {
    return static_cast<int>(std::get<std::int64_t>(at(name)));
  }
  [[nodiscard]] const std::string& word(std::string_view name) const {
    return std::get<std::string>(at(name));
  }

  /// "tau=0.001 regularizer=norm".
  [[nodiscard]] std::string text() const;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & values_;
  }

 private:
  [[nodiscard]] const Value& at(std::string_view name) const;
  std::vector<std::pair<std::string, Value>> values_;
};

/// The numbers that a parameter allows. NaN and the infinities lie in no range.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool open_low = false;
  bool open_high = false;
  bool or_zero = false;  ///< Whether 0, for none, is allowed as well.
};
inline constexpr Range kPositive{.low = 0, .open_low = true};
inline constexpr Range kNonNegative{.low = 0};

/// A parameter's one description. Checks, help and error messages all read it.
struct Param {
  std::string name;
  Value default_value;  ///< It also fixes the type.
  std::string help{};
  Range range{};
  Names choices{};
  /// If set, gives the default from the other values instead; nothing leaves the parameter out.
  std::function<std::optional<Value>(const Params&)> derive{};
  std::string derived_default{};  ///< What `derive` does, in words.
  /// If set, the parameter counts only where an earlier one has this value, and is dropped
  /// elsewhere.
  std::optional<std::pair<std::string, Value>> only_with{};

  /// `value` in this parameter's type and spelling, or nothing if it is not allowed.
  [[nodiscard]] std::optional<Value> accept(const Value& value) const;
  /// What is allowed: "a number above 0".
  [[nodiscard]] std::string requirement() const;
};
using ParamTable = std::vector<Param>;

Param real_param(std::string name, double default_value, Range range, std::string help = "");
Param integer_param(std::string name, std::int64_t default_value, Range range,
                    std::string help = "");
Param flag_param(std::string name, bool default_value, std::string help = "");
Param text_param(std::string name, std::string default_value = "");
/// The first choice is the default.
Param choice_param(std::string name, Names choices, std::string help = "");

ParamTable operator+(ParamTable first, const ParamTable& second);

/// `given` with the defaults filled in, in the table's order.
Params with_defaults(const ParamTable& table, const Params& given);

/// The values that differ from their defaults, as text. Seeds derive from it, so a parameter
/// that is added to a table changes no earlier result.
std::string identity(const ParamTable& table, const Params& params);

/// The values that a grid tries for one parameter.
struct Axis {
  std::string name;
  std::vector<Value> values;
};
using Axes = std::vector<Axis>;

/// Every combination of the axes' values, with defaults filled in. The last axis varies fastest.
std::vector<Params> expand(const ParamTable& table, const Axes& axes);

/// The number of those combinations, which may exceed any integer.
double count_settings(const Axes& axes);

/// `given`, and those of `usual` whose parameters it does not name.
Axes completed(Axes given, const Axes& usual);

}  // namespace ordq
