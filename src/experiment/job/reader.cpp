#include <filesystem>

#include "data/text_file.hpp"
#include "experiment/job/tables.hpp"

namespace ordq {
namespace {

constexpr double kMostRepeats = 1000;

/// Comes last and alone: a key that seems to be missing is most often misspelt.
void require_essentials(const Job& job) {
  Problems problems;
  if (job.data.path.empty() && job.data.generator.empty()) {
    problems.add("the job names no data", job.places.of("data.path"),
                 "add `path = \"FILE.csv\"` under [data]");
  }
  if (job.data.label.empty()) {
    problems.add("the job names no label", job.places.of("data.label"),
                 "add `label = \"COLUMN\"` under [data]");
  }
  if (job.samples.in_files() && job.data.train > 0) {
    problems.add("`train` has no use where the samples are files", job.places.of("data.train"),
                 "remove it; all labelled rows train");
  }
  if (job.methods.empty()) {
    problems.add("the job has no method", job.places.of("methods"),
                 "add a table such as [methods.sld]; `ordq methods` lists them");
  }
  problems.throw_if_any();
}

}  // namespace

Job parse_job(std::string_view text, const std::string& path, const Names& overrides) {
  const JobNode tree = parse_job_tree(text, path, overrides);
  Job job;
  Problems problems;
  JobSection root(tree, "", "a job", job.places, problems);
  job.name = root.word(text_param("name", std::filesystem::path(path).stem()));
  root.require_name("name", job.name);
  job.seed = std::get<std::int64_t>(root.value(integer_param("seed", 1, {})));
  job.repeats = root.integer(integer_param("repeats", 1, {.low = 1, .high = kMostRepeats}));
  job.data = read_data(root.section("data"));
  job.data.folder = std::filesystem::path(path).parent_path();
  job.samples = read_samples(root.section("samples"));
  JobSection select = root.section("select");
  job.selection = select.choices("measure", all_measures());
  select.reject_unknown_keys();
  job.classifiers = read_classifiers(root.section("classifiers"));
  job.methods = read_methods(root.section("methods"), job.classifiers);
  root.reject_unknown_keys();
  problems.throw_if_any();
  require_essentials(job);
  return job;
}

Job read_job(const std::string& path, const Names& overrides) {
  const TextFile file(path);
  if (!file.complete()) {
    throw InputError("the job file is larger than 2 MiB", {.file = path},
                     "give the TOML file that describes the study, not its data");
  }
  return parse_job(file.text(), path, overrides);
}

}  // namespace ordq
