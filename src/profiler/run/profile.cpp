#include "profiler/run/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>

#include "base/escape.h"
#include "base/ignored_signal.h"
#include "base/output_file.h"
#include "base/readable.h"
#include "profiler/records/name_server.h"
#include "profiler/records/records.h"
#include "profiler/run/hazards.h"
#include "profiler/run/input_file.h"
#include "profiler/run/output_path.h"
#include "profiler/run/replayed_input.h"
#include "profiler/run/saved_traces.h"
#include "profiler/run/schedule.h"
#include "profiler/run/staging.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::run {
namespace {

constexpr Ending kFailed{1};

std::string how_it_ended(Ending ending) {
  if (ending.signal == 0) return fmt::format("exited with code {}", ending.code);
  return fmt::format("was ended by signal {} ({})", ending.signal, strsignal(ending.signal));
}

std::string left_running(std::vector<std::string> processes) {
  constexpr size_t kMostNamed = 5;
  const std::string how_many = counted(processes.size(), "process", "processes");
  processes.resize(std::min(processes.size(), kMostNamed));
  return fmt::format(
      "warning: the program ended with {} of its own still running: {}. The results lack any kernel launched "
      "since; have the program wait for its children",
      how_many, terminal_text(fmt::to_string(fmt::join(processes, ", "))));
}

// The loader would only warn, and run the program without the library.
void check_preload(const std::string& library) {
  if (library.find_first_of(" :") != std::string::npos) {
    throw std::runtime_error("--preload: LD_PRELOAD cannot hold a path with a space or a colon: " + library);
  }
  if (library.find('/') != std::string::npos && access(library.c_str(), R_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "--preload: cannot read " + library);
  }
}

std::vector<std::string> traced_counters(const Request& request) {
  std::vector<std::string> names;
  for (const Collection& collection : request.collections) {
    if (!collection.trace || !names.empty()) continue;
    for (const TraceRequest::Counter& counter : collection.trace->counters) names.push_back(counter.name);
  }
  return names;
}

// Of the files that can have rows.
size_t longest_ending(const Request& request) {
  const auto any = [&](auto Collection::*mode) {
    return std::ranges::any_of(request.collections,
                               [&](const Collection& one) { return (one.*mode).has_value(); });
  };
  const std::string_view ending = any(&Collection::trace)
                                      ? "_pass10_4194304-1_10_shader_engine_31_1000000.att"
                                  : any(&Collection::spm)    ? "_spm_counter_collection_trace.csv"
                                  : request.host.allocations ? "_memory_allocation_trace.csv"
                                                             : "_counter_collection.csv";
  return std::max(ending.size(), request.outputs.summary_form.file.size() + std::strlen("_.txt"));
}

// Calls are packed far tighter than in rocprofv3, for whose sizes users have chosen their thresholds.
uint64_t recorded_bytes(const std::filesystem::path& records, size_t passes) {
  constexpr uint64_t kUnpacked = 64;
  uint64_t bytes = 0;
  for (size_t pass = 1; pass <= passes; ++pass) {
    bytes += kUnpacked * records::tally_records(results::pass_folder(records, pass)).traced;
    for (const auto& file : results::own_record_files(records, pass)) bytes += file_size(file);
    for (const auto& file : results::own_trace_files(records, pass)) bytes += file_size(file);
  }
  return bytes;
}

std::filesystem::path write_config(std::filesystem::path prefix, const Request& request) {
  OutputFile file(prefix += "_config.json");
  file.write(job_file_text(request.jobs));
  file.commit();
  return file.path();
}

class Session {
 public:
  Session(const Profiling& profiling, const Machine& machine)
      : profiling_(profiling), machine_(machine), launcher_(profiling.launcher), nodes_(find_nodes(machine)) {
    if (std::ranges::none_of(nodes_, &Node::is_gpu)) throw std::runtime_error(why_no_gpu());
    for (const Request& request : profiling.requests) add_output(request);
    check_passes();
  }

