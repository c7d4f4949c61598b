#include "workflow/imported.hpp"

#include <fmt/format.h>

#include <cmath>

#include "data/paths.hpp"
#include "data/prevalences.hpp"
#include "table/cell_text.hpp"
#include "table/formats/list.hpp"

namespace ordq {
namespace {

constexpr std::string_view kDatasetMark = "{dataset}";

/// A file with a line for each sample and class.
class EstimateLines {
 public:
  EstimateLines(const Study& study, TableReader& reader)
      : study_(study), names_(reader.header().names) {
    for (const char* needed : {"sample", "class", "estimate"}) {
      if (has(needed)) continue;
      throw InputError(fmt::format("the file has no column `{}`", needed), reader.header().place,
                       "give the columns `sample,class,estimate`, or LeQua's `id,0,1,...`");
    }
    table_ = reader.read(column_of<std::vector<CellUse>>(names_, [](const std::string& name) {
      return casefold(name) == "dataset" || casefold(name) == "class" ? CellUse::kWords
                                                                      : CellUse::kValues;
    }));
    for (int label = 0; const std::string& name : study.info.classes) {
      labels_.try_emplace(canonical_name('\'' + name), label);  // As CSV guards a formula.
      labels_[canonical_name(name)] = label++;
    }
  }

  [[nodiscard]] std::vector<Matrix> estimates() const {
    Items rows = all_items(table_.rows());
    if (const Column* dataset = column("dataset");
        dataset != nullptr && study_.job.one_of_several) {
      std::erase_if(rows, [&](int row) {
        return dataset->text(row) != study_.job.name &&
               dataset->text(row) != '\'' + study_.job.name;
      });
    }
    if (rows.empty()) return {};
    const Column* low = column("low");
    const Names fields = low != nullptr && has("high") && !low->is_word(rows.front())
                             ? Names{"estimate", "low", "high"}
                             : Names{"estimate"};
    std::vector<Matrix> all;
    all.reserve(study_.repeats.size());
    for (const Repeat& repeat : study_.repeats)
      all.emplace_back(
          Matrix::Constant(repeat.test.count(), std::ssize(fields) * study_.classes(), NAN));
    for (const int row : rows) read_line(row, fields, all);
    return all;
  }

 private:
  [[nodiscard]] bool has(std::string_view name) const {
    return position_in(names_, name, casefold).has_value();
  }

  [[nodiscard]] const Column* column(std::string_view name) const {
    const std::optional<int> at = position_in(names_, name, casefold);
    return at ? &table_.columns[*at] : nullptr;
  }

  [[nodiscard]] double number(const std::string& name, int row, double most, bool whole) const {
    const double value = column(name)->numbers[row];
    if (value >= 0 && value <= most && (!whole || value == std::rint(value))) return value;
    throw InputError(fmt::format("`{}` cannot be {}", name, ticked(column(name)->text(row))),
                     table_.place(row),
                     fmt::format("give a {}number from 0 to {:.7g}", whole ? "whole " : "", most));
  }

  [[nodiscard]] int label_in(int row) const {
    const std::string name = column("class")->text(row);
    if (const auto found = labels_.find(canonical_name(name)); found != labels_.end())
      return found->second;
    throw InputError("the data have no class " + ticked(name), table_.place(row),
                     "the classes are " + listed(study_.info.classes));
  }

  /// The true shares, if the file has them, show whether its samples are the study's.
  void check_truth(int row, int repeat, int sample, int label) const {
    const Column* truth = column("true");
    if (truth == nullptr || truth->is_word(row)) return;
    const double own =
        (*truths_.get(repeat, [&] { return study_.repeats[repeat].test.shares(); }))(sample, label);
    if (std::isnan(own) || std::abs(truth->numbers[row] - own) <= kShareTolerance) return;
    throw InputError(fmt::format("the true share is {}, but in the study's sample it is {}",
                                 truth->numbers[row], own),
                     table_.place(row),
                     "estimate the samples that `ordq export --samples` lists for this job");
  }

