#include <memory>

#include "profiler/cli/commands.h"
#include "profiler/cli/paths.h"
#include "profiler/selftest/selftest.h"

namespace aqlprof::cli {

void add_selftest_command(CLI::App& app) {
  const auto simulated_gpus = std::make_shared<std::optional<std::string>>();
  CLI::App* command = app.add_subcommand(
      "selftest", "Check counters and a thread trace against a known launch, and print a verdict");
  const auto mode = std::make_shared<sim::Mode>();
  CLI::Option* simulated =
      command->add_option("--sim", *simulated_gpus, "Test simulated GPUs")->option_text("T[,T]");
  command->add_flag("--execute", mode->execute, "With --sim, execute the kernels' machine code")
      ->needs(simulated);
  command->callback([simulated_gpus, mode] {
    const Ending ending =
        selftest::test_gpus(run::Machine(*simulated_gpus, library_dir(), *mode), library_dir());
    if (const int code = pass_on(ending); code != 0) throw CLI::RuntimeError(code);
  });
}

}  // namespace aqlprof::cli
