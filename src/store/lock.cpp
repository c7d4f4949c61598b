#include "store/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/status.hpp"

namespace ordq {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kTouchInterval = 1s;
constexpr auto kPollInterval = 50ms;
constexpr double kDyingSeconds = 1.5;  // Ranks outlive a killed launcher by about a second.

/// The first line of a file; nothing if it cannot be opened.
std::optional<std::string> first_line(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return file.is_open() ? std::optional(line) : std::nullopt;
}

/// Process numbers mean the same where this is the same: one boot, and one container.
std::string process_space() {
  std::error_code ignored;
  return first_line("/proc/sys/kernel/random/boot_id").value_or("?") +
         fs::read_symlink("/proc/self/ns/pid", ignored).string();
}

/// Field 22 of proc_pid_stat(5), which tells a process from a later one with its number.
/// Empty if the process has ended.
std::string start_time(int process) {
  const std::string line = first_line(fmt::format("/proc/{}/stat", process)).value_or("");
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z" || field == "X") return "";
  for (int number = 4; number <= 22; ++number) fields >> field;
  return field;
}

struct Owner {
  std::string host;
  int process = 0;
  std::string space;
  std::string start;

  explicit Owner(const std::string& line) {
    std::istringstream(line) >> host >> process >> space >> start;
  }
  [[nodiscard]] bool is_local() const { return !start.empty() && space == process_space(); }
  [[nodiscard]] bool is_running() const { return start_time(process) == start; }
  [[nodiscard]] std::string description() const {
    return fmt::format("process {} on {}", process, host);
  }
};

std::string own_identity() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} {} {}", system.nodename, getpid(), process_space(),
                     start_time(getpid()));
}

fs::file_time_type touch_time(const std::string& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

double age_of(const std::string& path) {
  const fs::file_time_type touched = touch_time(path);
  if (touched == fs::file_time_type::min()) return 0;
  return std::chrono::duration<double>(fs::file_time_type::clock::now() - touched).count();
}

bool create(const std::string& path, const std::string& identity) {
  std::optional<File> file;
  try {
    file.emplace(path, O_WRONLY | O_CREAT | O_EXCL);
    file->write(0, identity + '\n');
    file->sync();
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_exists) return false;
    if (file) unlink(path.c_str());
    throw;
  }
  return true;
}

/// Returns once the lock that reads `line` is stale or has changed hands; throws while it lives.
void await_end(const std::string& path, const std::string& line, double patience) {
  const Owner owner(line);
  const fs::file_time_type touched = touch_time(path);
  // Clocks differ between hosts, so only a far older lock is stale without watching it.
  const double quiet_seconds = owner.process == 0 ? kDyingSeconds : patience;
  for (const Stopwatch watch; first_line(path) == line;
       std::this_thread::sleep_for(kPollInterval)) {
    if (owner.is_local() ? !owner.is_running()
                         : watch.seconds() > quiet_seconds || age_of(path) > 20 * patience)
      return;
    if (owner.is_local() ? watch.seconds() > kDyingSeconds
                         : touch_time(path) != touched && first_line(path) == line) {
      throw InputError(fmt::format("the output is in use by another run, {}", owner.description()),
                       {.file = path}, "wait for that run or stop it, or choose another output");
    }
  }
}

void acquire(const std::string& path, const std::string& identity, double patience) {
  while (!create(path, identity)) {
    const std::optional<std::string> line = first_line(path);
    if (!line && access(path.c_str(), F_OK) != 0 && !fs::is_symlink(path)) continue;
    if (!line || (!line->empty() && Owner(*line).process <= 0))
      throw InputError("a file that is no readable lock stands where the lock belongs",
                       {.file = path}, "remove it if no run is going on");
    await_end(path, *line, patience);
    // Of several runs that find the lock stale, only the one that holds this claim replaces it.
    const std::string claim = path + ".claim";
    acquire(claim, identity, patience);
    if (first_line(path) == line) return fs::rename(claim, path);
    fs::remove(claim);
  }
}

}  // namespace

Lock::Lock(std::string path, double patience) : path_(std::move(path)), identity_(own_identity()) {
  acquire(path_, identity_, patience);
  heartbeat_ = std::jthread([this](const std::stop_token& stop) { keep_touching(stop); });
}

Lock::~Lock() {
  heartbeat_.request_stop();
  heartbeat_.join();
  if (first_line(path_) == identity_) unlink(path_.c_str());
}

void Lock::keep_touching(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock held(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(held, stop, kTouchInterval, [&] { return stop.stop_requested(); })) {
    lost_ = first_line(path_).value_or(identity_) != identity_;
    if (lost_) return;
    utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
  }
}

std::optional<std::string> Lock::holder(const std::string& path) {
  const Owner owner(first_line(path).value_or(""));
  const bool alive =
      owner.is_local() ? owner.is_running() : owner.process > 0 && age_of(path) < kDefaultPatience;
  return alive ? std::optional(owner.description()) : std::nullopt;
}

}  // namespace ordq
