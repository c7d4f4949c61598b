#include <fmt/format.h>

#include <cstdio>
#include <system_error>

#include "cli/commands.hpp"
#include "core/environment.hpp"
#include "core/error.hpp"

namespace ordq::cli {

void print(const Notices& notices, const Wording& wording) {
  for (const Notice& notice : notices) print_message("{}\n", notice.line(wording));
}

int report_errors(const std::function<int()>& command, const Wording& wording) {
  try {
    const int status = command();
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const InputError& error) {
    print_message("{}", error.report(wording));
    return kBadInput;
  } catch (const std::bad_alloc&) {
    print_message("error: out of memory\nhelp: `ordq run --dry-run` estimates what a job needs\n");
  } catch (const std::exception& error) {
    print_message("error: {}\n", error.what());
  }
  return kFailed;
}

}  // namespace ordq::cli
