#include "profiler/run/machine.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "base/descriptor.h"
#include "base/readable.h"
#include "base/words.h"

namespace aqlprof::run {
namespace {

// The errno with which starting this file would fail, or 0.
int obstacle(const std::filesystem::path& file) {
  if (access(file.c_str(), X_OK) != 0) return errno;
  return is_directory(file) ? EISDIR : 0;
}

// Runs a command that lists libraries as ldd does. Gives its exit code, and the HSA runtime among them.
std::pair<int, std::string> runtime_named_by(const std::vector<std::string>& command,
                                             const Machine& machine) {
  const Descriptor answer(memfd_create("answer", MFD_CLOEXEC), "cannot look for the HSA runtime");
  std::fflush(nullptr);
  const Redirection out(STDOUT_FILENO, answer);
  const Redirection err(STDERR_FILENO, answer);
  const int code = run_process(command, machine.environment()).code;
  std::ifstream lines(fmt::format("/proc/self/fd/{}", answer.get()));
  for (std::string line; std::getline(lines, line);) {
    constexpr std::string_view kArrow = " => ";
    const size_t arrow = line.find(kArrow, line.find("libhsa-runtime64"));
    if (arrow != std::string::npos)
      return {code, line.substr(0, line.rfind(" (")).substr(arrow + kArrow.size())};
  }
  return {code, ""};
}

}  // namespace

Machine::Machine(const std::optional<std::string>& simulated_gpus, const std::filesystem::path& library_dir,
                 sim::Mode mode)
    : mode_(mode) {
  if (!simulated_gpus) return;
  std::istringstream names(*simulated_gpus);
  for (std::string name; std::getline(names, name, ',');) {
    chips_.push_back(sim::find_chip(std::string(trimmed(name))));
  }
  simulation_.emplace(chips_, library_dir, mode);
}

std::filesystem::path Machine::root() const {
  if (simulation_) return simulation_->root();
  const char* folder = std::getenv(sim::kFolderVariable);
  return folder != nullptr ? folder : "/";
}

Ending Machine::run(const std::vector<std::string>& command, const Environment& environment) const {
  const Ending ending = run_process(command, environment);
  return simulation_ ? simulation_->verdict(ending) : ending;
}

std::filesystem::path check_program(const std::vector<std::string>& command) {
  const std::string& program = command.at(0);
  std::filesystem::path file = program;
  int error = ENOENT;
  if (program.find('/') != std::string::npos) {
    error = obstacle(program);
  } else {
    const char* path = std::getenv("PATH");
    std::istringstream folders(std::string(path != nullptr ? path : "/bin:/usr/bin") + ':');
    for (std::string folder; error != 0 && std::getline(folders, folder, ':');) {
      file = std::filesystem::path(folder) / program;
      if (obstacle(file) == 0) error = 0;
    }
    if (error != 0 && obstacle(program) == 0) notice("for a program in this folder, write ./" + program);
  }
  if (error != 0) throw StartError(program, error);
  return file;
}

std::optional<std::string> runtime_refusal(const Machine& machine, const std::filesystem::path& program,
                                           const std::filesystem::path& library_dir) {
  if (machine.chips().empty()) return std::nullopt;
  const auto [code, runtime] = runtime_named_by({library_dir / "aqlprof/aqlprof-runtime-check"}, machine);
  if (code != kRuntimeLacksChip) return std::nullopt;

  // The program's RPATH may lead to another. The loader says so, without running it.
  Dl_info loader{};
  if (dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) != 0) {
    const std::string own = runtime_named_by({loader.dli_fname, "--list", absolute(program)}, machine).second;
    std::error_code error;
    if (!own.empty() && !std::filesystem::equivalent(own, runtime, error)) return std::nullopt;
  }
  std::set<std::string> targets;
  for (const sim::Chip& chip : machine.chips()) targets.insert(chip.target);
  return fmt::format(
      "the HSA runtime (ROCR) does not know {}, so the program would see no GPU, and was not started. {} is "
      "too old: install a newer ROCm, or conda-forge's package rocr-runtime, and put the folder of its "
      "libhsa-runtime64.so.1 on LD_LIBRARY_PATH. gfx90a and gfx1030 need no newer one",
      fmt::join(targets, " or "), runtime);
}

}  // namespace aqlprof::run
