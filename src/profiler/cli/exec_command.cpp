#include <memory>

#include "profiler/cli/paths.h"
#include "profiler/cli/program_words.h"
#include "profiler/run/substitute.h"

namespace aqlprof::cli {

void add_exec_command(CLI::App& app) {
  struct Arguments {
    std::optional<std::string> simulated_gpus;
    std::vector<std::string> program;
  };
  const auto given = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("exec", "Run another profiler on our library in place of AMD's");
  command->add_option("--sim", given->simulated_gpus, "Run on simulated GPUs")->option_text("T[,T]");
  add_program_words(*command, given->program);
  command->callback([given, command] {
    refuse_unknown_flags(*command);
    require_program(given->program);
    end_like([&] {
      const run::Machine machine(given->simulated_gpus, library_dir());
      return run::run_on_our_library(given->program, machine, library_dir());
    });
  });
}

}  // namespace aqlprof::cli
