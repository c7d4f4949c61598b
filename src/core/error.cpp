#include "core/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace ordq {
namespace {

constexpr std::size_t kMostProblemsShown = 20;

std::string render(const Place& place) {
  if (place.file.empty()) return "";
  std::string text = "  --> " + place.file;
  if (place.line > 0) text += fmt::format(":{}", place.line);
  if (place.column > 0) text += fmt::format(":{}", place.column);
  text += '\n';
  if (place.excerpt.empty() || place.column == 0) return text;
  const std::string number = fmt::format("{:>2}", place.line);
  const std::string margin(number.size(), ' ');
  return text + fmt::format("{0} |\n{1} | {2}\n{0} | {3}{4}\n", margin, number, place.excerpt,
                            std::string(place.column - 1, ' '),
                            std::string(std::max(place.width, 1), '^'));
}

std::string render(const std::vector<Problem>& problems, const Wording& wording) {
  std::string text;
  for (std::size_t i = 0; i < std::min(problems.size(), kMostProblemsShown); ++i) {
    if (i > 0) text += '\n';
    text +=
        fmt::format("error: {}\n{}", problems[i].cause.text(wording), render(problems[i].place));
    if (const std::string fix = problems[i].fix.text(wording); !fix.empty())
      text += fmt::format("help: {}\n", fix);
  }
  if (problems.size() > kMostProblemsShown) {
    text += fmt::format("\n... and {} more\n", problems.size() - kMostProblemsShown);
  }
  return text;
}

}  // namespace

Place Places::of(std::string path) const {
  while (!path.empty() && !places_.contains(path)) {
    const std::size_t dot = path.rfind('.');
    path.resize(dot == std::string::npos ? 0 : dot);
  }
  const auto found = places_.find(path);
  return found == places_.end() ? Place{} : found->second;
}

InputError::InputError(const std::vector<Problem>& problems)
    : std::runtime_error(render(problems, as_job_key)), problems_(problems) {}

InputError::InputError(Message cause, Place place, Message fix)
    : InputError({Problem{std::move(cause), std::move(place), std::move(fix)}}) {}

std::string InputError::report(const Wording& wording) const { return render(problems_, wording); }

void Problems::add(Message cause, Place place, Message fix) {
  const bool known = std::ranges::any_of(problems_, [&](const Problem& problem) {
    return problem.place.line == place.line && problem.cause.text() == cause.text();
  });
  if (!known) problems_.push_back({std::move(cause), std::move(place), std::move(fix)});
}

void Problems::throw_if_any() const {
  if (!problems_.empty()) throw InputError(problems_);
}

std::string system_error_text() { return std::generic_category().message(errno); }

}  // namespace ordq
