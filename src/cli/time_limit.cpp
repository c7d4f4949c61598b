#include "cli/time_limit.hpp"

#include <limits>
#include <map>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ordq::cli {

double parse_time_limit(const std::string& text) {
  if (text.empty()) return std::numeric_limits<double>::infinity();
  const std::map<std::string, double> units{{"", 1},     {"s", 1},    {"m", 60},
                                            {"min", 60}, {"h", 3600}, {"d", 86400}};
  std::smatch parts;
  const auto number = [&](int group) { return parts[group].matched ? std::stod(parts[group]) : 0; };
  if (std::regex_match(text, parts, std::regex(R"((\d{1,9}(?:\.\d{1,9})?) ?(s|m|min|h|d|))"))) {
    return number(1) * units.at(parts[2]);
  }
  if (std::regex_match(text, parts,
                       std::regex(R"((?:(?:(\d{1,4})-)?(\d{1,4}):)?(\d{1,4}):(\d\d))"))) {
    return ((number(1) * 24 + number(2)) * 60 + number(3)) * 60 + number(4);
  }
  throw InputError("`--time-limit` cannot be " + ticked(text), {},
                   "give a time such as 90, 90s, 30m, 2h or 1:30:00");
}

}  // namespace ordq::cli
