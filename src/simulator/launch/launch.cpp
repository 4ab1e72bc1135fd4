#include "simulator/launch/launch.h"

#include <fmt/core.h>

#include <fstream>

#include "base/preload.h"
#include "base/readable.h"
#include "simulator/launch/system_files.h"
#include "simulator/machine/machine.h"

namespace aqlprof::sim {
namespace {

std::filesystem::path make_folder() {
  std::string name = absolute(std::filesystem::temp_directory_path()) / "aqlprof-sim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  }
  return name;
}

// Lets the GPU model refuse a chip before the program starts.
void check_modelled(const Chip& chip) {
  struct : gpu::Host {
    std::byte* translate(uint64_t /*address*/, size_t /*size*/) override { return nullptr; }
    bool executable(uint64_t /*address*/) override { return false; }
    uint64_t clock() override { return 0; }
  } nothing;
  try {
    const gpu::Device device(silicon_of(chip), nothing);
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(fmt::format("cannot simulate {}: {}", chip.name, error.what()));
  }
}

Environment loading_plugin(const std::filesystem::path& library_dir) {
  Environment environment;
  prepend_to_list(environment, "LD_LIBRARY_PATH", library_dir);
  add_preload(environment, library_dir / "aqlprof/libaqlprof-sim.so");
  return environment;
}

}  // namespace

Simulation::Folder::Folder() : path(make_folder()) {}

Simulation::Folder::~Folder() {
  std::error_code ignored;
  remove_all(path, ignored);
}

Simulation::Simulation(const std::vector<Chip>& chips, const std::filesystem::path& library_dir, Mode mode)
    : environment_(loading_plugin(library_dir)) {
  if (mode.check_races && !mode.execute) throw std::runtime_error("--check-races needs --execute");
  if (chips.empty() || chips.size() > kMostGpus) {
    throw std::runtime_error(fmt::format("a simulated machine has 1 to {} GPUs", kMostGpus));
  }
  std::string names;
  for (uint32_t gpu = 0; gpu < chips.size(); ++gpu) {
    check_modelled(chips[gpu]);
    write_text_file(root() / chip_file(gpu), describe_chip(chips[gpu]));
    names += (gpu == 0 ? "" : ",") + chips[gpu].name;
  }
  write_system_files(root(), chips);
  environment_[kGpusVariable] = names;
  environment_[kFolderVariable] = root();
  environment_[kExecuteVariable] = mode.execute ? "1" : "0";
  environment_[kCheckRacesVariable] = mode.check_races ? "1" : "0";
  notice(fmt::format("on simulated {}: kernels are {}, and all numbers are simulated", names,
                     mode.execute ? "executed on the CPU" : "not executed"));
}

Ending Simulation::verdict(Ending ending) const {
  std::string first;
  if (!std::getline(std::ifstream(root() / kFailuresFile), first)) return ending;
  notice("the run failed a check of the simulated GPU: " + first);
  return ending.code == 0 ? Ending{kCheckFailed} : ending;
}

}  // namespace aqlprof::sim
