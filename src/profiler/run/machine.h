// Where a program runs: on this machine's GPUs, or on simulated ones.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "simulator/launch/launch.h"

namespace aqlprof::run {

class Machine {
 public:
  // `simulated_gpus` is the value of --sim: chips separated by commas, or nothing for the real GPUs.
  Machine(const std::optional<std::string>& simulated_gpus, const std::filesystem::path& library_dir);

  // Also true where we are ourselves a program on the simulator.
  bool simulated() const { return simulation_ || sim::on_simulator(); }

  Environment environment() const { return simulation_ ? simulation_->environment() : Environment(); }

  // A failed check of the simulator turns success into failure.
  Ending run(const std::vector<std::string>& command, const Environment& environment) const;

 private:
  std::optional<sim::Simulation> simulation_;
};

// Throws StartError if the command's first word is no program that we may run.
void check_program(const std::vector<std::string>& command);

}  // namespace aqlprof::run
