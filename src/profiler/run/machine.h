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
  Machine() = default;
  // `simulated_gpus` is the value of --sim: chips separated by commas, or nothing for the real GPUs.
  Machine(const std::optional<std::string>& simulated_gpus, const std::filesystem::path& library_dir);

  // Also true where we are ourselves a program on the simulator.
  bool simulated() const { return simulation_ || sim::on_simulator(); }

  // Holds the machine's `dev` and `sys`.
  std::filesystem::path root() const;

  // Those of --sim.
  const std::vector<sim::Chip>& chips() const { return chips_; }

  Environment environment() const { return simulation_ ? simulation_->environment() : Environment(); }

  // A failed check of the simulator turns success into failure.
  Ending run(const std::vector<std::string>& command, const Environment& environment) const;

 private:
  std::vector<sim::Chip> chips_;
  std::optional<sim::Simulation> simulation_;
};

// Throws StartError if the command's first word is no program that we may run.
void check_program(const std::vector<std::string>& command);

}  // namespace aqlprof::run
