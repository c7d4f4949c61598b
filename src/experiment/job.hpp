#pragma once

#include "data/data_spec.hpp"
#include "measure/measures.hpp"
#include "quantify/method.hpp"
#include "sampling/protocols.hpp"

namespace ordq {

/// The values that a job lists for one parameter.
struct Axis {
  std::string name;
  std::vector<Value> values;
};
using Axes = std::vector<Axis>;

/// Every combination of the axes' values, with defaults filled in. The last axis varies fastest.
std::vector<Params> expand(const ParamTable& table, const Axes& axes);

/// The number of those combinations, which may exceed any integer.
double count_settings(const Axes& axes);

struct ClassifierGrid {
  std::string name;
  const ClassifierKind* kind = nullptr;
  Axes axes{};
};

struct MethodGrid {
  std::string name;
  const Method* method = nullptr;
  Names classifiers{};
  bool per_classifier = false;
  Axes axes{};
};

struct SampleSpec {
  int size = 0;
  int validation = 0;
  int test = 0;
  std::vector<Protocol> protocols{};
  bool repeat_items = false;
  int min_per_class = 0;
};

/// A job file, checked as far as that is possible without the data.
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

  [[nodiscard]] Key seed_key() const { return Key().with(seed); }
};

/// `overrides` are `KEY=VALUE` pairs with dotted keys. Throws InputError with every problem found.
Job read_job(const std::string& path, const Names& overrides = {});
Job parse_job(std::string_view text, const std::string& path, const Names& overrides = {});

/// The job as TOML with its defaults written out. Reading it back gives the same job.
std::string to_toml(const Job& job);

}  // namespace ordq
