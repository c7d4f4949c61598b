#include "infer/questions.hpp"

#include <fmt/format.h>

#include "table/dates.hpp"

namespace ordq {

const Names& pooling_kinds() {
  static const Names kinds{"groups", "time"};
  return kinds;
}

void check_questions(const Questions& questions, int classes) {
  constexpr int kMostJointClasses = 100;
  constexpr int kMostDraws = 100'000;
  Problems problems;
  const auto require_choice = [&](const char* key, const std::string& value, const Names& known) {
    if (!value.empty() && !position_in(known, value))
      problems.add(option(key) + " cannot be " + ticked(value), {}, "give " + listed(known, "or"));
  };
  require_choice("pooling", questions.pooling, pooling_kinds());
  require_choice("date_order", questions.date_order, date_orders());
  const IntervalOptions intervals = questions.interval_options();
  if (const bool is_usable = intervals.level >= 0.5 && intervals.level <= 0.999; !is_usable)
    problems.add(option("level") + fmt::format(" cannot be {}", intervals.level), {},
                 "give a number from 0.5 to 0.999, such as 0.9 for 90%");
  if (questions.draws < 0 || questions.draws > kMostDraws)
    problems.add(fmt::format("there cannot be {} draws", questions.draws), {},
                 "ask for at most " + counted(kMostDraws, "draw"));
  if (intervals.joint && classes > kMostJointClasses)
    problems.add(fmt::format("the model has {} classes, and gold labels, pooling, derived "
                             "quantities and reports take at most {}",
                             classes, kMostJointClasses),
                 {}, "merge some classes, and fit again");
  for (const std::string& column : questions.by) {
    if (std::ranges::count(questions.by, casefold(column), casefold) > 1)
      problems.add(option("by") + " names " + ticked(casefold(column)) + " twice", {},
                   "remove one");
  }
  problems.throw_if_any();
}

}  // namespace ordq
