#pragma once

#include "data/data_spec.hpp"
#include "measure/measures.hpp"
#include "quantify/method.hpp"
#include "sampling/protocols.hpp"
#include "workflow/stage.hpp"

namespace ordq {

inline constexpr int kMostSamples = 1'000'000;
inline constexpr int kMostSampleSize = 1'000'000;

struct ClassifierGrid {
  std::string name;
  const ClassifierKind* kind = nullptr;
  Axes axes{};
};

struct MethodGrid {
  std::string name;
  const Method* method = nullptr;
  Names classifiers{};  ///< Empty if the method brings its own.
  bool per_classifier = false;
  Axes axes{};

  /// A row that is named after its method gets the method's spelling from the papers.
  [[nodiscard]] const std::string& label() const {
    return casefold(name) == method->name ? method->label : name;
  }
};

/// What a job says of the samples of one stage.
struct StageSpec {
  int count = 0;         ///< 0 leaves it to the files, or to the default.
  std::string folder{};  ///< Of the samples, a file each, in place of a pool.
  std::string prevalences{};
};

struct SampleSpec {
  int size = 0;  ///< 0 leaves it to the files, or to the default.
  ByStage<StageSpec> stages{};
  std::vector<Protocol> protocols{};
  bool repeat_items = false;
  int min_per_class = 0;

  /// The length of a series that no file lists.
  [[nodiscard]] int drawn(Stage stage) const {
    constexpr ByStage<int> kDefaults{.validation = 1000, .test = 5000};
    return stages[stage].count > 0 ? stages[stage].count : kDefaults[stage];
  }
  [[nodiscard]] bool in_files() const { return !stages.validation.folder.empty(); }
};

/// A job on one data set, checked as far as that is possible without the data.
struct Job {
  std::string name{};
  std::int64_t seed = 0;
  int repeats = 0;
  DataSpec data{};
  SampleSpec samples{};
  std::vector<Measure> selection{};  ///< Empty until the data show whether classes are ordered.
  std::vector<ClassifierGrid> classifiers{};
  std::vector<MethodGrid> methods{};
  Places places{};
  bool one_of_several = false;  ///< If so, its name is that of its data set.

  /// Whether some method tries the classifier.
  [[nodiscard]] bool uses(const ClassifierGrid& classifier) const;
  [[nodiscard]] Key seed_key() const { return Key().with(seed); }
};

/// A job file: the same job on each of its data sets.
struct JobFile {
  std::string name;
  std::vector<Job> jobs;

  /// Whether it names its data sets or matches them by a pattern, even if there is just one.
  [[nodiscard]] bool has_several() const { return jobs.front().one_of_several; }
};

// `overrides` are `KEY=VALUE` pairs with dotted keys. These throw InputError with every problem
// found.

JobFile read_job_file(const std::string& path, const Names& overrides = {});
/// For the text of a job on one data set.
Job parse_job(std::string_view text, const std::string& path, const Names& overrides = {});
DataSpec parse_data_table(std::string_view text);

/// The job as TOML with its defaults written out. Reading it back gives the same job.
std::string to_toml(const Job& job);
std::string to_toml(const DataSpec& data);

}  // namespace ordq
