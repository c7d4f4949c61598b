// Reads a CSV file without a header. Prints the CPU seconds, and then the rows and a checksum of
// the numbers: the sum of their bit patterns, each times its row, modulo 2^64.

#include <fmt/format.h>

#include <bit>
#include <cstdio>
#include <ctime>

#include "table/formats/list.hpp"

namespace ordq {
namespace {

void time_parsing(const std::string& path) {
  const std::clock_t start = std::clock();
  const std::unique_ptr<TableReader> reader =
      formats::csv_format().open({.path = path, .csv = {.header = false}});
  const Table table = reader->read(std::vector(reader->header().names.size(), CellUse::kValues));
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::uint64_t checksum = 0;
  for (const Column& column : table.columns) {
    for (std::uint64_t row = 0; const double number : column.numbers)
      checksum += ++row * std::bit_cast<std::uint64_t>(number);
  }
  fmt::print("{:.4f} {} {}\n", seconds, table.rows(), checksum);
}

}  // namespace
}  // namespace ordq

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: bench_parse_time FILE.csv");
  ordq::time_parsing(argv[1]);
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 1;
}
