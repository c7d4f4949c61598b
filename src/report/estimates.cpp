#include "report/estimates.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"

namespace ordq {

void write_estimates(const Result& result, std::FILE* file) {
  Names classes;
  for (const std::string& name : result.classes()) classes.push_back(csv_field(name));
  fmt::print(file, "protocol,method,sample,class,true,estimate,low,high,selected_by,repeat\n");
  for (const Contest& contest : result.contests()) {
    if (result.winner(contest) < 0) continue;
    const std::string start = fmt::format("{},{}", csv_field(result.protocols()[contest.protocol]),
                                          csv_field(result.methods()[contest.method]));
    const std::string end =
        fmt::format("{},{}", result.selection_measures()[contest.selection], contest.repeat);
    for (const int sample : result.samples(contest)) {
      const Shares truth = result.truth(contest.repeat, sample);
      const Shares estimate = result.estimate(contest, sample);
      for (std::size_t i = 0; i < classes.size(); ++i) {
        fmt::print(file, "{},{},{},{},{},,,{}\n", start, sample, classes[i], truth[i], estimate[i],
                   end);
      }
    }
  }
}

}  // namespace ordq