  void read_line(int row, const Names& fields, std::vector<Matrix>& all) const {
    const auto repeat =
        static_cast<int>(has("repeat") ? number("repeat", row, count_of(all) - 1, true) : 0);
    const auto sample =
        static_cast<int>(number("sample", row, study_.repeats[repeat].test.count() - 1, true));
    const int label = label_in(row);
    check_truth(row, repeat, sample, label);
    if (fields.size() > 1 && column("low")->numbers[row] > column("high")->numbers[row])
      throw InputError("`low` is above `high`", table_.place(row),
                       "check the order of the columns");
    for (int at = label; const std::string& field : fields) {
      const double value = std::min(number(field, row, 1 + 1e-9, false), 1.0);
      double& cell = all[repeat](sample, std::exchange(at, at + study_.classes()));
      if (!std::isnan(cell) && cell != value) {
        throw InputError(
            fmt::format("an earlier line has another `{}` for this sample and class", field),
            table_.place(row), "keep the lines of one method and one protocol");
      }
      cell = value;
    }
  }

  const Study& study_;
  Names names_;
  Table table_;
  std::map<std::string, int> labels_;
  Memo<int, Matrix> truths_;
};

std::vector<Matrix> submitted_estimates(const Study& study, const std::string& path) {
  const Prevalences file = read_prevalences(path);
  const Names numbers = numbers_below(study.classes());
  // As in the export, numbers count the classes even if a label map gives them as names.
  const bool names_are_labels = study.job.data.label_map.empty();
  std::optional<Matrix> shares = file.shares_of(names_are_labels ? study.info.classes : numbers);
  if (!shares) shares = file.shares_of(names_are_labels ? numbers : study.info.classes);
  if (!shares) file.refuse_columns(study.info.classes, "after `id`, name each class");
  const int samples = study.repeats.front().test.count();
  if (file.samples() != samples || study.repeats.size() > 1) {
    throw InputError(fmt::format("the file has {}, and the study has {} of {}",
                                 counted(file.samples(), "sample"),
                                 counted(count_of(study.repeats), "repeat"), samples),
                     {.file = path},
                     "give each sample a row, or the columns `repeat,sample,class,estimate`");
  }
  return {*shares};
}

void require_distributions(const Study& study, const std::string& path, std::vector<Matrix>& all) {
  for (int repeat = 0; repeat < count_of(all); ++repeat) {
    for (const Protocol& protocol : study.job.samples.protocols) {
      for (const int sample : study.repeats[repeat].test.chosen_by(protocol)) {
        auto shares = all[repeat].row(sample).head(study.classes());
        const double sum = shares.sum();
        if (std::abs(sum - 1) > kShareTolerance || std::isnan(sum)) {
          throw InputError(
              fmt::format("sample {} of repeat {} {}", sample, repeat,
                          std::isnan(sum) ? "lacks an estimate"
                                          : fmt::format("has shares that sum to {:.6g}", sum)),
              {.file = path}, "give each test sample a share for each class, with the sum 1");
        }
        if (std::abs(sum - 1) > 1e-9) shares /= sum;
      }
    }
  }
}

std::vector<Matrix> read_import(const Study& study, const MethodGrid& row) {
  const Job& job = study.job;
  const Place key = job.places.of("methods." + row.name + ".estimates");
  std::string path = row.estimates;
  const std::size_t mark = path.find(kDatasetMark);
  if (mark != std::string::npos) path.replace(mark, kDatasetMark.size(), job.name);
  path = locate(path, job.data.folder, key);

  const std::unique_ptr<TableReader> reader =
      formats::csv_format().open({.path = path, .known = {.name = "sample"}});
  const Names& names = reader->header().names;
  if (job.one_of_several && mark == std::string::npos && !position_in(names, "dataset", casefold)) {
    throw InputError(
        "the file does not say which data set an estimate is for", {.file = path},
        "add the column `dataset`, or write `{dataset}` in the name of a file for each");
  }
  const bool is_submission =
      position_in(names, "id", casefold) && !position_in(names, "estimate", casefold);
  std::vector<Matrix> all =
      is_submission ? submitted_estimates(study, path) : EstimateLines(study, *reader).estimates();
  require_distributions(study, path, all);
  return all;
}

}  // namespace

Imports read_imports(const Study& study) {
  Imports imports;
  for (const MethodGrid& row : study.job.methods) {
    if (!row.estimates.empty()) imports[row.name] = read_import(study, row);
  }
  return imports;
}

}  // namespace ordq
