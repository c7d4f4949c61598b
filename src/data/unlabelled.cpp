#include "data/unlabelled.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace ordq {

UnlabelledReader::UnlabelledReader(const Dataset& data, const DataSpec& spec)
    : data_(data), spec_(spec), plan_(data.plan) {
  plan_.uses.assign(plan_.uses.size(), CellUse::kSkip);
  for (const Feature& feature : data.features) {
    plan_.uses[feature.column] = data.plan.uses[feature.column];
    auto& codes = codes_.emplace_back();
    for (const std::string& name : feature.categories) codes.emplace(name, count_of(codes));
    for (int code = 0; const std::string& name : feature.categories)
      codes.emplace(fold(name), code++);
  }
  if (data.text_column >= 0) plan_.uses[data.text_column] = CellUse::kWords;
}

void UnlabelledReader::recode(Column& column, std::size_t feature) const {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  const Categories own = categories_of(column);
  Reals known;
  for (const std::string& name : own.names) {
    auto found = codes_[feature].find(name);
    if (found == codes_[feature].end()) found = codes_[feature].find(fold(name));
    known.push_back(found == codes_[feature].end() ? kMissing : found->second);
  }
  for (std::size_t row = 0; row < own.codes.size(); ++row)
    column.numbers[row] = own.codes[row] < 0 ? kMissing : known[own.codes[row]];
}

Rows UnlabelledReader::read(const std::string& path, Notices& notices) const {
  Table table = read_alike(path, plan_, spec_);
  std::ranges::copy_if(table.notices, std::back_inserter(notices),
                       [](const std::string& notice) { return notice.starts_with("warning"); });
  refuse_totals(table);
  for (std::size_t i = 0; i < data_.features.size(); ++i) {
    Column& column = table.columns[data_.features[i].column];
    if (!codes_[i].empty()) {
      recode(column, i);
    } else if (!column.words.empty()) {
      require_numbers(table, column, census_of(column),
                      fmt::format("the column holds numbers in {}", plan_.file()));
    }
  }
  return data_.rows_of(table, all_items(table.rows()));
}

}  // namespace ordq
