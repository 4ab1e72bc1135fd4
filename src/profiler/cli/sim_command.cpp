#include <fmt/core.h>

#include "profiler/cli/common_options.h"
#include "profiler/cli/program_words.h"
#include "simulator/launch/launch.h"

namespace aqlprof::cli {
namespace {

struct SimOptions {
  std::vector<std::string> gpus;
  std::vector<std::string> command;
  std::string described;
  bool list = false;
  sim::Mode mode;
};

void list_simulated_chips() {
  std::vector<sim::Chip> chips = sim::built_in_chips();
  for (sim::Chip& product : sim::product_chips()) {
    product.note = product.target + (product.note.empty() ? "" : ", " + product.note);
    chips.push_back(product);
  }
  fmt::print("{:<18} {:>4} {:>7} {:>6} {:>4}  {}\n", "NAME", "XCCS", "ENGINES", "ARRAYS", "CUS", "NOTE");
  for (const sim::Chip& chip : chips) {
    fmt::print("{:<18} {:>4} {:>7} {:>6} {:>4}{}\n", chip.name, chip.xccs, chip.xccs * chip.engines,
               chip.cu_masks.size(), chip.active_cus(), chip.note.empty() ? "" : "  " + chip.note);
  }
}

Ending run_simulated(const SimOptions& options) {
  std::vector<sim::Chip> chips;
  chips.reserve(options.gpus.size());
  for (const std::string& gpu : options.gpus) chips.push_back(sim::find_chip(gpu));
  const sim::Simulation simulation(chips, library_dir(), options.mode);
  return simulation.verdict(run_process(options.command, simulation.environment()));
}

}  // namespace

void add_sim_command(CLI::App& app) {
  const auto options = std::make_shared<SimOptions>();
  CLI::App* command = app.add_subcommand("sim", "Run a program on simulated GPUs");
  CLI::Option* gpus = add_value(*command, "--gpu", options->gpus, "CHIP[,CHIP]",
                                "Built-in chips, products or JSON files, separated by commas");
  gpus->delimiter(',');
  CLI::Option* execute = command->add_flag("--execute", options->mode.execute,
                                           "Execute the kernels' machine code, and check it");
  command->add_flag("--check-races", options->mode.check_races, "Report data races in LDS and global memory")
      ->needs(execute);
  CLI::Option* list =
      command->add_flag("--list", options->list, "List the built-in chips and products")->excludes(gpus);
  add_value(*command, "--describe", options->described, "CHIP",
            "Print a chip as JSON, to start a file of your own")
      ->excludes(gpus)
      ->excludes(list);
  add_program_words(*command, options->command);

  command->callback([options, command] {
    refuse_unknown_flags(*command);
    if (options->list) return list_simulated_chips();
    if (!options->described.empty())
      return fmt::print("{}", describe_chip(sim::find_chip(options->described)));
    if (options->gpus.empty() || options->command.empty()) {
      throw CLI::ValidationError("Give a GPU and a program, as in `aqlprof sim --gpu gfx90a -- rocminfo`.");
    }
    end_like([&] { return run_simulated(*options); });
  });
}

}  // namespace aqlprof::cli
