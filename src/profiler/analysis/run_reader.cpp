#include "profiler/analysis/run_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/escape.h"
#include "profiler/analysis/measurement.h"

namespace aqlprof::analysis {
namespace {

std::string event_key(const metrics::Catalogue& catalogue, const metrics::Counter& counter) {
  return fmt::format("{}:{}", catalogue.gpu().block(counter.block).name, counter.id);
}

// A column may have any name, so a counter is known by its event.
std::optional<Measurement> measurement_of(const metrics::Catalogue& catalogue,
                                          const metrics::Quantity& quantity) {
  if (!quantity.formula.empty() || quantity.inputs.empty()) return identify(catalogue, quantity.name);
  const metrics::Counter& counter = quantity.inputs[0];
  if (counter.instance || counter.source) return std::nullopt;
  if (counter.accumulation == metrics::Accumulation::kNone)
    return identify(catalogue, event_key(catalogue, counter));
  if (counter.accumulation == metrics::Accumulation::kLowRes) return std::nullopt;
  return identify(catalogue, catalogue.name_of(metrics::Counter{counter.block, counter.id}) + "_ACCUM");
}

Launch launch_of(const results::Row& row) {
  Launch launch{results::dispatch_values(row.kernel, row.dispatch), 1, row.kernel.wgp_mode};
  for (size_t i = 0; i < row.dispatch.grid.size(); ++i)
    launch.workgroups *=
        std::ceil(static_cast<double>(row.dispatch.grid[i]) / std::max(row.dispatch.workgroup[i], 1U));
  return launch;
}

}  // namespace

void RunReader::note(const results::Run& run) {
  if (run.simulated)
    workload_.origin = std::max(workload_.origin, run.executed ? Origin::kSimulated : Origin::kPattern);
  if (workload_.command.empty()) workload_.command = command_line(run.command);
}

RunReader::Device RunReader::describe(const results::Device& device) {
  const results::Run& run = *device.run;
  const results::Agent& agent = *device.agent;
  Device result{workload_.add_gpu({agent.product_name, agent.topology(), metrics::kUndefined, device.job}),
                run.simulated && !run.executed};
  note(run);
  if (result.is_pattern) return result;

  MeasuredGpu& gpu = workload_.gpus[result.gpu];
  const auto is_not_modelled = [&](const metrics::Counter& counter) {
    const auto origin = agent.origins.find(event_key(gpu.catalogue, counter));
    return origin != agent.origins.end() && origin->second == "not modelled";
  };
  for (size_t i = 0; i < device.columns.size(); ++i) {
    const metrics::Quantity& quantity = device.columns[i].quantity;
    const auto measurement = measurement_of(gpu.catalogue, quantity);
    if (!measurement || std::ranges::any_of(quantity.inputs, is_not_modelled)) continue;
    result.sources.push_back({i, gpu.slot(measurement->key)});
    if (measurement->block != nullptr && quantity.formula.empty() && !quantity.inputs.empty())
      result.sources.back().busiest = gpu.slot(measurement->key + std::string(kBusiestPlace));
  }
  return result;
}

MeasuredKernel* RunReader::group_of(Device& device, const results::Row& row) {
  const bool by_range = workload_.grouping != Grouping::kKernel;
  const bool by_name = workload_.grouping != Grouping::kRange;
  MeasuredKernel*& group = device.kernels[by_range ? row.range : nullptr][by_name ? row.name_index : 0];
  if (group == nullptr) group = &workload_.group(device.gpu, row.range, row.name);
  return group;
}

void RunReader::add_span(const results::Span& span) { timelines_.add(span); }

void RunReader::add(const results::Row& row) {
  auto found = devices_.find(row.device.index);
  if (found == devices_.end()) found = devices_.emplace(row.device.index, describe(row.device)).first;
  Device& device = found->second;
  MeasuredKernel* kernel = group_of(device, row);
  timelines_.add(row);

  Launch launch = launch_of(row);
  if (device.is_pattern) launch.values[metrics::kDuration] = metrics::kUndefined;
  bool is_counted = false;
  for (const auto& [column, total, busiest] : device.sources) {
    if (!row.has(column)) continue;
    is_counted = true;
    kernel->value(total).add(row.values->total(column));
    if (!busiest) continue;
    const std::span<const double> values = row.values->values(column);
    kernel->value(*busiest).add(std::accumulate(values.begin(), values.end(), metrics::kUndefined,
                                                [](double a, double b) { return std::fmax(a, b); }));
  }
  ++kernel->dispatches;
  kernel->add_launch(launch, is_counted);
}

const Workload& RunReader::workload(const results::Results& results, bool has_databases) {
  for (const results::Run& run : results.runs) note(run);
  workload_.timelines = timelines_.finish(!has_databases);
  workload_.notices = results.all_notices();
  for (MeasuredGpu& gpu : workload_.gpus)
    gpu.run_name = results.jobs.size() > 1 ? results.jobs[gpu.description.run] : "";
  return workload_;
}

}  // namespace aqlprof::analysis
