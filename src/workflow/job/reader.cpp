#include <filesystem>

#include "data/text_file.hpp"
#include "workflow/job/datasets.hpp"
#include "workflow/job/tables.hpp"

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

std::string read_name(JobSection& root, const std::string& path) {
  std::string name = root.word(text_param("name", std::filesystem::path(path).stem()));
  root.require_name("name", name);
  return name;
}

Job job_in(const JobNode& tree, const std::string& path) {
  Job job;
  Problems problems;
  JobSection root(tree, "", "a job", job.places, problems);
  job.name = read_name(root, path);
  job.seed = std::get<std::int64_t>(root.value(integer_param("seed", 1, {})));
  job.repeats = root.integer(integer_param("repeats", 1, {.low = 1, .high = kMostRepeats}));
  job.data = read_data(root.section("data"));
  root.section("datasets");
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

/// The job's tree with only this data set.
JobNode tree_of(const DatasetTable& dataset, JobNode tree) {
  std::erase_if(tree.children, [](const JobNode& child) {
    return child.name == "name" || child.name == "data" || child.name == "datasets";
  });
  tree.children.push_back(dataset.data);
  tree.children.push_back({.name = "name",
                           .kind = JobNode::Kind::kValue,
                           .value = dataset.name,
                           .value_place = dataset.data.key_place});
  return tree;
}

}  // namespace

Job parse_job(std::string_view text, const std::string& path, const Names& overrides) {
  return job_in(parse_job_tree(text, path, overrides), path);
}

DataSpec parse_data_table(std::string_view text) {
  const JobNode tree = parse_job_tree(text, "", {});
  Places places;
  Problems problems;
  DataSpec spec = read_data(JobSection(tree, "", "", places, problems).section("data"));
  problems.throw_if_any();
  return spec;
}

JobFile read_job_file(const std::string& path, const Names& overrides) {
  const TextFile file(path);
  if (!file.complete()) {
    throw InputError("the job file is larger than 2 MiB", {.file = path},
                     "give the TOML file that describes the study, not its data");
  }
  const JobNode tree = parse_job_tree(file.text(), path, overrides);
  const std::vector<DatasetTable> datasets =
      datasets_in(tree, std::filesystem::path(path).parent_path());
  if (datasets.empty()) {
    const Job job = job_in(tree, path);
    return {.name = job.name, .jobs = {job}};
  }
  Places places;
  Problems problems;
  JobSection root(tree, "", "a job", places, problems);
  JobFile all{.name = read_name(root, path), .jobs = {}};
  problems.throw_if_any();
  for (const DatasetTable& dataset : datasets)
    all.jobs.emplace_back(job_in(tree_of(dataset, tree), path)).one_of_several = true;
  return all;
}

}  // namespace ordq
