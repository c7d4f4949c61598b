// libFuzzer's entry to the readers of files. ORDQ_FUZZ_FORMAT names the one to try. Whatever the
// bytes are, a reader must accept them or throw InputError.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/environment.hpp"
#include "fuzz/read_as.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) < 0) std::abort();
  try {
    ordq::testing::read_as(ordq::environment("ORDQ_FUZZ_FORMAT").value(),
                           fmt::format("/proc/self/fd/{}", file));
  } catch (const ordq::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is an answer.
  }
  return 0;
}
