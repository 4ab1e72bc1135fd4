#include <algorithm>
#include <memory>
#include <set>

#include "base/parse.h"
#include "base/readable.h"
#include "profiler/cli/catalogue_options.h"
#include "profiler/cli/paths.h"
#include "profiler/cli/program_words.h"
#include "profiler/run/gpus.h"
#include "profiler/run/input_file.h"
#include "profiler/run/profile.h"
#include "profiler/selftest/selftest.h"

namespace aqlprof::cli {
namespace {

struct RunArguments {
  std::vector<std::pair<const run::OptionSpec*, CLI::Option*>> flags;
  std::vector<std::string> input_files;
  std::optional<std::string> simulated_gpus;
  sim::Mode mode;
  bool doctor = false;
  std::optional<std::string> pass;
  std::vector<std::string> program;
};

CLI::Option* add_flag_of(CLI::App& command, const run::OptionSpec& spec) {
  CLI::Option* flag = command.add_option(std::string(spec.flags))->description(std::string(spec.help));
  flag->take_all()->option_text(spec.shape == run::Shape::kTruth ? "[BOOL]" : std::string(spec.value_name));
  if (spec.shape == run::Shape::kTruth) flag->expected(0, 1)->default_str("true");
  if (spec.shape == run::Shape::kList) flag->expected(-1)->allow_extra_args();
  if (spec.shape == run::Shape::kAnyList)
    flag->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args()->default_str("all");
  if (spec.key == "pmc") flag->inject_separator();
  if (spec.support != run::Support::kFull) flag->group("");
  return flag;
}

std::string flag_name(const CLI::Option& flag) {
  return (flag.get_lnames().empty() ? "-" : "--") + flag.get_single_name();
}

// Names the flag that has taken the `--`, or the program, for its value.
void check_values(const CLI::App& command) {
  for (const CLI::Option* flag : command.parse_order()) {
    if (flag->get_positional()) continue;
    const std::string name = flag_name(*flag);
    for (const std::string& text : flag->results()) {
      if (text == "--") throw CLI::ValidationError(name + " needs a value");
      try {
        if (flag->get_expected_min() == 0 && flag->get_expected_max() == 1) parse_truth(text);
      } catch (const std::invalid_argument& error) {
        throw CLI::ValidationError(name, std::string(error.what()) + "; the program goes after --");
      }
    }
  }
}

// Web pages, AMD's among them, print some flags so.
void refuse_typeset_dash(const std::vector<std::string>& program) {
  if (program.empty() || !(program[0].starts_with("\u2013") || program[0].starts_with("\u2014"))) return;
  throw CLI::ValidationError(in_quotes(program[0]) + " starts with a typeset dash; a flag starts with --");
}

run::Options given_flags(const RunArguments& given) {
  run::Options options;
  for (const auto& [spec, flag] : given.flags) {
    run::Values values;
    const std::string name = flag_name(*flag);
    for (const std::string& text : flag->results()) values.push_back({text, name});
    if (spec->shape >= run::Shape::kList) {
      if (!values.empty()) run::add_option(options, *spec, values);
    } else {
      for (const run::Value& value : values) run::add_option(options, *spec, {value});
    }
  }
  return options;
}

// -L, for each kind of GPU that the program would see.
void list_counters(const run::Machine& machine, const std::vector<run::Request>& requests) {
  std::set<std::string> targets;
  for (const run::Node& node : run::find_nodes(machine)) {
    if (node.is_gpu && node.visible && node.refusal().empty()) targets.insert(node.name);
  }
  if (targets.empty()) {
    throw std::runtime_error("there is no supported GPU here; `aqlprof list --gpu TARGET` needs none");
  }
  for (const std::string& target : targets) {
    list_all_names({.gpu = target,
                    .definition_files = requests[0].definition_files,
                    .rule_files = requests[0].rule_files});
  }
}

// rocprofv3's check of the machine, whose options are its own.
Ending run_doctor(const RunArguments& given, const CLI::App& command) {
  const bool has_more =
      command.remaining_size() != 0 || !given.program.empty() ||
      std::ranges::any_of(given.flags, [](const auto& flag) { return flag.second->count() != 0; });
  notice(std::string("--doctor runs `aqlprof selftest`") +
         (has_more ? ", and its other words have no effect" : ""));
  return selftest::test_gpus(run::Machine(given.simulated_gpus, library_dir(), given.mode), library_dir());
}

Ending run_with(const RunArguments& given) {
  survive_closed_pipes();
  std::vector<run::Options> jobs;
  std::vector<std::string> job_folders;
  for (const std::string& file : given.input_files) {
    for (run::Options& job : run::read_input_file(file)) {
      jobs.push_back(std::move(job));
      job_folders.push_back(run::job_folder(file, jobs.size()));
    }
  }
  const run::Requests wanted = run::make_requests(given_flags(given), jobs, job_folders);
  if (!wanted.list_counters) require_program(given.program);
  run::Profiling profiling{given.program, wanted.requests, std::nullopt, library_dir(),
                           run::find_launcher(wanted.rank_variable, wanted.size_variable)};
  if (given.pass)
    profiling.only_pass = run::with_origin("--pass", [&] { return parse_number(*given.pass, 1); });
  for (const std::string& line : wanted.notices) notice(line);

  if (wanted.echo) {
    std::printf("%s\n", command_line(given.program).c_str());
    return {};
  }

  const run::Machine machine(given.simulated_gpus, library_dir(), given.mode);
  if (wanted.list_counters) {
    list_counters(machine, wanted.requests);
    if (given.program.empty()) return {};
  }
  const auto has_our_rank = [&](const records::Range& range) {
    return range.contains(profiling.launcher->rank);
  };
  if (profiling.launcher && !wanted.ranks.empty() && std::ranges::none_of(wanted.ranks, has_our_rank)) {
    return machine.run(given.program, machine.environment());
  }
  return run::profile(profiling, machine);
}

}  // namespace

void add_run_command(CLI::App& app) {
  const auto given = std::make_shared<RunArguments>();
  CLI::App* command = app.add_subcommand("run", "Profile a program: counters, kernel times, thread traces");
  command->footer("Example: aqlprof run --pmc SQ_WAVES FETCH_SIZE -- ./app");
  command->set_version_flag("-v,--version,--tool-version", "aqlprof " AQLPROF_VERSION)->group("");
  CLI::Option* simulated =
      command->add_option("--sim", given->simulated_gpus, "Run on simulated GPUs")->option_text("T[,T]");
  CLI::Option* execute =
      command->add_flag("--execute", given->mode.execute, "With --sim, execute the kernels' machine code")
          ->needs(simulated);
  command
      ->add_flag("--check-races", given->mode.check_races,
                 "With --execute, report data races in LDS and global memory")
      ->needs(execute);
  command->add_flag("--doctor", given->doctor)->group("");
  command->add_option("--pass", given->pass, "Run only this pass of the plan, from 1")->option_text("N");
  command->add_option("-i,--input", given->input_files, "Counters or jobs: text, YAML, JSON or XML")
      ->allow_extra_args(false)
      ->option_text("FILE");
  for (const run::OptionSpec& spec : run::option_specs()) {
    if (!spec.flags.empty()) given->flags.emplace_back(&spec, add_flag_of(*command, spec));
  }
  add_program_words(*command, given->program);
  command->callback([given, command] {
    if (given->doctor) return end_like([&] { return run_doctor(*given, *command); });
    refuse_unknown_flags(*command);
    refuse_typeset_dash(given->program);
    check_values(*command);
    end_like([&] { return run_with(*given); });
  });
}

}  // namespace aqlprof::cli
