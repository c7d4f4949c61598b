#include "api/options.hpp"

#include "data/data_options.hpp"

namespace ordq::api {

DataSpec spec_of(const TableHeader& header, const Options& options) {
  DataSpec spec{
      .path = header.place.file, .csv = {.header = !header.numbered}, .label = header.names.back()};
  const OptionTable table = data_options(spec);
  for_each_field([&]<class Type>(const char* name, Type Options::* member) {
    if (const Option* known = find_named(table, name))
      *std::get<Type*>(known->field) = options.*member;
  });
  spec.weight = options.weight;
  spec.terms.tokens = kAnyScript;
  Names others(header.names.begin(), header.names.end() - 1);
  std::erase_if(others, [&](const std::string& name) {
    return !name.empty() && position_in({spec.text, spec.group, spec.weight}, name, casefold);
  });
  if (!spec.text.empty()) spec.features = others;  // Beside a text, only listed columns count.
  if (options.predictions) spec.predictions = others;
  return spec;
}

FitRequest request_of(const Options& options) {
  FitRequest request{.method = options.method,
                     .classifier = options.classifier,
                     .params = options.params,
                     .shift = options.shift,
                     .seed = options.seed,
                     .threads = std::max(options.threads, 1)};
  if (options.posteriors) request.scores = FitRequest::Scores::kPosteriors;
  if (options.on_progress) {
    request.monitor = [&tell = options.on_progress](const Status& status) {
      tell({.phase = std::string(status.phase), .share_done = status.share_done});
    };
  }
  return request;
}

std::optional<std::string> as_field(const OptionRef& option) {
  const std::string wanted = option.key == "param" ? "params" : option.key;
  std::optional<std::string> worded;
  for_each_field([&](const char* name, auto /*member*/) {
    if (name == wanted) worded = ticked("Options::" + wanted);
  });
  return worded;
}

}  // namespace ordq::api