  Ending run() {
    for (Output& output : outputs_) {
      if (is_due(output)) prepare_folder(output);
    }
    for (const Output& output : outputs_) {
      for (const std::string& line : output.schedule.notices) notice_once(line);
    }
    const std::vector<Node> gpus = measured_gpus();
    const GpuClaim claim(gpus, machine_);
    for (const auto& warning : {power_level_warning(gpus), claim.warning()}) {
      if (warning) notice(*warning);
    }
    for (Output& output : outputs_) {
      if (is_due(output) && ending_.code == 0) collect(output);
      output.staging.reset();
    }
    return ending_;
  }

 private:
  struct Output {
    const Request* request;
    Schedule schedule;
    std::filesystem::path prefix;
    size_t passes_before;
    std::unique_ptr<Staging> staging;
  };

  void add_output(const Request& request) {
    std::ranges::for_each(request.preload, check_preload);
    Output output{&request, make_schedule(request, nodes_, machine_),
                  output_prefix(request.directory, request.name, profiling_.command, launcher_), pass_count_};
    for (const Output& other : outputs_) {
      if (absolute(other.prefix).lexically_normal() == absolute(output.prefix).lexically_normal()) {
        throw std::runtime_error("jobs spell the output " + output.prefix.string() + " in two ways; use one");
      }
    }
    for (const std::string& line : placeholder_notices(request.directory, request.name, profiling_.command))
      notice_once(line);
    results::Run& run = output.schedule.run;
    run.command = profiling_.command;
    run.host = host_name();
    run.started = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    if (launcher_) {
      run.rank = launcher_->rank;
      run.ranks = launcher_->size;
      run.job = launcher_->job;
      run.name_pattern = name_pattern(request.directory, request.name, profiling_.command, *launcher_);
    }
    check_length(output.prefix, longest_ending(request));
    pass_count_ += output.schedule.passes.size();
    outputs_.push_back(std::move(output));
  }

  void check_passes() const {
    if (profiling_.only_pass > pass_count_) {
      throw std::runtime_error(fmt::format("--pass {}: the plan has only {} {}", *profiling_.only_pass,
                                           pass_count_, pass_count_ == 1 ? "pass" : "passes"));
    }
    if (launcher_ && replays()) {
      throw std::runtime_error(
          fmt::format("this needs {0} passes, but a rank cannot replay its program under a launcher ({1} is "
                      "set). Run one job "
                      "for each pass, with --pass 1 to --pass {0}, then merge them with `aqlprof report DIR`",
                      pass_count_, launcher_->rank_variable));
    }
  }

  bool replays() const { return pass_count_ > 1 && !profiling_.only_pass; }

  // Passes count from 1 in each output.
  bool is_due(const Output& output, size_t pass) const {
    return !profiling_.only_pass || *profiling_.only_pass == output.passes_before + pass;
  }

  bool is_due(const Output& output) const {
    return !profiling_.only_pass ||
           (*profiling_.only_pass > output.passes_before &&
            *profiling_.only_pass <= output.passes_before + output.schedule.passes.size());
  }

  void prepare_folder(Output& output) const {
    std::optional<size_t> only_pass;
    if (profiling_.only_pass) only_pass = *profiling_.only_pass - output.passes_before;
    try {
      // Past a limit on file size, a write should fail with a message, and not end us.
      const IgnoredSignal file_size(SIGXFSZ);
      output.staging = std::make_unique<Staging>(output.prefix, output.schedule.run, only_pass);
    } catch (const std::filesystem::filesystem_error& error) {
      throw std::runtime_error(
          fmt::format("cannot write to {}: {}", error.path1().string(), error.code().message()));
    }
  }

  // Those that the program can see, and that count or trace in some pass.
  std::vector<Node> measured_gpus() const {
    std::set<uint32_t> busy;
    for (const Output& output : outputs_) {
      for (const ScheduledPass& pass : output.schedule.passes) {
        for (const records::GpuJob& gpu : pass.job.gpus) {
          if (!std::holds_alternative<records::Timing>(gpu.mode)) busy.insert(gpu.node);
        }
      }
    }
    std::vector<Node> gpus;
    std::ranges::copy_if(nodes_, std::back_inserter(gpus), [&](const Node& node) {
      return node.visible && busy.contains(node.logical_node_id);
    });
    return gpus;
  }

