#include "report/estimates.hpp"

#include "data/prevalences.hpp"
#include "table/output.hpp"

namespace ordq {

void write_estimates(const Result& result, const std::vector<Contest>& contests,
                     const TableSink& sink) {
  const bool has_groups = position_in(result.protocols(), "natural").has_value();
  Names header{"protocol", "method", "sample", "class",       "true",
               "estimate", "low",    "high",   "selected_by", "repeat"};
  if (result.one_of_several()) header.emplace_back("dataset");
  if (has_groups) header.emplace_back("group");
  TableWriter rows(header);
  for (const Contest& contest : contests) {
    if (result.winner(contest) < 0) continue;
    const std::string protocol = result.protocols()[contest.protocol];
    const std::string method = result.methods()[contest.method];
    const std::string selected_by = result.selection_measures()[contest.selection];
    for (const int sample : result.samples(contest)) {
      const Shares truth = result.truth(contest.repeat, sample);
      const Shares estimate = result.estimate(contest, sample);
      const auto ends = result.intervals(contest, sample);
      for (std::size_t i = 0; const std::string& name : result.classes()) {
        rows.add(protocol, method, sample, name, truth[i], estimate[i], ends ? ends->first[i] : NAN,
                 ends ? ends->second[i] : NAN, selected_by, contest.repeat);
        if (result.one_of_several()) rows.add(result.name());
        if (has_groups) rows.add(result.group(contest.repeat, sample));
        ++i;
      }
      rows.flush_if_full(sink);
    }
  }
  sink(rows.take());
}

Items submission_order(const Result& result) {
  // The names of a label map are no labels.
  return result.job().data.label_map.empty() ? submission_order(result.classes())
                                             : all_items(count_of(result.classes()));
}

Table submission_table(const Result& result, const Contest& contest) {
  const Items classes = submission_order(result);
  TableWriter rows(submission_header(count_of(classes)));
  for (const int sample : result.samples(contest)) {
    rows.add(sample);
    for (const int label : classes)
      rows.add(std::min(result.estimate(contest, sample)[label], 1.0));
  }
  return rows.take();
}

}  // namespace ordq
