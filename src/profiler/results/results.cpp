#include "profiler/results/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/escape.h"
#include "base/progress.h"
#include "base/readable.h"
#include "profiler/results/feed.h"
#include "profiler/results/recorded_spans.h"
#include "profiler/results/rocpd_reader.h"
#include "profiler/results/spm_feed.h"
#include "profiler/results/valuation.h"

namespace aqlprof::results {
namespace {

constexpr uint64_t kMismatchesNamed = 5;

const Agent& nth_gpu(const Run& run, uint32_t place) {
  return *std::ranges::find_if(run.agents, [&](const Agent& agent) { return agent.is_gpu && place-- == 0; });
}

// The recording whose times are shown: the first that traced calls, so that they fit its dispatches.
size_t timed_recording(const Replays& replays) {
  const auto traced = std::ranges::find_if(replays, [](const Recording& each) { return each.spans > 0; });
  return traced == replays.end() ? 0 : traced - replays.begin();
}

// A job's ranks on one host share a clock. Other hosts and other jobs each start at their own first record.
using Clock = std::pair<size_t, std::string>;
Clock clock_of(const RecordedRun& recorded) { return {recorded.job, recorded.run.host}; }

class Merger {
 public:
  explicit Merger(Feed& feed) : feed_(feed) {}

  void add_runs(const std::vector<RecordedRun>& runs) {
    std::map<std::pair<size_t, std::optional<uint32_t>>, size_t> processes_of_rank;
    std::map<Clock, uint64_t> time_zeros;
    uint64_t records = 0;
    for (const RecordedRun& recorded : runs) {
      processes_of_rank[{recorded.job, recorded.run.rank}] += recorded.processes.size();
      uint64_t& zero = time_zeros.try_emplace(clock_of(recorded), UINT64_MAX).first->second;
      for (const Replays& replays : recorded.processes) {
        const Recording& timed = replays[timed_recording(replays)];
        zero = std::min(zero, timed.first_start);
        records += timed.dispatches + timed.spans;
      }
    }

    Progress progress("merging the records", records);
    for (const RecordedRun& recorded : runs) {
      const Run& run = feed_.results().runs.emplace_back(recorded.run);
      for (const Replays& replays : recorded.processes) {
        const Recording& timed = replays[timed_recording(replays)];
        const Process& process = feed_.add_process({.job = recorded.job,
                                                    .run = &run,
                                                    .pid = timed.process.pid,
                                                    .parent_pid = timed.process.parent_pid,
                                                    .command = timed.process.command,
                                                    .time_zero = time_zeros[clock_of(recorded)]},
                                                   processes_of_rank[{recorded.job, run.rank}] > 1);
        add_dispatches(replays, recorded.passes, process, progress);
        feed_spans(timed, process, feed_, progress);
      }
    }
  }

 private:
  struct GpuInMerge {
    Device& device;
    Valuation valuation;
    const ShaderLimits* limits;
  };

  struct KernelInMerge {
    const records::Kernel* kernel = nullptr;
    size_t name_index = 0;
    uint32_t id = 0;
  };

  GpuInMerge make_gpu(const Replays& replays, uint32_t place, const Process& process) {
    Device& device = feed_.add_device(process, nth_gpu(*process.run, place));
    device.columns = columns_.of(*process.run, *device.agent);
    return {device, Valuation(replays, place, device.columns), shader_limits(device.agent->name)};
  }