  void collect(const Output& output) {
    bool attached = false;
    bool dispatched = false;
    bool expects_counts = false;
    std::vector<results::Shortfall> shortfalls;
    for (size_t pass = 1; pass <= output.schedule.passes.size() && ending_.code == 0; ++pass) {
      if (!is_due(output, pass)) continue;
      const ScheduledPass& scheduled = output.schedule.passes[pass - 1];
      const size_t number = output.passes_before + pass;
      if (pass_count_ > 1) notice(fmt::format("pass {} of {}: {}", number, pass_count_, scheduled.content));

      const Orphans orphans;
      const records::Tally tally = run_pass(output, pass);
      if (const std::vector<std::string> running = orphans.still_running(); !running.empty()) {
        notice(shortfalls.emplace_back(results::Shortfall{pass, false, left_running(running)}).cause);
      }
      const std::string cause = ending_.code != 0 ? "the program " + how_it_ended(ending_) : "";
      if (!cause.empty()) notice(cause);
      attached |= tally.attached > 0;
      dispatched |= tally.dispatches + tally.traced > 0;
      expects_counts |= scheduled.counts && tally.selected > 0;
      if (attached) output.staging->keep();
      judge(scheduled, tally);
      if (scheduled.traces && tally.selected > 0 && tally.errors.empty())
        tell_of_traces(output, pass, shortfalls);
      if ((ending_.code != 0 || ending_.interrupted) && replays() && number < pass_count_ && attached) {
        fail(fmt::format("stopping after pass {} of {}; --pass N runs one of the others", number,
                         pass_count_));
      }
      if (ending_.code != 0) shortfalls.push_back({pass, true, cause});
    }
    if (!attached) return;
    try {
      const IgnoredSignal file_size(SIGXFSZ);
      if (output.staging->settle(shortfalls, dispatched)) write_results(output, expects_counts);
    } catch (const std::exception& error) {
      fail(error.what());
      notice(fmt::format("the records stay in {}, for `aqlprof report`", output.staging->records().string()));
    }
  }

  void tell_of_traces(const Output& output, size_t pass, std::vector<results::Shortfall>& shortfalls) {
    const SavedTraces traces = inspect_traces(results::pass_folder(output.staging->records(), pass), nodes_);
    if (traces.files == 0)
      return notice("no thread trace was saved: no chosen dispatch finished on a GPU that is traced");
    trace_files_ += traces.files;
    if (traces.without_instructions == 0) return;
    notice(shortfalls.emplace_back(results::Shortfall{pass, false, empty_trace_warning(traces)}).cause);
  }

  records::Tally run_pass(const Output& output, size_t pass) {
    const std::vector<ScheduledPass>& passes = output.schedule.passes;
    records::Job job = passes[pass - 1].job;
    job.records = absolute(results::pass_folder(output.staging->records(), pass));
    job.trace_prefix = absolute(output.staging->prefix());
    if (std::any_of(passes.begin(), passes.begin() + pass - 1, [](auto& other) { return other.traces; })) {
      job.trace_prefix += fmt::format("_pass{}", pass);
    }
    const records::NameServer names(job.filter);
    job.name_server = names.address();
    const std::filesystem::path job_file = job.records / "job";
    {
      const IgnoredSignal file_size(SIGXFSZ);
      records::write_job(job_file, job);
    }

    Environment environment = machine_.environment();
    records::attach_tool(environment, profiling_.library_dir, job_file);
    if (output.request->kokkos) attach_kokkos_tool(environment);
    const std::vector<std::string>& preload = output.request->preload;
    std::for_each(preload.rbegin(), preload.rend(),
                  [&](const std::string& library) { prepend_to_list(environment, "LD_PRELOAD", library); });
    const auto start = [&] { ending_ = machine_.run(profiling_.command, environment); };
    if (replays()) {
      input_.during(start);
    } else {
      start();
    }
    std::filesystem::remove(job_file);
    return records::tally_records(job.records);
  }

  // Kokkos takes one tool, so the program's own keeps the place.
  void attach_kokkos_tool(Environment& environment) {
    for (const char* variable : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
      const char* theirs = std::getenv(variable);
      if (theirs == nullptr || *theirs == '\0') continue;
      return notice_once(
          fmt::format("--kokkos-trace: {} names another tool, so Kokkos's labels are not traced", variable));
    }
    environment["KOKKOS_TOOLS_LIBS"] = profiling_.library_dir / "aqlprof/libaqlprof-kokkos.so";
  }

