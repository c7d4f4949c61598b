#include "unfold/edges.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/record.hpp"
#include "table/cell_text.hpp"
#include "unfold/detector.hpp"

namespace ordq {
namespace {

constexpr double kMostEqualBins = 100'000;
constexpr int kMostAxes = 3;

[[noreturn]] void refuse_edges(const std::string& cause, const std::string& key) {
  throw InputError("in " + option(key) + ", " + cause, {},
                   "give ascending edges such as `0,1,2,5`, or `LOW:HIGH:BINS` for equal bins, or "
                   "`LOW:HIGH:BINS:log` for equal ratios");
}

void require_ascending(const Vector& edges, const std::string& key) {
  if (edges.size() < 2) refuse_edges("a bin needs two edges", key);
  if (!(edges.array().abs() < 1e100).all())
    refuse_edges("an edge is not a number below 1e100", key);
  for (Index i = 1; i < edges.size(); ++i) {
    if (edges[i] <= edges[i - 1])
      refuse_edges(fmt::format("the edges are out of order: {} follows {}", edges[i], edges[i - 1]),
                   key);
  }
}

Vector edge_numbers(const Names& parts, const std::string& key) {
  return vector_of(column_of<Reals>(parts, [&](const std::string& part) {
    const std::optional<double> number = parse_number(part);
    if (!number) refuse_edges(ticked(part) + " is not a number", key);
    return *number;
  }));
}

Vector equal_edges(Names parts, const std::string& key) {
  const bool by_ratios = casefold(parts.back()) == "log";
  if (by_ratios) parts.pop_back();
  if (parts.size() != 3) refuse_edges("equal bins need three numbers", key);
  const Vector numbers = edge_numbers(parts, key);
  const double count = numbers[2];
  if (count < 1 || count > kMostEqualBins || count != std::rint(count))
    refuse_edges(
        fmt::format("there cannot be {} bins; the range is 1 to {}", count, kMostEqualBins), key);
  require_ascending(numbers.head(2), key);
  if (by_ratios && numbers[0] <= 0) refuse_edges("equal ratios need edges above 0", key);
  Vector edges(std::lround(count) + 1);
  for (Index i = 0; i < edges.size(); ++i) {
    const auto done = static_cast<double>(i);
    const double edge = by_ratios ? numbers[0] * std::pow(numbers[1] / numbers[0], done / count)
                                  : (numbers[0] * (count - done) + numbers[1] * done) / count;
    // An event at 0.3 belongs above the edge 0.3, and not below 0.30000000000000004.
    edges[i] = parse_number(fmt::format("{:.14g}", edge)).value_or(edge);
  }
  return edges;
}

Names names_along(const Vector& edges) {
  Names texts;
  for (int digits = 6; texts.empty() || std::ranges::adjacent_find(texts) != texts.end(); ++digits)
    texts = column_of<Names>(span_of(edges),
                             [&](double edge) { return fmt::format("{:.{}g}", edge, digits); });
  Names names;
  for (std::size_t i = 1; i < texts.size(); ++i)
    names.push_back(fmt::format("[{}, {})", texts[i - 1], texts[i]));
  return names;
}

Index bins_in(const std::vector<BinnedAxis>& axes) {
  Index count = 1;
  for (const BinnedAxis& axis : axes) count *= axis.bins;
  return count;
}

/// "12 cells", or "8 x 4 cells".
std::string shape_text(const std::vector<BinnedAxis>& axes, std::string_view noun) {
  if (axes.size() == 1) return counted(axes.front().bins, noun);
  return fmt::format("{} {}s", fmt::join(column_of<Integers>(axes, &BinnedAxis::bins), " x "),
                     noun);
}

/// A flattened axis matches any others with as many bins in all.
bool have_same_shape(const std::vector<BinnedAxis>& first, const std::vector<BinnedAxis>& second) {
  if (first.size() == 1 || second.size() == 1) return bins_in(first) == bins_in(second);
  return std::ranges::equal(first, second, {}, &BinnedAxis::bins, &BinnedAxis::bins);
}

/// The first edge that differs, and the one that is wanted there. Unknown edges match any, and ROOT
/// may keep them in single precision.
std::optional<std::pair<double, double>> differing_edge(const std::vector<BinnedAxis>& given,
                                                        const std::vector<BinnedAxis>& wanted) {
  for (std::size_t axis = 0; axis < given.size() && given.size() == wanted.size(); ++axis) {
    const Vector& own = given[axis].edges;
    const Vector& other = wanted[axis].edges;
    for (Index i = 0; i < std::min(own.size(), other.size()); ++i) {
      const double width = i == 0 ? other[1] - other[0] : other[i] - other[i - 1];
      if (std::abs(own[i] - other[i]) > 1e-3 * width) return {{own[i], other[i]}};
    }
  }
  return std::nullopt;
}

}  // namespace

Vector parse_edges(const std::string& text, const std::string& key) {
  Vector edges = text.find(':') == std::string::npos ? edge_numbers(parts_of(text, ','), key)
                                                     : equal_edges(parts_of(text, ':'), key);
  require_ascending(edges, key);
  return edges;
}

Names names_of_bins(const std::vector<Vector>& edges) {
  Names names{""};
  for (const Vector& own : edges) {
    const Names along = names_along(own);
    for (const std::string& start : std::exchange(names, {})) {
      for (const std::string& end : along)
        names.push_back(start.empty() ? end : fmt::format("{} x {}", start, end));
    }
  }
  return names;
}

Index BinLayout::size() const { return bins_in(axes); }

std::vector<Vector> BinLayout::edges() const {
  const auto is_unknown = [](const BinnedAxis& axis) { return axis.edges.size() == 0; };
  if (std::ranges::any_of(axes, is_unknown)) return {};
  return column_of<std::vector<Vector>>(axes, &BinnedAxis::edges);
}

void BinLayout::set_edges(const Names& texts, const std::string& key) {
  if (texts.empty()) return;
  if (count_of(texts) > kMostAxes)
    throw InputError(option(key) + fmt::format(" has {} axes", texts.size()), {},
                     fmt::format("give at most {}", kMostAxes));
  auto given = column_of<std::vector<BinnedAxis>>(texts, [&](const std::string& text) {
    const Vector own = parse_edges(text, key);
    return BinnedAxis{.bins = own.size() - 1, .edges = own};
  });
  if (!axes.empty() && (given.size() < axes.size() || !have_same_shape(given, axes)))
    throw InputError(fmt::format("the edges make {}, but the response has {}",
                                 shape_text(given, noun), shape_text(axes, noun)),
                     {}, "give " + option(key) + " for each axis, with one edge more than bins");
  if (const auto edge = differing_edge(given, axes))
    throw InputError(option(key) + fmt::format(" are not those of the response, which has {} in "
                                               "place of {}",
                                               edge->second, edge->first),
                     {}, "remove them, since a histogram brings its own");
  for (std::size_t i = 0; i < axes.size() && given.size() == axes.size(); ++i)
    given[i].title = axes[i].title;
  axes = std::move(given);
}

void BinLayout::require_same(const std::vector<BinnedAxis>& other, const std::string& what,
                             const Place& place) const {
  const auto refuse = [&](const std::string& difference) {
    throw InputError(fmt::format("{} is on other bins: {}", what, difference), place,
                     is_of_response ? fmt::format("give it the same; {}", kResponseLayout)
                                    : fmt::format("give it one number for each {}", noun));
  };
  const bool is_unflattened = dimensions() == 1 && !edges().empty();
  if (!have_same_shape(other, axes) || (is_unflattened && other.size() > 1))
    refuse(fmt::format("it has {}, but {} {}", shape_text(other, "number"),
                       is_of_response ? "the response has" : "the edges make",
                       shape_text(axes, noun)));
  if (const auto edge = differing_edge(other, axes))
    refuse(
        fmt::format("it has the edge {} where the {}s have {}", edge->first, noun, edge->second));
}

}  // namespace ordq
