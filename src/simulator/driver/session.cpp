#include "simulator/driver/session.h"

#include <unistd.h>

#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>

#include "simulator/machine/machine.h"

namespace aqlprof::sim::driver {
namespace {

std::filesystem::path machine_file(const std::string& name) {
  return std::filesystem::path(machine_folder()) / name;
}

std::vector<Chip> read_chips() {
  std::vector<Chip> chips;
  for (std::string text; std::getline(std::ifstream(machine_file(chip_file(chips.size()))), text, '\0');) {
    chips.push_back(parse_chip(text, "the simulated machine"));
  }
  return chips;
}

// Before the program can change its environment.
[[gnu::constructor]] void remember_variables() {
  machine_folder();
  machine_mode();
}

}  // namespace

const char* machine_folder() {
  static const char* const folder = [] {
    const char* value = std::getenv(kFolderVariable);
    return value != nullptr ? strdup(value) : nullptr;
  }();
  return folder;
}

const std::vector<Chip>& machine_chips() {
  // Never destroyed: programs use the GPU from their exit handlers.
  static const auto* const chips = new std::vector<Chip>(read_chips());
  return *chips;
}

Mode machine_mode() {
  static const Mode mode = machine_folder() != nullptr ? current_mode() : Mode{};
  return mode;
}

void tell(std::string_view message) {
  dprintf(STDERR_FILENO, "aqlprof: %.*s\n", static_cast<int>(message.size()), message.data());
}

void fail_run(std::string_view message) {
  // Another thread may be in the middle of printing, and never finish.
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  tell(fmt::format("check failed in process {}: {}", getpid(), message));
  std::ofstream(machine_file(kFailuresFile), std::ios::app) << message << '\n';
  _exit(kCheckFailed);
}

uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

uint64_t gpu_ticks(uint64_t ns) { return ns / (1000 / kCounterClockMhz); }

}  // namespace aqlprof::sim::driver
