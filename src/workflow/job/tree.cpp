#include "workflow/job/tree.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace ordq {
namespace {

constexpr int kDeepestNesting = 32;

/// The offset of the last quote of the string that opens at `start`.
std::size_t end_of_string(std::string_view toml, std::size_t start) {
  const char quote = toml[start];
  const std::string triple(3, quote);
  const bool multiline = toml.substr(start).starts_with(triple);
  for (std::size_t at = start + (multiline ? 3 : 1); at < toml.size(); ++at) {
    if (toml[at] == '\\' && quote == '"') {
      ++at;
    } else if (!multiline && toml[at] == quote) {
      return at;
    } else if (multiline && toml.substr(at).starts_with(triple)) {
      // The text itself may end in quotes.
      return std::min(toml.find_first_not_of(quote, at), toml.size()) - 1;
    }
  }
  return toml.size();
}

/// The offset in a TOML text at which a dotted key has more than `kDeepestNesting` parts, or at
/// which more brackets than that are open. toml++ recurses once for each part of a key, without a
/// limit, so this must be asked first.
std::optional<std::size_t> find_deep_nesting(std::string_view toml) {
  int parts = 1;
  int brackets = 0;
  for (std::size_t at = 0; at < toml.size(); ++at) {
    const char letter = toml[at];
    if (letter == '"' || letter == '\'') at = end_of_string(toml, at);
    if (letter == '#') at = std::min(toml.find('\n', at), toml.size()) - 1;
    if (letter == '.') ++parts;
    if (letter == ',' || letter == '=' || letter == '\n') parts = 1;
    if (letter == '[' || letter == '{') ++brackets;
    if (letter == ']' || letter == '}') --brackets;
    if (std::max(parts, brackets) > kDeepestNesting) return at;
  }
  return std::nullopt;
}

/// The text being parsed: a file, or one `--set`, which has no line numbers.
class Source {
 public:
  Source(std::string_view text, std::string name, bool numbered)
      : name_(std::move(name)), numbered_(numbered) {
    std::istringstream stream{std::string(text)};
    for (std::string line; std::getline(stream, line);) lines_.push_back(line);
  }

  [[nodiscard]] Place place(const toml::source_region& region) const {
    constexpr std::size_t kLongestExcerpt = 160;
    if (!numbered_ || !region.begin) return {.file = name_};
    Place place{
        .file = name_, .line = region.begin.line, .column = static_cast<int>(region.begin.column)};
    if (region.begin.line > lines_.size()) return place;
    const std::string& line = lines_[region.begin.line - 1];
    if (line.size() > kLongestExcerpt || !is_text(line)) return place;
    place.excerpt = line.substr(0, line.find_last_not_of('\r') + 1);
    std::ranges::replace(place.excerpt, '\t', ' ');
    if (region.end.line == region.begin.line)
      place.width = static_cast<int>(region.end.column) - place.column;
    return place;
  }

 private:
  std::string name_;
  bool numbered_;
  Names lines_;
};

Value value_of(const toml::node& node, const Place& place) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  throw InputError("no key of a job takes a date or a time", place, "put quotes around text");
}

JobNode convert(const toml::node& node, const Source& source) {
  JobNode converted{.key_place = source.place(node.source()),
                    .value_place = source.place(node.source())};
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      JobNode& child = converted.children.emplace_back(convert(value, source));
      child.name = key.str();
      child.key_place = source.place(key.source());
    }
    std::ranges::stable_sort(converted.children, {}, [](const JobNode& child) {
      return std::pair(child.value_place.line, child.value_place.column);
    });
  } else if (const toml::array* list = node.as_array()) {
    converted.kind = JobNode::Kind::kList;
    for (const toml::node& element : *list) converted.children.push_back(convert(element, source));
  } else {
    converted.kind = JobNode::Kind::kValue;
    converted.value = value_of(node, converted.value_place);
  }
  return converted;
}

/// `methods.sld=false`, or `methods.sld=`.
bool removes_table(const JobNode& node) {
  return node.kind == JobNode::Kind::kValue &&
         (node.value == Value(false) || node.value == Value(std::string()));
}

void merge(JobNode& into, JobNode from) {
  for (JobNode& child : from.children) {
    const auto old = std::ranges::find(into.children, child.name, &JobNode::name);
    if (old == into.children.end()) {
      into.children.push_back(std::move(child));
    } else if (old->kind == JobNode::Kind::kTable && child.kind == JobNode::Kind::kTable) {
      merge(*old, std::move(child));
    } else if (old->kind == JobNode::Kind::kTable && removes_table(child)) {
      into.children.erase(old);
    } else {
      *old = std::move(child);
    }
  }
}

[[noreturn]] void refuse_nesting(const Place& place) {
  throw InputError(
      fmt::format("keys, lists or tables nest more than {} deep", kDeepestNesting), place,
      "use keys such as `methods.sld.tol`, and put quotes around text with dots or brackets");
}

/// Each value of a list keeps a copy of its place, so a long assignment is cut short.
std::string name_of_override(std::string_view assignment) {
  std::size_t end = std::min<std::size_t>(assignment.size(), 160);
  while (end < assignment.size() && end > 0 && (assignment[end] & 0xC0) == 0x80) --end;  // UTF-8
  return fmt::format("--set {}{}", assignment.substr(0, end), end < assignment.size() ? "..." : "");
}

JobNode parse_override(const std::string& assignment) {
  const Source source(assignment, name_of_override(assignment), false);
  const std::size_t equals = assignment.find('=');
  Names attempts{assignment};
  if (equals != std::string::npos && is_text(assignment)) {
    // A shell strips quotes, so a value that is not TOML is a word, or a list of words.
    const std::string key = assignment.substr(0, equals + 1);
    const std::string_view value = trim(std::string_view(assignment).substr(equals + 1));
    if (value.starts_with('[') && value.ends_with(']')) {
      std::istringstream words{std::string(value.substr(1, value.size() - 2))};
      Names quoted;
      for (std::string word; std::getline(words, word, ',');) {
        quoted.push_back(toml_value(std::string(trim(word))));
      }
      attempts.push_back(fmt::format("{}[{}]", key, fmt::join(quoted, ",")));
    } else {
      attempts.push_back(key + toml_value(std::string(value)));
    }
  }
  if (find_deep_nesting(attempts.back())) refuse_nesting(source.place({}));
  for (const std::string& attempt : attempts) {
    if (find_deep_nesting(attempt)) continue;
    try {
      return convert(toml::parse(attempt), source);
    } catch (const toml::parse_error&) {
      continue;
    }
  }
  throw InputError("`--set` needs KEY=VALUE", source.place({}),
                   "for example `--set samples.test=500`");
}

}  // namespace

JobNode parse_job_tree(std::string_view text, const std::string& path, const Names& overrides) {
  const Source source(text, path, true);
  if (const std::optional<std::size_t> at = find_deep_nesting(text))
    refuse_nesting({.file = path, .line = 1 + std::ranges::count(text.substr(0, *at), '\n')});
  JobNode root;
  try {
    root = convert(toml::parse(text), source);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("the job is not valid TOML: {}", error.description()),
                     source.place(error.source()),
                     "write UTF-8 lines of `key = value`, with text in straight quotes, lists in "
                     "brackets and each key once");
  }
  root.key_place = root.value_place = {.file = path};
  for (const std::string& assignment : overrides) merge(root, parse_override(assignment));
  return root;
}

std::string toml_value(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return to_text(value);
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(*text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string toml_key(const std::string& key) {
  const bool bare = !key.empty() && std::ranges::all_of(key, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  });
  return bare ? key : toml_value(key);
}

}  // namespace ordq
