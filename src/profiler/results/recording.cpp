#include "profiler/results/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "base/readable.h"

namespace aqlprof::results {
namespace {

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

void note_dispatch(Recording& recording, const records::Dispatch& dispatch) {
  const auto fail = [&](std::string_view cause) {
    throw std::runtime_error(fmt::format("cannot read {}: it is damaged: dispatch {} {}",
                                         recording.path.string(), dispatch.id, cause));
  };
  const auto kernel = recording.kernels.find(dispatch.kernel);
  const auto layout = recording.layouts.find(dispatch.layout);
  if (!recording.gpus.contains(dispatch.node)) fail("is on a GPU that run.json does not list");
  if (kernel == recording.kernels.end()) fail("names an unknown kernel");
  if (dispatch.layout != 0 && (layout == recording.layouts.end() || layout->second.node != dispatch.node ||
                               layout->second.samples.size() != dispatch.values.size())) {
    fail("has values that fit no layout");
  }
  ++recording.dispatches;
  recording.last_id = std::max(recording.last_id, dispatch.id);
  recording.first_start = std::min(recording.first_start, dispatch.start);
  BusyTime& busy = recording.busy[dispatch.node];
  busy = {std::min(busy.start, dispatch.start), std::max(busy.end, dispatch.end),
          busy.measured || dispatch.layout != 0 || recording.traces.contains(dispatch.id)};
  const uint64_t where = (volume(dispatch.grid) << 8) + recording.gpus[dispatch.node] + 1;
  recording.fingerprint += std::hash<std::string>()(kernel->second.symbol) * where;
}

Recording scan(const std::filesystem::path& path, size_t pass, const Run& run, Results& results) {
  Recording recording{.path = path, .pass = pass};
  for (const Agent& agent : run.agents) {
    if (agent.is_gpu) recording.gpus.emplace(agent.logical_node_id, recording.gpus.size());
  }
  if (std::filesystem::file_size(path) == 0) {
    results.notices.push_back(fmt::format("{} is empty: its process recorded nothing", path.string()));
    return recording;
  }
  records::RecordReader reader(path);
  while (const records::Record* record = reader.next()) {
    if (const auto* dispatch = std::get_if<records::Dispatch>(record)) {
      note_dispatch(recording, *dispatch);
    } else if (const auto* kernel = std::get_if<records::Kernel>(record)) {
      recording.kernels.emplace(kernel->id, *kernel);
    } else if (const auto* layout = std::get_if<records::Layout>(record)) {
      recording.layouts.emplace(layout->id, *layout);
    } else if (const auto* trace = std::get_if<records::TraceFile>(record)) {
      const auto file = (path.parent_path() / trace->path).lexically_normal();
      recording.traces[trace->dispatch].push_back({trace->engine, file});
    } else if (const auto* notice = std::get_if<records::Notice>(record)) {
      add_once(results.tool_notices, notice->text);
    } else if (const auto* process = std::get_if<records::Process>(record)) {
      recording.process = *process;
      if (!process->refusal.empty()) add_once(results.tool_notices, process->refusal);
    }
  }
  if (reader.write_error() != 0) {
    results.tool_notices.push_back(
        fmt::format("dispatches are missing from {}, which could not be written: {}", path.string(),
                    std::strerror(reader.write_error())));
  } else if (reader.cut_off()) {
    results.notices.push_back(fmt::format("{} ends inside a record; recovered {}", path.string(),
                                          counted(recording.dispatches, "dispatch", "dispatches")));
  }
  return recording;
}

// The tool keeps dispatches apart only within a process.
bool share_gpu(const std::vector<Recording>& pass, uint32_t node) {
  std::vector<BusyTime> times;
  for (const Recording& recording : pass) {
    if (recording.busy.contains(node)) times.push_back(recording.busy.at(node));
  }
  std::ranges::sort(times, {}, &BusyTime::start);
  uint64_t busy_until = 0;
  uint64_t measured_until = 0;
  for (const BusyTime& time : times) {
    if (time.start < (time.measured ? busy_until : measured_until)) return true;
    busy_until = std::max(busy_until, time.end);
    if (time.measured) measured_until = std::max(measured_until, time.end);
  }
  return false;
}

void note_shared_gpus(const std::vector<Recording>& pass, const Run& run, Results& results) {
  for (const Agent& agent : run.agents) {
    if (!share_gpu(pass, agent.logical_node_id)) continue;
    add_once(results.notices,
             fmt::format("warning: several processes used {} over the same time. A GPU has one set of "
                         "counters, so their results may disturb each other; give each its own GPU",
                         run.label(agent)));
  }
}

bool same_command(const Recording& a, const Recording& b) { return a.process.command == b.process.command; }

bool same_launches(const Recording& a, const Recording& b) {
  return same_command(a, b) && a.fingerprint == b.fingerprint;
}

// Arguments may name temporary files, which change from pass to pass.
bool same_program(const Recording& a, const Recording& b) {
  return !a.process.command.empty() && !b.process.command.empty() &&
         a.process.command[0] == b.process.command[0];
}

// Ids change between passes, so a process is known by its likeness, and among equals by its order of
// creation.
void add_pass(std::vector<Replays>& processes, std::vector<Recording> recordings) {
  std::erase_if(recordings, [](const Recording& recording) { return recording.dispatches == 0; });
  std::ranges::sort(recordings, {}, [](const Recording& recording) {
    return std::pair(recording.process.pid, recording.process.attach_time);
  });
  for (const auto alike : {same_launches, same_command, same_program}) {
    for (Replays& replays : processes) {
      const auto match = std::ranges::find_if(recordings, [&](const Recording& recording) {
        return replays.back().pass != recording.pass && alike(replays.front(), recording);
      });
      if (match == recordings.end()) continue;
      replays.push_back(std::move(*match));
      recordings.erase(match);
    }
  }
  for (Recording& recording : recordings) processes.push_back({std::move(recording)});
}

// The passes of one plan for one rank, from one folder or from several.
struct Plan {
  std::filesystem::path folder;  // the first
  std::map<size_t, std::vector<Recording>> passes;
  Run run;
};

Plan scan_folder(const std::filesystem::path& folder, Results& results) {
  Plan plan{.folder = folder, .run = load_run(folder)};
  for (size_t pass = 1; pass <= plan.run.passes; ++pass) {
    for (const auto& path : records::record_files(pass_folder(folder, pass))) {
      plan.passes[pass].push_back(scan(path, pass, plan.run, results));
    }
  }
  return plan;
}

// A folder that repeats a pass is another run of the same program.
bool completes(const Plan& plan, const Plan& other) {
  const auto repeated = [&](const auto& pass) { return plan.passes.contains(pass.first); };
  return same_plan(plan.run, other.run) && std::ranges::none_of(other.passes, repeated);
}

void note_missing_passes(const Plan& plan, Results& results) {
  std::vector<size_t> missing;
  for (size_t pass = 1; pass <= plan.run.passes; ++pass) {
    if (!plan.passes.contains(pass)) missing.push_back(pass);
  }
  if (missing.empty()) return;
  results.notices.push_back(fmt::format("{} has no records of pass{} {} of {}, so values are missing",
                                        plan.folder.string(), missing.size() == 1 ? "" : "es",
                                        fmt::join(missing, ", "), plan.run.passes));
}

}  // namespace

std::vector<RecordedRun> survey(const std::vector<std::filesystem::path>& records, Results& results) {
  std::vector<Plan> plans;
  for (const auto& folder : records) {
    Plan found = scan_folder(folder, results);
    const auto plan = std::ranges::find_if(plans, [&](const Plan& known) { return completes(known, found); });
    if (plan == plans.end()) {
      plans.push_back(std::move(found));
      continue;
    }
    // Times come from the first pass, so its job names the host.
    if (plan->passes.empty() ||
        (!found.passes.empty() && found.passes.begin()->first < plan->passes.begin()->first)) {
      plan->run = found.run;
    }
    plan->passes.merge(found.passes);
  }
  std::ranges::stable_sort(plans, {}, [](const Plan& plan) { return plan.run.rank; });

  std::vector<RecordedRun> runs;
  for (Plan& plan : plans) {
    note_missing_passes(plan, results);
    RecordedRun& recorded = runs.emplace_back(RecordedRun{.run = std::move(plan.run)});
    for (auto& [pass, recordings] : plan.passes) {
      recorded.passes.push_back(pass);
      note_shared_gpus(recordings, recorded.run, results);
      add_pass(recorded.processes, std::move(recordings));
    }
  }
  return runs;
}

}  // namespace aqlprof::results
