#include "unfold/edges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/record.hpp"
#include "table/cell_text.hpp"

namespace ordq {
namespace {

constexpr double kMostEqualBins = 100'000;

[[noreturn]] void refuse_edges(const std::string& cause, const std::string& source) {
  throw InputError(cause, {.file = source},
                   "give ascending edges such as `0,1,2,5`, or `LOW:HIGH:BINS` for equal bins, or "
                   "`LOW:HIGH:BINS:log` for equal ratios");
}

Vector edge_numbers(const Names& parts, const std::string& source) {
  return vector_of(column_of<Reals>(parts, [&](const std::string& part) {
    const std::optional<double> number = parse_number(part);
    if (!number) refuse_edges(ticked(part) + " is not a number", source);
    return *number;
  }));
}

Vector equal_edges(Names parts, const std::string& source) {
  const bool by_ratios = casefold(parts.back()) == "log";
  if (by_ratios) parts.pop_back();
  if (parts.size() != 3) refuse_edges("equal bins need three numbers", source);
  const Vector numbers = edge_numbers(parts, source);
  const double count = numbers[2];
  if (count < 1 || count > kMostEqualBins || count != std::rint(count))
    refuse_edges(
        fmt::format("there cannot be {} bins; the range is 1 to {}", count, kMostEqualBins),
        source);
  require_ascending(numbers.head(2), source);
  if (by_ratios && numbers[0] <= 0) refuse_edges("equal ratios need edges above 0", source);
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

}  // namespace

Vector parse_edges(const std::string& text, const std::string& source) {
  Vector edges = text.find(':') == std::string::npos ? edge_numbers(parts_of(text, ','), source)
                                                     : equal_edges(parts_of(text, ':'), source);
  require_ascending(edges, source);
  return edges;
}

void require_ascending(const Vector& edges, const std::string& source) {
  if (edges.size() < 2) refuse_edges("a bin needs two edges", source);
  if (!(edges.array().abs() < 1e100).all())
    refuse_edges("an edge is not a number below 1e100", source);
  for (Index i = 1; i < edges.size(); ++i) {
    if (edges[i] <= edges[i - 1])
      refuse_edges(fmt::format("the edges are out of order: {} follows {}", edges[i], edges[i - 1]),
                   source);
  }
}

Names names_of_bins(const Vector& edges) {
  Names texts;
  for (int digits = 6; texts.empty() || std::ranges::adjacent_find(texts) != texts.end(); ++digits)
    texts = column_of<Names>(span_of(edges),
                             [&](double edge) { return fmt::format("{:.{}g}", edge, digits); });
  Names names;
  for (std::size_t i = 1; i < texts.size(); ++i)
    names.push_back(fmt::format("[{}, {})", texts[i - 1], texts[i]));
  return names;
}

bool is_geometric(const Vector& edges) {
  const auto unevenness = [](const Vector& points) {
    const Vector widths = points.tail(points.size() - 1) - points.head(points.size() - 1);
    return widths.maxCoeff() / widths.minCoeff();
  };
  return edges[0] > 0 && unevenness(edges.array().log()) < unevenness(edges);
}

Vector extended(const Vector& edges, Index count) {
  const bool by_ratios = is_geometric(edges);
  const auto beyond = [&](double edge, double inner) {
    return by_ratios ? edge * (edge / inner) : 2 * edge - inner;
  };
  Vector all(edges.size() + 2 * count);
  all.segment(count, edges.size()) = edges;
  for (Index i = count - 1; i >= 0; --i) all[i] = beyond(all[i + 1], all[i + 2]);
  for (Index i = count + edges.size(); i < all.size(); ++i) all[i] = beyond(all[i - 1], all[i - 2]);
  return all;
}

}  // namespace ordq
