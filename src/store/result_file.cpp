#include "store/result_file.hpp"

#include <fmt/format.h>

#include "store/checked_file.hpp"
#include "store/provenance.hpp"

namespace ordq {
namespace {

constexpr std::string_view kResultFormat = "ordq-result";

/// A result has the earliest version that can hold it, so that earlier releases can read it.
bool has_design(const Record& result) { return result.has("design/gold"); }

const Schema& schema_for(const Record& result) {
  return schema_named(kResultFormat, has_design(result) ? 4 : 2);
}

std::string group_of(int dataset) { return fmt::format("results/{}", dataset); }

/// In version 1 all samples have one size, and KLD lacks the division by 1 + n epsilon.
void upgrade_version_1(Record& record) {
  const Shape shape = record.array("test/true").shape;
  record.set("test/size",
             Array{.shape = {shape[0], shape[1]},
                   .values = Integers(shape[0] * shape[1], record.integer("study/sample_size"))});
  const Names& measures = record.texts("measures");
  const std::optional<int> kld = position_in(measures, "kld");
  if (!kld) return;
  const double factor = 1 + static_cast<double>(shape[2]) * record.reals("study/epsilon").front();
  for (const char* path : {"validation/mean", "validation/std", "test/error"}) {
    Array errors = record.array(path);
    auto& values = std::get<Reals>(errors.values);
    for (std::size_t at = *kld; at < values.size(); at += measures.size()) values[at] /= factor;
    record.set(path, std::move(errors));
  }
}

}  // namespace

ResultFile read_result_file(const std::string& path, const DatasetChoice& choose) {
  const CheckedFile source(path, kResultFormat);
  Record record = source.read_valid(false);
  const bool several = record.has("datasets/name");
  const Names names = record.texts(several ? "datasets/name" : "study/name");
  Items datasets = all_items(count_of(names));
  if (const std::optional<int> chosen = choose ? choose(names) : std::nullopt) datasets = {*chosen};
  if (several) record.merge(source.read(column_of<Names>(datasets, group_of)));
  ResultFile file{.name = record.text("study/name"),
                  .results = {},
                  .warnings = source.warnings_of_changes(record),
                  .origin = origin_in(record)};
  if (!several) {
    if (!record.has("test/size")) upgrade_version_1(record);
    file.results.emplace_back(path, std::move(record));
    return file;
  }
  for (const int dataset : datasets) {
    Record part = record.take(group_of(dataset));
    require_valid(schema_for(part), part, path, group_of(dataset));
    file.results.emplace_back(path, std::move(part), true);
  }
  if (column_of<Names>(file.results, &Result::name) != pick(names, datasets) || names.empty())
    throw InputError("`/datasets` does not list the results", {.file = path},
                     "run the job again to rewrite the file");
  return file;
}

Result write_result(const std::string& path, Record record) {
  write_checked(path, schema_for(record), record);
  return {path, std::move(record)};
}

std::vector<Result> write_several_results(const std::string& path, const std::string& name,
                                          std::vector<Record> records, Record origin) {
  const auto of_each = [&](const char* field) {
    return column_of<Names>(records, [&](const Record& record) { return record.text(field); });
  };
  const int version = std::ranges::any_of(records, has_design) ? 5 : 3;
  Record file = std::move(origin);
  file.set("study/name", name);
  file.set("study/seed", records.front().integer("study/seed"));
  file.set("datasets/name", of_each("study/name"));
  file.set("datasets/data_hash", of_each("study/data_hash"));
  for (int dataset = 0; Record & record : records) {
    check_and_annotate(schema_for(record), record);
    file.set(group_of(dataset++), std::move(record));
  }
  write_checked(path, schema_named(kResultFormat, version), file);
  std::vector<Result> results;
  results.reserve(records.size());
  for (int dataset = 0; dataset < count_of(records); ++dataset)
    results.emplace_back(path, file.take(group_of(dataset)), true);
  return results;
}

}  // namespace ordq
