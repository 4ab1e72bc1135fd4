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
  Machine(const std::optional<std::string>& simulated_gpus, const std::filesystem::path& library_dir,
          sim::Mode mode = {});

  // Also true where we are ourselves a program on the simulator.
  bool simulated() const { return simulation_ || sim::on_simulator(); }

  bool executes_kernels() const { return (simulation_ ? mode_ : sim::current_mode()).execute; }

  // Holds the machine's `dev` and `sys`.
  std::filesystem::path root() const;

  // Those of --sim.
  const std::vector<sim::Chip>& chips() const { return chips_; }

  Environment environment() const { return simulation_ ? simulation_->environment() : Environment(); }

  // A failed check of the simulator turns success into failure.
  Ending run(const std::vector<std::string>& command, const Environment& environment) const;

 private:
  std::vector<sim::Chip> chips_;
  sim::Mode mode_;
  std::optional<sim::Simulation> simulation_;
};

// The file that the command's first word names. Throws StartError if it is no program that we may run.
std::filesystem::path check_program(const std::vector<std::string>& command);

// What test harnesses take for "skipped".
inline constexpr int kRuntimeLacksChip = 77;

// Under --sim: a message, if the HSA runtime that this program would load knows none of the chips.
std::optional<std::string> runtime_refusal(const Machine& machine, const std::filesystem::path& program,
                                           const std::filesystem::path& library_dir);

}  // namespace aqlprof::run
