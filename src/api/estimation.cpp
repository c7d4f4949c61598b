#include "api/estimation.hpp"

#include <algorithm>
#include <filesystem>

namespace ordq::api {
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

/// `moved` is its new place, if it has one. The revision stays the model's.
std::optional<PretrainedEncoder> pretrained_encoder(const Preprocessor& preprocessor,
                                                    const std::string& moved) {
  std::optional<PretrainedEncoder> encoder = preprocessor.pretrained();
  if (moved.empty()) return encoder;
  if (!encoder)
    throw InputError("the model has no pretrained encoder", {}, "remove " + option("encoder"));
  encoder->name = PretrainedEncoder::named(moved).name;
  return encoder;
}

}  // namespace

Findings estimate_files(const Quantifier& quantifier, const EstimateRequest& request,
                        Notices& notices) {
  const Questions questions = request.questions.checked(count_of(quantifier.classes()));
  const UnlabelledReader reader(quantifier.preprocessor.layout,
                                reading_spec(quantifier.preprocessor.spec, request.reading),
                                {.extras = extra_columns(questions), .ignores_others = true});
  const Rereading reread = [&](const std::function<void(const Rows&)>& take) {
    for (Notices repeated; const std::string& file : request.files) {
      if (file != "/dev/stdin" && std::filesystem::is_regular_file(file))
        reader.read_parts(file, repeated, take);
    }
  };
  const Estimator estimator(quantifier, questions);
  Estimation estimation(quantifier, estimator, request.names);
  const std::optional<PretrainedEncoder> encoder =
      pretrained_encoder(quantifier.preprocessor, request.reading.encoder);
  Status reading{.phase = "reading"};
  for (int number = 0; number < count_of(request.files); ++number) {
    reader.read_parts(request.files[number], notices, [&](const Rows& rows) {
      if (encoder) {
        Rows embedded = rows;
        embedded.embeddings = embed(*encoder, rows.texts, request.threads, request.monitor);
        estimation.add(embedded, number, reread);
      } else {
        estimation.add(rows, number, reread);
      }
      reading.rows += rows.count();
      if (request.monitor) request.monitor(reading);
    });
  }
  Findings findings = estimation.findings(notices, request.threads, request.monitor);
  notices.insert(notices.end(), quantifier.warnings.begin(), quantifier.warnings.end());
  return findings;
}

}  // namespace ordq::api