  void add_dispatches(const Replays& replays, std::span<const size_t> passes, const Process& process,
                      Progress& progress) {
    const size_t timed = timed_recording(replays);
    std::map<uint32_t, GpuInMerge> gpus;
    std::unordered_map<uint64_t, KernelInMerge> kernels;  // by recording and id
    std::vector<ThreadTrace> traces;
    SpmFeed spm(replays, feed_);
    uint64_t last_id = replays.front().last_id;
    uint32_t last_kernel_id = replays[timed].kernels.empty() ? 0 : replays[timed].kernels.rbegin()->first;

    join_passes(replays, passes, [&](const Joined& joined) {
      const size_t shown = joined.dispatches[timed] != nullptr ? timed : joined.first;
      const records::Dispatch& dispatch = *joined.dispatches[shown];
      const uint32_t place = replays[shown].gpus.at(dispatch.node);
      if (!gpus.contains(place))
        spm.add_columns(gpus.emplace(place, make_gpu(replays, place, process)).first->second.device, place);
      GpuInMerge& gpu = gpus.at(place);
      KernelInMerge& known = kernels[shown << 32 | dispatch.kernel];
      if (known.kernel == nullptr) {
        known.kernel = &replays[shown].kernels.at(dispatch.kernel);
        known.name_index =
            feed_.name_index(records::displayed_name(known.kernel->symbol, process.run->name_form));
        known.id = shown == timed ? dispatch.kernel : ++last_kernel_id;
      }
      collect_traces(replays, joined, traces);

      const Row row{
          .device = gpu.device,
          .dispatch = dispatch,
          .kernel = *known.kernel,
          .name = feed_.name(known.name_index),
          .name_index = known.name_index,
          .id = joined.first == 0 ? joined.dispatches[0]->id : ++last_id,
          .kernel_id = known.id,
          .matched = joined.difference.empty(),
          .occupancy = gpu.limits != nullptr ? occupancy(*gpu.limits, *known.kernel, dispatch) : std::nullopt,
          .values = gpu.valuation.evaluate(joined),
          .traces = traces,
          .range = dispatch.range.empty() ? nullptr : &feed_.name(feed_.name_index(dispatch.range)),
      };
      if (!row.matched) name_mismatch(row, joined.difference);
      feed_.add(row);
      spm.add(row, joined);
      progress.advance();
    });
    spm.add_notices(process);
  }

  static void collect_traces(const Replays& replays, const Joined& joined, std::vector<ThreadTrace>& traces) {
    traces.clear();
    for (size_t i = 0; i < replays.size(); ++i) {
      if (joined.dispatches[i] == nullptr) continue;
      const auto found = replays[i].traces.find(joined.dispatches[i]->id);
      if (found != replays[i].traces.end())
        traces.insert(traces.end(), found->second.begin(), found->second.end());
    }
  }

  void name_mismatch(const Row& row, const std::string& difference) {
    if (feed_.results().unmatched >= kMismatchesNamed) return;
    feed_.results().notices.push_back(fmt::format("{}: {}: launch {} {}", row.device.label,
                                                  elided(valid_utf8(row.name), 100), row.dispatch.launch,
                                                  difference));
  }

  Feed& feed_;
  ColumnCache columns_;
};

}  // namespace

bool Results::simulated() const { return std::ranges::any_of(runs, &Run::simulated); }
bool Results::executed() const { return std::ranges::any_of(runs, &Run::executed); }

std::vector<std::string> Results::all_notices() const {
  std::vector<std::string> all = tool_notices;
  all.insert(all.end(), notices.begin(), notices.end());
  return all;
}

Results merge(const std::vector<std::filesystem::path>& records, std::span<Sink* const> sinks,
              std::vector<std::string> notices) {
  Results results{.notices = std::move(notices)};
  std::vector<std::filesystem::path> folders;
  std::vector<std::filesystem::path> databases;
  for (const auto& path : records) (is_regular_file(path) ? databases : folders).push_back(path);

  // Both surveys come first, since labels depend on how many jobs there are.
  const std::vector<RecordedRun> runs =
      folders.empty() ? std::vector<RecordedRun>() : survey(folders, results);
  const std::vector<DatabaseJob> database_jobs = survey_databases(databases, results);
  Feed feed(results, sinks);
  Merger(feed).add_runs(runs);
  for (const DatabaseJob& job : database_jobs) feed_databases(job, feed);

  if (results.unmatched > 0) {
    results.notices.push_back(fmt::format(
        "{} not match between passes, and lack{} some values: the program does not launch the same "
        "kernels each time",
        counted(results.unmatched, "dispatch does", "dispatches do"), results.unmatched == 1 ? "s" : ""));
  }
  for (const Sink* sink : sinks) std::ranges::copy(sink->notices(), std::back_inserter(results.notices));
  return results;
}

}  // namespace aqlprof::results
