#include "table/formats/number_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/support.hpp"
#include "table/cell_text.hpp"
#include "table/formats/list.hpp"

namespace ordq::testing {
namespace {

/// All that reading this text gives, or its error. The last column is skipped.
std::string outcome_of_reading(const Scratch& scratch, std::string_view text,
                               const CsvOptions& options) {
  std::string outcome;
  const std::string refused = refusal([&] {
    const Table table = formats::csv_format()
                            .open({.path = scratch.write("data.csv", text), .csv = options})
                            ->read({CellUse::kValues, CellUse::kValues, CellUse::kSkip});
    outcome = fmt::format("{}", fmt::join(table.lines, " "));
    for (const Column& column : table.columns) {
      outcome += fmt::format("|{}|{}|{}", fmt::join(column.numbers, " "),
                             fmt::join(column.words, " "), fmt::join(column.spellings, " "));
    }
  });
  return refused + outcome;
}

/// Mostly rows of three numbers, with `blank` before each field.
std::string random_rows(Rng rng, char separator, std::string_view blank) {
  const Names usual{"7", "-0", "12.500", "-3.25", "1e3", "0.1234567890123456789", "5.", "+.5"};
  const Names odd{"", "NA", "1e999", "-", "1.2.3", "\"4\"", "2,5", "1,250", "3x", "8\r", "\n"};
  const int spellings = 1 + rng.below(count_of(usual));
  const std::string_view ending = rng.below(2) == 0 ? "\n" : "\r\n";
  std::string text = fmt::format("a{0}b{0}c", separator);
  for (int field = 0, fields = 3 * (1 + rng.below(150)); field < fields; ++field) {
    text += field % 3 == 0 ? ending : std::string_view(&separator, 1);
    text += blank;
    text += rng.below(300) == 0 ? odd[rng.below(count_of(odd))] : usual[rng.below(spellings)];
  }
  return text;
}

}  // namespace

TEST_CASE("a record of numbers has the values of parse_number, to the bit") {
  Rng rng(std::uint64_t{4});
  Names spellings;
  for (int i = 0; i < 5000; ++i)
    spellings.push_back(
        fmt::format("{:.{}f}", rng.normal() * std::pow(10, rng.below(18)), rng.below(18)));
  const Scratch scratch;
  const TextFile file(scratch.write("row.csv", fmt::format("{}\n1", fmt::join(spellings, ";"))));
  NumberRecord record(spellings.size(), ';');
  REQUIRE(record.parse(file));
  CHECK(record.bytes() == file.text().size() - 1);
  for (std::size_t i = 0; i < spellings.size(); ++i)
    CHECK(record.numbers()[i] == parse_number(spellings[i]));
}

TEST_CASE("bare numbers read as they do after a space, which takes the general way") {
  const Scratch scratch;
  int accepted = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    const char separator = seed % 2 == 0 ? ',' : ';';
    CsvOptions options{.separator = separator};
    if (seed % 3 == 0) options.decimal = seed % 12 < 6 ? '.' : ',';
    const std::string bare =
        outcome_of_reading(scratch, random_rows(Rng(seed), separator, ""), options);
    CHECK(bare == outcome_of_reading(scratch, random_rows(Rng(seed), separator, " "), options));
    accepted += bare.starts_with("accepted") ? 1 : 0;
  }
  CHECK((accepted > 200 && accepted < 550));
}

}  // namespace ordq::testing
