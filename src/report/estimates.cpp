#include "report/estimates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/prevalences.hpp"
#include "report/escape.hpp"

namespace ordq {

namespace {

bool names_groups(const Result& result) {
  return position_in(result.protocols(), "natural").has_value();
}

}  // namespace

void write_estimates_header(const Result& result, std::FILE* file) {
  fmt::print(file, "protocol,method,sample,class,true,estimate,low,high,selected_by,repeat{}{}\n",
             result.one_of_several() ? ",dataset" : "", names_groups(result) ? ",group" : "");
}

void write_estimates(const Result& result, const std::vector<Contest>& contests, std::FILE* file) {
  Names classes;
  for (const std::string& name : result.classes()) classes.push_back(csv_field(name));
  const std::string dataset = result.one_of_several() ? ',' + csv_field(result.name()) : "";
  for (const Contest& contest : contests) {
    if (result.winner(contest) < 0) continue;
    const std::string start = fmt::format("{},{}", csv_field(result.protocols()[contest.protocol]),
                                          csv_field(result.methods()[contest.method]));
    const std::string end = fmt::format("{},{}{}", result.selection_measures()[contest.selection],
                                        contest.repeat, dataset);
    for (const int sample : result.samples(contest)) {
      const Shares truth = result.truth(contest.repeat, sample);
      const Shares estimate = result.estimate(contest, sample);
      const std::string group =
          names_groups(result) ? ',' + csv_field(result.group(contest.repeat, sample)) : "";
      const auto ends = result.intervals(contest, sample);
      for (std::size_t i = 0; i < classes.size(); ++i) {
        fmt::print(file, "{},{},{},{},{},{},{}{}\n", start, sample, classes[i],
                   csv_number(truth[i]), estimate[i],
                   ends ? fmt::format("{},{}", ends->first[i], ends->second[i]) : ",", end, group);
      }
    }
  }
}

Items submission_order(const Result& result) {
  // The names of a label map are no labels.
  return result.job().data.label_map.empty() ? submission_order(result.classes())
                                             : all_items(count_of(result.classes()));
}

void write_submission(const Result& result, const Contest& contest, std::FILE* file) {
  const Items classes = submission_order(result);
  fmt::print(file, "id,{}\n", fmt::join(numbers_below(count_of(classes)), ","));
  for (const int sample : result.samples(contest)) {
    fmt::print(file, "{}", sample);
    for (const int label : classes)
      fmt::print(file, ",{}", std::min(result.estimate(contest, sample)[label], 1.0));
    fmt::print(file, "\n");
  }
}

}  // namespace ordq
