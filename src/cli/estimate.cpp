#include <fmt/format.h>
#include <malloc.h>

#include <filesystem>

#include "api/estimation.hpp"
#include "cli/flags.hpp"
#include "cli/status_line.hpp"
#include "data/paths.hpp"
#include "infer/sample_names.hpp"
#include "report/page/trend.hpp"
#include "report/shares.hpp"
#include "store/model_file.hpp"

namespace ordq::cli {
namespace {

/// A folder stands for its numbered files.
Names sample_files(const Names& given) {
  Names files;
  for (const std::string& path : given) {
    if (!std::filesystem::is_directory(input_path(path))) {
      files.push_back(path);
      continue;
    }
    for (const auto& [number, file] : numbered_files(path)) files.push_back(file);
  }
  if (count_of(files) > SampleNames::kMost)
    throw InputError(fmt::format("there are more than {}", counted(SampleNames::kMost, "file")), {},
                     "estimate them in several goes");
  return files;
}

}  // namespace

int estimate(const EstimateOptions& options) {
#ifdef __GLIBC__
  // Loading a model frees and takes large arrays in turn. Fresh pages would be much of a short run.
  constexpr int kKeptBytes = 1 << 25;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);  // NOLINT(concurrency-mt-unsafe)
#endif
  if (!options.plot.empty()) require_ending(options.plot, {".svg", ".pdf"});
  const Quantifier quantifier = read_model(options.model);
  const Names files = sample_files(options.files);
  StatusLine line;
  Notices notices;
  const std::vector<SampleEstimate> estimates =
      api::estimate_files(quantifier,
                          {.files = column_of<Names>(files, input_path),
                           .names = files,
                           .reading = options.reading,
                           .by = options.by,
                           .intervals = options.interval || !options.plot.empty(),
                           .threads = thread_count(options.threads),
                           .monitor = line.monitor()},
                          notices);
  line.clear();
  const Names worded = texts_of(notices, as_flag);
  print(worded);
  print(warnings_of(estimates));
  write_shares(options.format, quantifier.classes(), estimates, worded, stdout);
  if (options.plot.empty()) return kDone;
  const figure::Figure trend = trend_figure(quantifier.classes(), estimates, options.by);
  replace_file(options.plot,
               casefold(options.plot).ends_with(".pdf") ? to_pdf(trend) : to_svg(trend));
  return kDone;
}

}  // namespace ordq::cli
