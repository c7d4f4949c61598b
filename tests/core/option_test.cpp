#include "core/option.hpp"

#include "support/support.hpp"

namespace ordq::testing {
namespace {

struct Settings {
  std::string kind{};
  int count = 0;
  std::optional<double> level{};
  bool header = true;
  Names columns{};
};

OptionTable settings_options(Settings& settings) {
  return {{.name = "kind", .field = &settings.kind, .help = "", .choices = {"rows", "time"}},
          {.name = "count", .field = &settings.count, .help = "", .range = {.low = 1, .high = 9}},
          {.name = "level", .field = &settings.level, .help = "", .needs = "kind"},
          {.name = "header", .field = &settings.header, .help = "", .flag = "!--no-header"},
          {.name = "by_columns", .field = &settings.columns, .help = "", .excludes = {"header"}}};
}

std::string faults_of(Settings& settings) {
  Problems problems;
  check_options(settings_options, settings, problems);
  try {
    problems.throw_if_any();
  } catch (const InputError& error) {
    return error.report(std::bind_front(flag_in, settings_options(settings)));
  }
  return "";
}

TEST_CASE("an option converts what it allows, and keeps its field otherwise") {
  Settings settings;
  const OptionTable table = settings_options(settings);
  table[0].set({"TIME"});
  table[1].set({3.0});
  table[2].set({std::int64_t{1}});
  CHECK(settings.kind == "time");
  CHECK(settings.level == 1.0);
  CHECK_THROWS_AS(table[1].set({2.5}), InputError);
  CHECK_THROWS_AS(table[1].set({"2"}), InputError);
  CHECK_THROWS_AS(table[1].set({std::int64_t{10}}), InputError);
  CHECK_THROWS_AS(table[1].set({1.0, 2.0}), InputError);
  CHECK(settings.count == 3);
  CHECK(table[4].values().empty());
  table[4].set({"a", "b"});
  CHECK(settings.columns == Names{"a", "b"});
}

TEST_CASE("all faults of the given options are reported at once") {
  Settings settings;
  CHECK(faults_of(settings).empty());  // Although the default count lies outside the range.
  settings = {.count = 10, .level = 0.9, .header = false, .columns = {"a"}};
  const std::string faults = faults_of(settings);
  CHECK_CONTAINS(faults, "`--count` cannot be 10");
  CHECK_CONTAINS(faults, "`--level` has no effect without `--kind`");
  CHECK_CONTAINS(faults, "`--by-columns` and `--no-header` exclude each other");
  settings = {.kind = "Rows"};
  CHECK(faults_of(settings).empty());
  CHECK(settings.kind == "rows");
}

}  // namespace
}  // namespace ordq::testing
