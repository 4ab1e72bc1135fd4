#include <algorithm>
#include <cstdio>
#include <cstring>

#include "base/escape.h"
#include "base/process.h"
#include "base/words.h"
#include "profiler/cli/commands.h"
#include "profiler/cli/program_words.h"

namespace {

// CLI11 would only say that a subcommand is required.
void check_subcommand(const CLI::App& app, std::string_view word) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) names.emplace_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  throw CLI::ValidationError("Unknown subcommand " + aqlprof::in_quotes(word) +
                             aqlprof::suggestion(word, names));
}

// An unknown flag is named before what it may have caused, such as a missing argument.
void parse_command_line(CLI::App& app, int argc, char** argv) try {
  if (argc > 1) check_subcommand(app, argv[1]);
  app.parse(argc, argv);
} catch (const CLI::ParseError& error) {
  const auto kind = static_cast<CLI::ExitCodes>(error.get_exit_code());
  if (kind == CLI::ExitCodes::ExtrasError || kind == CLI::ExitCodes::RequiredError) {
    for (const CLI::App* command : app.get_subcommands()) aqlprof::cli::refuse_unknown_flags(*command);
  }
  throw;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace aqlprof::cli;
  constexpr int kFailure = 1;
  constexpr int kBadUsage = 2;

  aqlprof::reserve_closed_streams();
  CLI::App app("Performance counters and thread traces for AMD GPUs.", "aqlprof");
  app.set_version_flag("--version", "aqlprof " AQLPROF_VERSION);
  app.require_subcommand(1);
  for (auto add :
       {add_run_command, add_analyze_command, add_report_command, add_diff_command, add_monitor_command,
        add_list_command, add_plan_command, add_packets_command, add_decode_command, add_gpus_command,
        add_selftest_command, add_exec_command, add_sim_command}) {
    add(app);
  }

  try {
    parse_command_line(app, argc, argv);
  } catch (const CLI::RuntimeError& ending) {
    return ending.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "aqlprof: %s\n", error.what());
    return kFailure;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    std::fprintf(stderr, "aqlprof: cannot write the output: %s\n", std::strerror(errno));
    return kFailure;
  }
}
