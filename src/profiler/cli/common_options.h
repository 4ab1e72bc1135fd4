// Options that several subcommands have.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiler/cli/commands.h"
#include "profiler/cli/paths.h"
#include "profiler/run/machine.h"

namespace aqlprof::cli {

// It takes one value each time that it is given.
CLI::Option* add_value(CLI::App& command, const char* flags, auto& value, const char* name,
                       const char* help) {
  return command.add_option(flags, value, help)->option_text(name)->allow_extra_args(false);
}

inline CLI::Option* add_extra_counters(CLI::App& command, std::vector<std::string>& files) {
  return add_value(command, "-E,--extra-counters", files, "FILE", "More definitions, in rocprofv3's YAML");
}

struct MachineOptions {
  std::optional<std::string> simulated_gpus;
  sim::Mode mode;

  void add_sim(CLI::App& command, const char* help) {
    add_value(command, "--sim", simulated_gpus, "T[,T]", help);
  }
  void add_execute(CLI::App& command) {
    command.add_flag("--execute", mode.execute, "With --sim, execute the kernels' machine code")
        ->needs("--sim");
  }
  run::Machine machine() const { return run::Machine(simulated_gpus, library_dir(), mode); }
};

}  // namespace aqlprof::cli