  void judge(const ScheduledPass& pass, const records::Tally& tally) {
    for (const std::string& error : tally.errors) fail("error: " + error);
    if (tally.attached == 0 && tally.errors.empty()) {
      fail(
          "the tool never attached, so nothing was profiled: the program did not start the HSA runtime, or "
          "did so without HSA_TOOLS_LIB and LD_PRELOAD in its environment");
    } else if (tally.dispatches == 0 && tally.errors.empty()) {
      const bool pauses = pass.job.host.start_paused || !pass.job.host.periods.empty();
      notice_once(std::string("the program finished no kernel on a GPU that is profiled") +
                  (pauses ? " while collection was on" : ""));
    } else if (tally.dispatches > 0 && tally.selected == 0) {
      notice_once(fmt::format("the filter matches no kernel dispatch, of {} that ran: {}", tally.dispatches,
                              terminal_text(pass.choice)));
    }
  }

  void write_results(const Output& output, bool expects_counts) {
    writers::Outputs wanted = output.request->outputs;
    wanted.prefix = output.staging->prefix();
    if (wanted.prefix != output.prefix) wanted.job_folders.clear();  // earlier results are to stay
    for (writers::JobFolder& folder : wanted.job_folders) {
      folder.prefix = output_prefix(output.request->directory / folder.prefix, output.request->name,
                                    profiling_.command, launcher_);
    }
    // A name from the root has no place for such folders.
    std::erase_if(wanted.job_folders, [&](const auto& folder) { return folder.prefix == wanted.prefix; });
    if (trace_files_ > 0) {
      notice(fmt::format("saved {} as {}_*.att, for `aqlprof decode` and `aqlprof report`",
                         counted(std::exchange(trace_files_, 0), "thread trace", "thread traces"),
                         wanted.prefix.string()));
      if (machine_.simulated() && !machine_.executes_kernels()) {
        notice("their instructions are a pattern; with --execute, they are those of the kernels");
      }
    }
    if (const uint64_t least = output.request->least_bytes;
        least != 0 && recorded_bytes(output.staging->records(), output.schedule.passes.size()) < least) {
      notice(
          fmt::format("no files are written, as the records are under the {} KiB of --minimum-output-data; "
                      "`aqlprof report` reads them in {}",
                      least / 1024, terminal_text(output.staging->records().string())));
      wanted = {.prefix = wanted.prefix, .summary = wanted.summary, .summary_form = wanted.summary_form};
    }
    writers::Totals totals = writers::write_outputs({output.staging->records()}, wanted, stderr);
    if (output.request->writes_config) {
      totals.files.push_back(write_config(wanted.prefix, *output.request));
      write_to_stream(stderr, fmt::format("Wrote {}\n", terminal_text(totals.files.back().string())));
    }
    output.staging->note_outputs(totals.files);
    writers::write_traced_run(output.staging->records(), traced_counters(*output.request), stderr);
    if (totals.counted == 0 && expects_counts) {
      notice("the GPU filter matches no kernel dispatch: none ran on a GPU that had counters to collect");
    }
  }

  void fail(const std::string& message) {
    notice(message);
    if (ending_.code == 0) ending_ = kFailed;
  }

  void notice_once(const std::string& message) {
    if (said_.insert(message).second) notice(message);
  }

  const Profiling& profiling_;
  const Machine& machine_;
  const std::optional<Launcher> launcher_;
  const std::vector<Node> nodes_;
  std::vector<Output> outputs_;
  size_t pass_count_ = 0;
  size_t trace_files_ = 0;  // of the current output
  ReplayedInput input_;
  Ending ending_;
  std::set<std::string> said_;
};

}  // namespace

Ending profile(const Profiling& profiling, const Machine& machine) {
  const std::filesystem::path program = check_program(profiling.command);
  Session session(profiling, machine);
  if (const auto refusal = runtime_refusal(machine, program, profiling.library_dir)) {
    notice(*refusal);
    return {kRuntimeLacksChip};
  }
  return session.run();
}

}  // namespace aqlprof::run
