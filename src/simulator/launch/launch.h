// Puts programs on simulated GPUs:
//
//   Simulation simulation({find_chip("gfx90a")}, library_dir);
//   Ending ending = simulation.verdict(run_process(command, simulation.environment()));
#pragma once

#include <filesystem>
#include <vector>

#include "base/process.h"
#include "simulator/machine/chip.h"
#include "simulator/machine/variables.h"

namespace aqlprof::sim {

// One machine, for any number of programs. It owns a temporary folder, so destroy it before pass_on().
class Simulation {
 public:
  // `library_dir` holds libhsa-amd-aqlprofile64.so, and the plug-in in its folder `aqlprof`.
  // GPU i is node i + 1 of the topology. Says on stderr that the GPUs are simulated.
  Simulation(const std::vector<Chip>& chips, const std::filesystem::path& library_dir, Mode mode = {});

  // For run_process(). A caller may add to a copy.
  const Environment& environment() const { return environment_; }

  // Where this process, which is not itself on the simulator, finds the machine's files: `root() / "sys"`
  // stands for /sys.
  const std::filesystem::path& root() const { return folder_.path; }

  // Turns success into failure, and says why on stderr, if a check has failed in any process so far.
  Ending verdict(Ending ending) const;

 private:
  struct Folder {
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    std::filesystem::path path;
  };

  Folder folder_;
  Environment environment_;
};

}  // namespace aqlprof::sim
