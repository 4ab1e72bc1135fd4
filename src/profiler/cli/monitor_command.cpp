#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>

#include "base/duration.h"
#include "base/parse.h"
#include "profiler/cli/common_options.h"
#include "profiler/cli/program_words.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/monitor/monitor.h"
#include "profiler/run/options.h"

namespace aqlprof::cli {
namespace {

struct MonitorArguments : MachineOptions {
  std::vector<std::string> gpus;
  std::string interval = "100ms";
  std::optional<std::string> duration;
  std::string format;
  std::string file;
  std::vector<std::string> definition_files;
  std::vector<std::string> words;  // the names, and then the program
  size_t names = 0;
};

monitor::Format monitor_format(const MonitorArguments& given) {
  using enum monitor::Format;
  const std::map<std::string, monitor::Format> formats = {{"table", kTable},     {"txt", kTable},
                                                          {"csv", kCsv},         {"json", kJsonLines},
                                                          {"jsonl", kJsonLines}, {"prometheus", kPrometheus},
                                                          {"prom", kPrometheus}};
  const std::string extension = given.file.substr(given.file.rfind('.') + 1);
  const auto found = formats.find(lower_case(given.format.empty() ? extension : given.format));
  if (found != formats.end()) return found->second;
  if (given.format.empty()) return given.file.empty() && isatty(STDOUT_FILENO) != 0 ? kTable : kCsv;
  throw std::invalid_argument("the format " + in_quotes(given.format) +
                              " is not table, csv, json or prometheus");
}

std::chrono::nanoseconds monitor_time(const std::string& flag, const std::string& text) {
  const auto time = run::with_origin(flag, [&] { return parse_duration(text); });
  if (time < std::chrono::milliseconds(1)) throw std::invalid_argument(flag + ": the least is 1ms");
  return time;
}

Ending monitor_with(const MonitorArguments& given) {
  survive_closed_pipes();
  const auto program = given.words.begin() + static_cast<std::ptrdiff_t>(given.names);
  monitor::Monitoring monitoring{.names = metrics::split_requests({given.words.begin(), program}),
                                 .definition_files = given.definition_files,
                                 .interval = monitor_time("--interval", given.interval),
                                 .format = monitor_format(given),
                                 .file = given.file,
                                 .command = {program, given.words.end()},
                                 .library_dir = library_dir()};
  if (given.duration) monitoring.duration = monitor_time("--duration", *given.duration);
  for (const std::string& gpu : given.gpus)
    monitoring.gpus.push_back(run::with_origin("--gpu", [&] { return parse_number(gpu); }));
  return monitor::monitor_gpus(monitoring, given.machine());
}

}  // namespace

void add_monitor_command(CLI::App& app) {
  const auto given = std::make_shared<MonitorArguments>();
  CLI::App* command =
      app.add_subcommand("monitor", "Sample the counters of whole GPUs over time, serialising nothing");
  command->footer("Example: aqlprof monitor --interval 1s GPU_UTIL SQ_WAVES -- ./app");
  add_value(*command, "--gpu", given->gpus, "N[,N]", "The GPUs to sample [all]")->delimiter(',');
  add_value(*command, "--interval", given->interval, "TIME",
            "The length of a sample, such as 500ms or 2s [100ms]");
  add_value(*command, "--duration", given->duration, "TIME",
            "Stop after this long [at Ctrl-C, or with the program]");
  add_value(*command, "-f,--output-format", given->format, "FORMAT",
            "table, csv, json or prometheus [a table on a terminal, else csv]");
  add_value(*command, "-o,--output", given->file, "FILE",
            "Write to this file, in the format of its extension");
  add_extra_counters(*command, given->definition_files);
  given->add_sim(*command, "Sample simulated GPUs");
  given->add_execute(*command);

  // Only while it parses does CLI11 know on which side of the `--` a word stands. It checks each word then,
  // and all of them again at the end.
  const auto past_dashes = [command] { return std::ranges::count(command->remaining(), "--") > 0; };
  CLI::Option* words = add_program_words(*command, given->words, "[NAME...] [-- PROGRAM [ARGUMENT...]]");
  words->description("Counters, metrics and formulas; then, after --, a program to run meanwhile");
  words->check([given, past_dashes](const std::string& /*word*/) {
    given->names += past_dashes() ? 0 : 1;
    return std::string();
  });
  command->positionals_at_end(false)->validate_positionals();
  command->callback([given, command, words, past_dashes] {
    refuse_unknown_flags(*command);
    given->words = words->results();
    if (!past_dashes()) given->names = given->words.size();
    end_like([&] { return monitor_with(*given); });
  });
}

}  // namespace aqlprof::cli
