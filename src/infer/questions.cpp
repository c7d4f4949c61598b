#include "infer/questions.hpp"

#include <fmt/format.h>

#include "infer/question_options.hpp"

namespace ordq {

void check_questions(const Questions& questions, int classes) {
  constexpr int kMostJointClasses = 100;
  Problems problems;
  Questions checked = questions;
  check_options(question_options, checked, problems);
  if (questions.is_joint() && classes > kMostJointClasses)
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
