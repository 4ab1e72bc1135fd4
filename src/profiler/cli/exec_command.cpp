#include <memory>

#include "profiler/cli/common_options.h"
#include "profiler/cli/program_words.h"
#include "profiler/run/substitute.h"

namespace aqlprof::cli {

void add_exec_command(CLI::App& app) {
  struct Arguments : MachineOptions {
    std::vector<std::string> program;
  };
  const auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("exec", "Run another profiler on our library in place of AMD's");
  given->add_sim(*command, "Run on simulated GPUs");
  add_program_words(*command, given->program);
  command->callback([given, command] {
    refuse_unknown_flags(*command);
    require_program(given->program);
    end_like([&] { return run::run_on_our_library(given->program, given->machine(), library_dir()); });
  });
}

}  // namespace aqlprof::cli
