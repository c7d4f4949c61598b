#include "python/arguments.hpp"

#include "api/options.hpp"

namespace ordq::api {

std::optional<std::string> as_argument(const OptionRef& option) {
  if (option.key == "categorical") return "the dtype `category`";
  if (option.key == "param") return option.values.empty() ? "a keyword argument" : "its parameter";
  if (option.key == "combine") return ticked(option.key);
  const bool is_question =
      position_in({"by", "date_order", "gold", "pooling", "mean", "against", "level"}, option.key)
          .has_value();
  if ((!as_field(option) && !is_question) || option.key == "posteriors") return std::nullopt;
  if (option.values.empty()) return ticked(option.key);
  const bool* truth = std::get_if<bool>(&option.values.front());
  std::string value = to_literal(option.values);
  if (truth != nullptr) value = *truth ? "True" : "False";
  return "`" + option.key + '=' + value + '`';
}

}  // namespace ordq::api
