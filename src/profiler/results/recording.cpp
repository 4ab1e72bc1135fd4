#include "profiler/results/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/progress.h"
#include "base/readable.h"
#include "profiler/results/jobs.h"

namespace aqlprof::results {
namespace {

// Adds to a list each text once.
class Notices {
 public:
  explicit Notices(std::vector<std::string>& list) : list_(list) {}

  void add(const std::string& text) {
    if (known_.insert(text).second) list_.push_back(text);
  }

 private:
  std::vector<std::string>& list_;
  std::unordered_set<std::string> known_;
};

struct Findings {
  Notices of_merge;
  Notices of_run;
  Progress progress;
  std::vector<std::string> damage;
  size_t readable_files = 0;
};

void note_dispatch(Recording& recording, const records::Dispatch& dispatch,
                   std::unordered_map<uint32_t, size_t>& symbol_hashes) {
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
          busy.measured || dispatch.layout != 0 || recording.traces.contains(dispatch.id) ||
              recording.spm_offsets.contains(dispatch.id)};
  const uint64_t where = (volume(dispatch.grid) << 8) + recording.gpus[dispatch.node] + 1;
  const auto [hash, is_new] = symbol_hashes.try_emplace(dispatch.kernel);
  if (is_new) hash->second = std::hash<std::string>()(kernel->second.symbol);
  recording.fingerprint += hash->second * where;
  const auto [grid, workgroup] = std::tie(dispatch.grid, dispatch.workgroup);
  const uint64_t launch[] = {recording.sequence, hash->second, where,   dispatch.launch,
                             dispatch.lds_bytes, grid[0],      grid[1], workgroup[0],
                             workgroup[1],       workgroup[2]};
  recording.sequence = std::hash<std::string_view>()({reinterpret_cast<const char*>(launch), sizeof launch});
}

std::optional<uint64_t> start_of_span(const records::Record& record) {
  if (const auto* span = std::get_if<records::Span>(&record)) return span->start;
  if (const auto* copy = std::get_if<records::Copy>(&record)) return copy->start;
  if (const auto* allocation = std::get_if<records::Allocation>(&record)) return allocation->start;
  return std::nullopt;
}

Recording scan(const std::filesystem::path& path, size_t pass, const Run& run, Findings& findings) {
  Recording recording{.path = path, .pass = pass};
  for (const Agent& agent : run.agents) {
    if (agent.is_gpu) recording.gpus.emplace(agent.logical_node_id, recording.gpus.size());
  }
  if (std::filesystem::file_size(path) == 0) {
    findings.of_merge.add(fmt::format("{} is empty: its process recorded nothing", path.string()));
    return recording;
  }
  std::unordered_map<uint32_t, size_t> symbol_hashes;
  records::RecordReader reader(path);
  uint64_t offset = 0;
  while (const records::Record* record = reader.next()) {
    findings.progress.advance(reader.offset() - std::exchange(offset, reader.offset()));
    if (const auto* dispatch = std::get_if<records::Dispatch>(record)) {
      note_dispatch(recording, *dispatch, symbol_hashes);
    } else if (const auto start = start_of_span(*record)) {
      ++recording.spans;
      recording.first_start = std::min(recording.first_start, *start);
    } else if (const auto* kernel = std::get_if<records::Kernel>(record)) {
      recording.kernels.emplace(kernel->id, *kernel);
    } else if (const auto* layout = std::get_if<records::Layout>(record)) {
      recording.layouts.emplace(layout->id, *layout);
    } else if (const auto* trace = std::get_if<records::TraceFile>(record)) {
      const auto file = (path.parent_path() / trace->path).lexically_normal();
      recording.traces[trace->dispatch].push_back({trace->engine, file});
    } else if (const auto* spm_layout = std::get_if<records::SpmLayout>(record)) {
      recording.spm_layouts.emplace(spm_layout->id, *spm_layout);
    } else if (const auto* samples = std::get_if<records::SpmSamples>(record)) {
      recording.spm_offsets[samples->dispatch].push_back(reader.offset());
    } else if (const auto* notice = std::get_if<records::Notice>(record)) {
      findings.of_run.add(notice->text);
    } else if (const auto* process = std::get_if<records::Process>(record)) {
      recording.process = *process;
      if (!process->refusal.empty()) findings.of_run.add(process->refusal);
    }
  }
  if (reader.write_error() != 0) {
    findings.of_run.add(fmt::format("dispatches are missing from {}, which could not be written: {}",
                                    path.string(), std::strerror(reader.write_error())));
  } else if (reader.cut_off()) {
    findings.of_merge.add(fmt::format("{} ends inside a record; recovered {}", path.string(),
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

void note_shared_gpus(const std::vector<Recording>& pass, const Run& run, Findings& findings) {
  for (const Agent& agent : run.agents) {
    if (!share_gpu(pass, agent.logical_node_id)) continue;
    findings.of_merge.add(
        fmt::format("warning: several processes used {} over the same time. A GPU has one set of "
                    "counters, so their results may disturb each other; give each its own GPU",
                    run.label(agent)));
  }
}

std::string command_of(const Recording& recording) {
  return fmt::to_string(fmt::join(recording.process.command, std::string_view("\0", 1)));
}

std::string launches_of(const Recording& recording) {
  return fmt::format("{} {}", recording.fingerprint, command_of(recording));
}

// Arguments may name temporary files, which change from pass to pass.
std::string program_of(const Recording& recording) {
  return recording.process.command.empty() ? "" : recording.process.command[0];
}

// Ids change between passes, so a process is known by its likeness, and among equals by its order of
// creation.
void add_pass(std::vector<Replays>& processes, std::vector<Recording> recordings) {
  std::erase_if(recordings,
                [](const Recording& recording) { return recording.dispatches + recording.spans == 0; });
  std::ranges::sort(recordings, {}, [](const Recording& recording) {
    return std::pair(recording.process.pid, recording.process.attach_time);
  });
  std::vector<bool> matched(recordings.size());
  for (const auto likeness : {launches_of, command_of, program_of}) {
    std::unordered_map<std::string, std::deque<size_t>> waiting;
    for (size_t i = 0; i < recordings.size(); ++i) {
      if (!matched[i]) waiting[likeness(recordings[i])].push_back(i);
    }
    for (Replays& replays : processes) {
      std::deque<size_t>& alike = waiting[likeness(replays.front())];
      if (alike.empty() || replays.back().pass == recordings[alike.front()].pass) continue;
      replays.push_back(std::move(recordings[alike.front()]));
      matched[alike.front()] = true;
      alike.pop_front();
    }
  }
  for (size_t i = 0; i < recordings.size(); ++i) {
    if (!matched[i]) processes.emplace_back().push_back(std::move(recordings[i]));
  }
}

// The passes of one plan for one rank, from one folder or from several.
struct Plan {
  std::filesystem::path folder;  // the first
  std::map<size_t, std::vector<Recording>> passes;
  Run run;
};

Plan scan_folder(const std::filesystem::path& folder, Findings& findings) {
  Plan plan{.folder = folder, .run = load_run(folder)};
  for (size_t pass = 1; pass <= plan.run.passes; ++pass) {
    for (const auto& path : records::record_files(pass_folder(folder, pass))) {
      try {
        Recording recording = scan(path, pass, plan.run, findings);
        plan.passes[pass].push_back(std::move(recording));
        ++findings.readable_files;
      } catch (const std::runtime_error& error) {
        findings.damage.emplace_back(error.what());
      }
    }
  }
  for (const Shortfall& shortfall : plan.run.shortfalls) {
    if (shortfall.cause.empty() || !plan.passes.contains(shortfall.pass)) continue;
    findings.of_run.add((plan.run.rank ? fmt::format("rank {}: ", *plan.run.rank) : "") +
                        (plan.run.passes > 1 ? fmt::format("pass {}: ", shortfall.pass) : "") +
                        shortfall.cause);
  }
  return plan;
}

// A folder that repeats a pass is another run of the same program.
bool completes(const Plan& plan, const Plan& other) {
  const auto repeated = [&](const auto& pass) { return plan.passes.contains(pass.first); };
  return std::ranges::none_of(other.passes, repeated) && same_plan(plan.run, other.run);
}

void note_missing_passes(const Plan& plan, Findings& findings) {
  std::vector<size_t> missing;
  for (size_t pass = 1; pass <= plan.run.passes; ++pass) {
    if (!plan.passes.contains(pass)) missing.push_back(pass);
  }
  if (missing.empty()) return;
  findings.of_merge.add(fmt::format("{} has no records of pass{} {} of {}, so values are missing",
                                    plan.folder.string(), missing.size() == 1 ? "" : "es",
                                    fmt::join(missing, ", "), plan.run.passes));
}

uint64_t bytes_in(const std::vector<std::filesystem::path>& records) {
  uint64_t bytes = 0;
  std::error_code error;
  for (const auto& folder : records) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             folder, std::filesystem::directory_options::skip_permission_denied, error)) {
      if (entry.is_regular_file(error)) bytes += entry.file_size(error);
    }
  }
  return bytes;
}

std::vector<Plan> gather_plans(const std::vector<std::filesystem::path>& records, Findings& findings) {
  std::vector<Plan> plans;
  std::map<std::optional<uint32_t>, std::vector<size_t>> unfilled;  // plans that lack a pass, by rank
  for (const auto& folder : records) {
    Plan found;
    try {
      found = scan_folder(folder, findings);
    } catch (const std::runtime_error& error) {
      findings.damage.emplace_back(error.what());
      continue;
    }
    std::vector<size_t>& open = unfilled[found.run.rank];
    const auto index =
        std::ranges::find_if(open, [&](size_t known) { return completes(plans[known], found); });
    if (index == open.end()) {
      if (found.passes.size() < found.run.passes) open.push_back(plans.size());
      plans.push_back(std::move(found));
      continue;
    }
    Plan* plan = &plans[*index];
    // Times come from the first pass, so its job names the host.
    if (plan->passes.empty() ||
        (!found.passes.empty() && found.passes.begin()->first < plan->passes.begin()->first)) {
      plan->run = found.run;
    }
    plan->passes.merge(found.passes);
    if (plan->passes.size() == plan->run.passes) open.erase(index);
  }
  return plans;
}

}  // namespace

std::vector<RecordedRun> survey(const std::vector<std::filesystem::path>& records, Results& results) {
  Findings findings{Notices(results.notices), Notices(results.tool_notices),
                    Progress("reading the records", bytes_in(records))};
  std::vector<Plan> plans = gather_plans(records, findings);
  if (findings.readable_files == 0 && !findings.damage.empty()) throw std::runtime_error(findings.damage[0]);
  for (const std::string& damage : findings.damage) findings.of_merge.add(damage + "; it is left out");
  results.incomplete |= !findings.damage.empty();

  std::vector<RecordedRun> runs;
  for (Plan& plan : plans) {
    note_missing_passes(plan, findings);
    RecordedRun& recorded = runs.emplace_back(RecordedRun{std::move(plan.run), plan.folder});
    for (auto& [pass, recordings] : plan.passes) {
      recorded.passes.push_back(pass);
      note_shared_gpus(recordings, recorded.run, findings);
      add_pass(recorded.processes, std::move(recordings));
    }
  }
  results.jobs = assign_jobs(runs);
  std::ranges::stable_sort(runs, {},
                           [](const RecordedRun& each) { return std::pair(each.job, each.run.rank); });
  return runs;
}

}  // namespace aqlprof::results
