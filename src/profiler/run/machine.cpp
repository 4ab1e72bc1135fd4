#include "profiler/run/machine.h"

#include <unistd.h>

#include <sstream>

#include "base/readable.h"
#include "base/words.h"

namespace aqlprof::run {
namespace {

// The errno with which starting this file would fail, or 0.
int obstacle(const std::filesystem::path& file) {
  if (access(file.c_str(), X_OK) != 0) return errno;
  return is_directory(file) ? EISDIR : 0;
}

}  // namespace

Machine::Machine(const std::optional<std::string>& simulated_gpus, const std::filesystem::path& library_dir) {
  if (!simulated_gpus) return;
  std::istringstream names(*simulated_gpus);
  for (std::string name; std::getline(names, name, ',');) {
    chips_.push_back(sim::find_chip(std::string(trimmed(name))));
  }
  simulation_.emplace(chips_, library_dir);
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

void check_program(const std::vector<std::string>& command) {
  const std::string& program = command.at(0);
  int error = ENOENT;
  if (program.find('/') != std::string::npos) {
    error = obstacle(program);
  } else {
    const char* path = std::getenv("PATH");
    std::istringstream folders(std::string(path != nullptr ? path : "/bin:/usr/bin") + ':');
    for (std::string folder; error != 0 && std::getline(folders, folder, ':');) {
      if (obstacle(std::filesystem::path(folder) / program) == 0) error = 0;
    }
    if (error != 0 && obstacle(program) == 0) notice("for a program in this folder, write ./" + program);
  }
  if (error != 0) throw StartError(program, error);
}

}  // namespace aqlprof::run
