#include <memory>

#include "profiler/cli/common_options.h"
#include "profiler/selftest/selftest.h"

namespace aqlprof::cli {

void add_selftest_command(CLI::App& app) {
  const auto given = std::make_shared<MachineOptions>();
  CLI::App* command = app.add_subcommand(
      "selftest", "Check counters and a thread trace against a known launch, and print a verdict");
  given->add_sim(*command, "Test simulated GPUs");
  given->add_execute(*command);
  command->callback([given] {
    const Ending ending = selftest::test_gpus(given->machine(), library_dir());
    if (const int code = pass_on(ending); code != 0) throw CLI::RuntimeError(code);
  });
}

}  // namespace aqlprof::cli
