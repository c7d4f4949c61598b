#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <set>

#include "table/text_file.hpp"
#include "workflow/job/datasets.hpp"
#include "workflow/job/sweeps.hpp"
#include "workflow/job/tables.hpp"

namespace ordq {
namespace {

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
  if (job.samples.in_files() && job.training.size > 0) {
    problems.add("`train` has no use where the samples are files", job.places.of("data.train"),
                 "remove it; all labelled rows train");
  }
  if (job.samples.in_files() &&
      (job.refit || job.training.leaves_group_out || job.samples.size_of_pool)) {
    problems.add("where the samples are files, there is no validation or test pool",
                 job.places.of("samples.validation_folder"),
                 R"(remove `refit`, `split` and `size = "pool"`)");
  }
  if (job.refit && job.training.uses_part()) {
    problems.add(
        "`refit` would add the whole validation pool to a chosen part of the training pool",
        job.places.of("select.refit"), "remove it, or `train_subset` and `train_prevalences`");
  }
  if (job.samples.has(Origin::kGroups) && !job.samples.in_files() && job.data.group.empty()) {
    problems.add("protocol `natural` makes a sample of each group, and the job names none",
                 job.places.of("samples.protocols"), "add `group = \"COLUMN\"` under [data]");
  }
  if (job.methods.empty()) {
    problems.add("the job has no method", job.places.of("methods"),
                 "add a table such as [methods.sld]; `ordq methods` lists them");
  }
  problems.throw_if_any();
}

std::string read_name(JobSection& root, const std::string& path) {
  std::string name = root.word(described(text_param("name", std::filesystem::path(path).stem()),
                                         "The name of the study in tables", "the file's name"));
  root.require_name("name", name);
  return name;
}

void read_tables(JobSection root, const std::string& path, Inspector* inspector, Job& job) {
  job.name = read_name(root, path);
  job.seed = std::get<std::int64_t>(
      root.value(integer_param("seed", 1, {}, "The source of all random numbers")));
  job.repeats = root.integer(integer_param(
      "repeats", 1, {.low = 1, .high = kMostRepeats},
      "Repeats the study on this many random splits, each with its own samples and winners"));
  JobSection data = root.section("data");
  job.training = read_training(data);
  job.data = read_data(data);
  root.section("datasets");
  job.data.folder = std::filesystem::path(path).parent_path();
  job.samples = read_samples(root.section("samples"));
  JobSection select = root.section("select");
  job.selection = select.choices(
      described(text_param("measure"),
                "The error measure by which hyperparameters are selected, or a list of them. Each "
                "gets its own winners, and a table can show any other measure for those winners",
                "`nmd`, or `ae` for unordered classes"),
      all_measures());
  job.refit = select.flag(flag_param(
      "refit", false,
      "Fits each winner again before its test, on the training and the validation pool together"));
  select.reject_unknown_keys();
  job.classifiers = read_classifiers(root.section("classifiers"), inspector);
  job.methods = read_methods(root.section("methods"), job.classifiers, inspector);
  root.reject_unknown_keys();
}

Job job_in(const JobNode& tree, const std::string& path, Inspector* inspector) {
  Job job;
  Problems problems;
  read_tables({tree, "", "a job", job.places, problems}, path, inspector, job);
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

void add_jobs(const JobNode& tree, bool named, const std::string& path, Inspector& inspector,
              JobFile& file) {
  for_each_sweep(tree, [&](const JobNode& own, const Sweep& sweep) {
    Job& job = file.jobs.emplace_back(job_in(own, path, &inspector));
    job.one_of_several = named || !sweep.keys.empty();
    job.sweep = {.dataset = job.name, .keys = sweep.keys, .values = sweep.values};
    for (int i = 0; const std::string& key : sweep.keys)
      job.name += fmt::format(" {}={}", key, sweep.values[i++]);
  });
}

}  // namespace

Job parse_job(std::string_view text, const std::string& path, const Names& overrides) {
  return job_in(parse_job_tree(text, path, overrides), path, nullptr);
}

std::vector<JobKey> job_keys() {
  // The first job leads the reader to all keys but that of an imported row.
  constexpr std::array kSpecimens{
      "data.bins = {}\nclassifiers.NAME.python = 'a:B'\nmethods.NAME.python = 'a:B'",
      "methods.NAME.estimates = 'a.csv'"};
  std::vector<JobKey> asked;
  for (const char* text : kSpecimens) {
    const JobNode tree = parse_job_tree(text, "", {});
    Job job;
    Problems ignored;
    JobSection root(tree, "", "", job.places, ignored);
    root.record_keys(asked);
    read_tables(root, "", nullptr, job);
  }
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<JobKey> keys;
  for (const JobKey& key : asked) {
    if (seen.emplace(key.table, key.param.name).second) keys.push_back(key);
  }
  return keys;
}

DataSpec parse_data_table(std::string_view text) {
  const JobNode tree = parse_job_tree(text, "", {});
  Places places;
  Problems problems;
  JobSection data = JobSection(tree, "", "", places, problems).section("data");
  read_training(data);  // A model of a study's winner may have its `train`.
  DataSpec spec = read_data(data);
  problems.throw_if_any();
  return spec;
}

JobFile read_job_file(const std::string& path, const Names& overrides) {
  const TextFile file(path);
  if (!file.complete()) {
    throw InputError("the job file is larger than 2 MiB", {.file = path},
                     "give the TOML file that describes the study, not its data");
  }
  return read_job_text(file.text(), path, overrides);
}

JobFile read_job_text(std::string_view text, const std::string& path, const Names& overrides) {
  const JobNode tree = parse_job_tree(text, path, overrides);
  const std::string folder = std::filesystem::path(path).parent_path();
  const std::vector<DatasetTable> datasets = datasets_in(tree, folder);
  Inspector inspector(folder);
  Places places;
  Problems problems;
  JobSection root(tree, "", "a job", places, problems);
  JobFile all{.name = read_name(root, path), .jobs = {}};
  if (datasets.empty()) add_jobs(tree, false, path, inspector, all);
  problems.throw_if_any();
  for (const DatasetTable& dataset : datasets)
    add_jobs(tree_of(dataset, tree), true, path, inspector, all);
  return all;
}

}  // namespace ordq
