#include "cli/results.hpp"

#include "cli/commands.hpp"
#include "store/result_file.hpp"

namespace ordq::cli {

std::vector<Result> read_results(const Names& paths) {
  std::vector<Result> results;
  for (const std::string& path : paths) {
    ResultFile file = read_result_file(path);
    print(file.warnings);
    for (Result& result : file.results) results.push_back(std::move(result));
  }
  return results;
}

}  // namespace ordq::cli
