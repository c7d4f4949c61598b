#include "cli/new_rows.hpp"

#include "cli/commands.hpp"

namespace ordq::cli {
namespace {

DataSpec reading_spec(DataSpec spec, const DataSpec& given) {
  if (!given.format.empty()) spec.format = given.format;
  if (given.csv.separator) spec.csv.separator = given.csv.separator;
  if (given.csv.decimal) spec.csv.decimal = given.csv.decimal;
  if (!given.table.empty()) spec.table = given.table;
  spec.csv.encoding = given.csv.encoding;
  spec.csv.sheet = given.csv.sheet;
  return spec;
}

}  // namespace

NewRows::NewRows(const Preprocessor& preprocessor, const DataSpec& given,
                 std::vector<ExtraColumn> extras)
    : reader_(preprocessor.layout, reading_spec(preprocessor.spec, given),
              {.extras = std::move(extras), .ignores_others = true}),
      encoder_(preprocessor.pretrained()) {
  if (given.encoder.empty()) return;
  if (!encoder_)
    throw InputError("the model has no pretrained encoder", {}, "remove " + option("encoder"));
  encoder_->name = PretrainedEncoder::named(given.encoder).name;  // The revision stays the model's.
}

void NewRows::read(const Names& files, int threads, const Monitor& monitor, Notices& notices,
                   const Take& take) const {
  const Rereading reread = [&](const std::function<void(const Rows&)>& take_again) {
    for (Notices repeated; const std::string& file : files) {
      if (!is_pipe(file)) reader_.read_parts(file, repeated, take_again);
    }
  };
  Status reading{.phase = "reading"};
  for (int number = 0; number < count_of(files); ++number) {
    reader_.read_parts(files[number], notices, [&](const Rows& rows) {
      if (encoder_) {
        Rows embedded = rows;
        embedded.embeddings = embed(*encoder_, rows.texts, threads, monitor);
        take(embedded, number, reread);
      } else {
        take(rows, number, reread);
      }
      reading.rows += rows.count();
      monitor(reading);
    });
  }
}

Option moved_encoder_option(DataSpec& given) {
  return {.name = "encoder",
          .field = &given.encoder,
          .help = "The folder of the model's pretrained encoder, if it has moved",
          .placeholder = "FOLDER"};
}

void require_rereadable(const std::string& file, const std::string& reason) {
  if (is_pipe(file))
    throw InputError(reason + " reads its input twice, so that must be a file", {.file = file},
                     "save the rows to one");
}

void with_notices(const std::function<void()>& work, Notices& notices,
                  const std::function<void()>& before_printing) {
  const auto print_notices = [&] {
    before_printing();
    notices = worded(notices, as_flag);
    print(notices);
  };
  try {
    work();
  } catch (const InputError&) {
    print_notices();
    throw;
  }
  print_notices();
}

}  // namespace ordq::cli
