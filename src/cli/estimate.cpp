#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <filesystem>

#include "apply/estimator.hpp"
#include "apply/sample_names.hpp"
#include "cli/flag_advice.hpp"
#include "cli/flags.hpp"
#include "core/parallel.hpp"
#include "data/paths.hpp"
#include "data/unlabelled.hpp"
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

int estimate_files(const EstimateOptions& options) {
  if (!options.plot.empty()) require_ending(options.plot, {".svg"});
  const Quantifier quantifier = read_model(options.model);
  const Names files = sample_files(options.files);
  DataSpec spec = quantifier.intake.spec;
  spec.csv = with_marks(spec.csv, options.marks);
  if (!options.input_format.empty()) spec.format = options.input_format;
  const UnlabelledReader reader(quantifier.intake.layout, spec,
                                {.by = options.by, .ignores_others = true});
  SampleSums sums;
  const Estimator estimator(quantifier, options.interval || !options.plot.empty());
  SampleNames groups;
  Notices notices;
  std::int64_t missing = 0;
  OtherAnswers other_answers;
  for (int number = 0; number < count_of(files); ++number) {
    reader.read_parts(input_path(files[number]), notices, [&](const Rows& rows) {
      estimator.add(rows, options.by.empty() ? Labels(rows.count(), number) : groups.of(rows),
                    sums);
      missing += rows.missing();
      other_answers += quantifier.intake.count_other_answers(rows);
    });
  }

  const Names& names = options.by.empty() ? files : groups.names();
  const Items order = options.by.empty() ? all_items(count_of(files)) : groups.order();
  std::vector<SampleEstimate> estimates(order.size());
  for_each_number(count_of(order), thread_count(options.threads), [&](int i) {
    estimates[i] = estimator.estimate(sums, order[i], names[order[i]]);
  });
  if (std::ranges::count(names_of(quantifier.intake.layout.features), fold(options.by), fold) > 0 &&
      !options.by.empty())
    notices.push_back(
        fmt::format("warning: {} is one of the model's features, which distorts a comparison by "
                    "it; fit again with `--drop`",
                    ticked(options.by)));
  if (missing > 0) notices.push_back("note: " + filled_in(missing));
  if (other_answers.count > 0) notices.push_back("note: " + other_answers.text());
  notices.insert(notices.end(), quantifier.warnings.begin(), quantifier.warnings.end());
  print(notices);
  print(warnings_of(estimates));
  write_shares(options.format, quantifier.classes(), estimates, notices, stdout);
  if (!options.plot.empty())
    replace_file(options.plot, trend_svg(quantifier.classes(), estimates, options.by));
  return kDone;
}

}  // namespace

int estimate(const EstimateOptions& options) {
#ifdef __GLIBC__
  // Loading a model frees and takes large arrays in turn. Fresh pages would be much of a short run.
  constexpr int kKeptBytes = 1 << 25;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);  // NOLINT(concurrency-mt-unsafe)
#endif
  return with_flags_for_keys([&] { return estimate_files(options); });
}

}  // namespace ordq::cli
