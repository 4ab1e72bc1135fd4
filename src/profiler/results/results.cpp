#include "profiler/results/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/escape.h"
#include "base/readable.h"
#include "profiler/results/valuation.h"

namespace aqlprof::results {
namespace {

constexpr uint64_t kMismatchesNamed = 5;

const Agent& nth_gpu(const Run& run, uint32_t place) {
  return *std::ranges::find_if(run.agents, [&](const Agent& agent) { return agent.is_gpu && place-- == 0; });
}

// Ranks on one host share a clock. Other hosts and other runs each start at their own first dispatch.
uint64_t clock_origin(const RecordedRun& recorded, const std::vector<RecordedRun>& all) {
  uint64_t origin = UINT64_MAX;
  for (const RecordedRun& other : all) {
    const bool same_job = recorded.run.rank && other.run.rank && other.run.rank != recorded.run.rank &&
                          other.run.host == recorded.run.host && other.run.command == recorded.run.command;
    if (&other != &recorded && !same_job) continue;
    for (const Replays& replays : other.processes) origin = std::min(origin, replays.front().first_start);
  }
  return origin;
}

class Merger {
 public:
  Merger(Results& results, std::span<Sink* const> sinks) : results_(results), sinks_(sinks) {}

  void add_runs(const std::vector<RecordedRun>& runs) {
    std::map<std::optional<uint32_t>, size_t> processes_of_rank;
    for (const RecordedRun& recorded : runs)
      processes_of_rank[recorded.run.rank] += recorded.processes.size();

    for (const RecordedRun& recorded : runs) {
      const Run& run = results_.runs.emplace_back(recorded.run);
      const uint64_t origin = clock_origin(recorded, runs);
      columns_.clear();
      for (const Replays& replays : recorded.processes) {
        const records::Process& process = replays.front().process;
        Device model{.run = &run, .pid = process.pid, .command = process.command, .time_zero = origin};
        model.job = recorded.job;
        if (results_.jobs.size() > 1) model.label = results_.jobs[recorded.job] + ", ";
        if (run.rank) model.label += fmt::format("Rank {}, ", *run.rank);
        if (processes_of_rank[run.rank] > 1) model.label += fmt::format("PID {}, ", process.pid);
        add_process(replays, recorded.passes, model);
      }
    }
    if (results_.unmatched == 0) return;
    results_.notices.push_back(fmt::format(
        "{} not match between passes, and lack{} some values: the program does not launch the same "
        "kernels each time",
        counted(results_.unmatched, "dispatch does", "dispatches do"), results_.unmatched == 1 ? "s" : ""));
  }

 private:
  struct GpuInMerge {
    Device& device;
    Valuation valuation;
    const ShaderLimits* limits;
  };

  GpuInMerge make_gpu(const Replays& replays, uint32_t place, const Device& model) {
    Device& device = results_.devices.emplace_back(model);
    device.index = results_.devices.size() - 1;
    device.agent = &nth_gpu(*model.run, place);
    device.label += model.run->label(*device.agent);
    if (!columns_.contains(place)) columns_[place] = resolve_columns(*model.run, *device.agent);
    device.columns = columns_[place];
    return {device, Valuation(replays, place, device.columns), shader_limits(device.agent->name)};
  }

  void add_process(const Replays& replays, std::span<const size_t> passes, const Device& model) {
    std::map<uint32_t, GpuInMerge> gpus;
    std::map<const records::Kernel*, size_t> names;
    std::vector<ThreadTrace> traces;
    uint64_t last_id = replays.front().last_id;

    join_passes(replays, passes, [&](const Joined& joined) {
      const Recording& recording = replays[joined.first];
      const records::Dispatch& dispatch = *joined.dispatches[joined.first];
      const records::Kernel& kernel = recording.kernels.at(dispatch.kernel);
      const uint32_t place = recording.gpus.at(dispatch.node);
      if (!gpus.contains(place)) gpus.emplace(place, make_gpu(replays, place, model));
      if (!names.contains(&kernel)) names[&kernel] = name_index(kernel, model.run->name_form);
      GpuInMerge& gpu = gpus.at(place);
      collect_traces(replays, joined, traces);

      const Row row{
          .device = gpu.device,
          .dispatch = dispatch,
          .kernel = kernel,
          .name = results_.names[names[&kernel]],
          .name_index = names[&kernel],
          .id = joined.first == 0 ? dispatch.id : ++last_id,
          .matched = joined.difference.empty(),
          .occupancy = gpu.limits != nullptr ? occupancy(*gpu.limits, kernel, dispatch) : std::nullopt,
          .values = gpu.valuation.evaluate(joined),
          .traces = traces,
      };
      count(row, joined.difference);
      for (Sink* sink : sinks_) sink->add(row);
    });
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

  size_t name_index(const records::Kernel& kernel, NameForm form) {
    const std::string name = records::displayed_name(kernel.symbol, form);
    const auto [entry, is_new] = name_indices_.try_emplace(name, results_.names.size());
    if (is_new) results_.names.push_back(name);
    return entry->second;
  }

  void count(const Row& row, const std::string& difference) {
    ++results_.dispatches;
    size_t column = 0;
    while (column < row.device.columns.size() && !row.reports(column)) ++column;
    if (column < row.device.columns.size()) ++results_.counted;
    if (!row.matched && ++results_.unmatched <= kMismatchesNamed) {
      results_.notices.push_back(fmt::format("{}: {}: launch {} {}", row.device.label,
                                             elided(valid_utf8(row.name), 100), row.dispatch.launch,
                                             difference));
    }
  }

  Results& results_;
  std::span<Sink* const> sinks_;
  std::map<uint32_t, std::vector<Column>> columns_;  // of the current run's GPUs
  std::unordered_map<std::string, size_t> name_indices_;
};

}  // namespace

bool Results::simulated() const { return std::ranges::any_of(runs, &Run::simulated); }

std::vector<std::string> Results::all_notices() const {
  std::vector<std::string> all = tool_notices;
  all.insert(all.end(), notices.begin(), notices.end());
  return all;
}

Results merge(const std::vector<std::filesystem::path>& records, std::span<Sink* const> sinks,
              std::vector<std::string> notices) {
  Results results{.notices = std::move(notices)};
  Merger(results, sinks).add_runs(survey(records, results));
  for (const Sink* sink : sinks) std::ranges::copy(sink->notices(), std::back_inserter(results.notices));
  return results;
}

}  // namespace aqlprof::results
