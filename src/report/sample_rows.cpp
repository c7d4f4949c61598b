#include "report/sample_rows.hpp"

#include <fmt/format.h>

#include <set>

#include "report/escape.hpp"

namespace ordq {
namespace {

std::string dataset_field(const Result& result) {
  return result.one_of_several() ? ',' + csv_field(result.name()) : "";
}

}  // namespace

void write_split(const Result& result, const ResultSamples& drawn, int repeat, std::FILE* file) {
  const DatasetInfo& info = drawn.info();
  const Pools pools = drawn.pools(repeat);
  std::vector<const char*> pool_of_row(info.labels.size(), "unused");
  for (const auto& [name, rows] : {std::pair("train", &pools.train),
                                   {"validation", &pools.validation},
                                   {"test", &pools.test}}) {
    for (const int row : *rows) pool_of_row[row] = name;
  }
  Labels labels = info.labels;
  const Items fitted = final_training_rows(drawn.job(), pools);
  const auto training = training_pool(drawn.job(), info, repeat, fitted);
  for (int i = 0; const int row : fitted) labels[row] = training->strata().labels[i++];
  const auto classes = column_of<Names>(info.classes, csv_field);
  const std::string dataset = dataset_field(result);
  for (int row = 0; row < count_of(labels); ++row)
    fmt::print(file, "{},{},{},{}{}\n", repeat, info.file_rows[row], pool_of_row[row],
               classes[labels[row]], dataset);
}

void write_sample_rows(const Result& result, const ResultSamples& drawn, int repeat, Stage stage,
                       const std::vector<Protocol>& protocols, std::FILE* file) {
  const Pools pools = drawn.pools(repeat);
  const SampleSet set = drawn.samples(repeat, stage, pools);
  const Items rows = pick(drawn.info().file_rows, pool_of(stage, pools));
  std::set<int> wanted;
  for (const Protocol& protocol : protocols)
    std::ranges::copy(set.chosen_by(protocol), std::inserter(wanted, wanted.end()));
  const std::string dataset = dataset_field(result);
  for (int block = 0, sample = 0; block < count_of(set.blocks()); ++block) {
    std::string lines;
    for (const Items& items : set.draw(block)) {
      Items own = wanted.contains(sample) ? pick(rows, items) : Items();
      std::ranges::sort(own);
      for (const int row : own)
        fmt::format_to(std::back_inserter(lines), "{},{},{}{}\n", repeat, sample, row, dataset);
      ++sample;
    }
    fmt::print(file, "{}", lines);
  }
}

}  // namespace ordq
