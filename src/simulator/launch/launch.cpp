#include "simulator/launch/launch.h"

#include <fmt/core.h>

#include <fstream>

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
  const std::string plugin = library_dir / "aqlprof/libaqlprof-sim.so";
  if (!std::filesystem::exists(plugin)) throw std::runtime_error("the simulator is missing: " + plugin);
  if (library_dir.string().find(':') != std::string::npos) {
    throw std::runtime_error("no library can be preloaded from a path with a colon: " + plugin);
  }
  Environment environment;
#ifdef AQLPROF_SANITIZER_RUNTIME
  prepend_to_list(environment, "LD_PRELOAD", AQLPROF_SANITIZER_RUNTIME);
#endif
  // A program built with AddressSanitizer would refuse to start after any preloaded library.
  prepend_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
  prepend_to_list(environment, "LD_LIBRARY_PATH", library_dir);
  if (plugin.find(' ') == std::string::npos) {
    append_to_list(environment, "LD_PRELOAD", plugin);
  } else {
    // LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not.
    append_to_list(environment, "LD_LIBRARY_PATH", library_dir / "aqlprof");
    append_to_list(environment, "LD_PRELOAD", "libaqlprof-sim.so");
  }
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
