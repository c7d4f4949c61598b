

#include "fuzz/read_as.hpp"
#include "support/support.hpp"

namespace ordq::testing {

TEST_CASE("the fuzzer's seeds are read, and its findings are read or refused") {
  int seeds = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(ORDQ_REFERENCE "/../fuzz/inputs")) {
    if (!entry.is_regular_file()) continue;
    const std::filesystem::path& path = entry.path();
    const std::string outcome = refusal([&] { read_as(path.parent_path().filename(), path); });
    const bool seed = path.filename().string().starts_with("seed");
    CHECK_MESSAGE((outcome == "accepted" || (!seed && outcome.starts_with("error: "))), outcome);
    seeds += seed ? 1 : 0;
  }
  CHECK(seeds >= 11);
}

}  // namespace ordq::testing
