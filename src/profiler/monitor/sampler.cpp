#include "profiler/monitor/sampler.h"

#include <algorithm>
#include <utility>

#include "base/readable.h"

namespace aqlprof::monitor {
namespace {

Environment sampler_environment(const run::Machine& machine, const std::filesystem::path& library_dir) {
  Environment environment = machine.environment();
  prepend_to_list(environment, "LD_LIBRARY_PATH", library_dir);
  if (machine.simulated()) environment[sim::kWholeGpuVariable] = "1";
  return environment;
}

}  // namespace

std::filesystem::path sampler_program(const std::filesystem::path& library_dir) {
  return library_dir / "aqlprof/aqlprof-sampler";
}

Sampler::Sampler(const std::vector<GpuRequest>& requests, const run::Machine& machine,
                 const std::filesystem::path& library_dir)
    : process_({sampler_program(library_dir)}, sampler_environment(machine, library_dir)) {
  std::vector<metrics::Plan> plans;
  std::vector<GpuToSample> list;
  for (const auto& [node, catalogue, quantities] : requests) {
    const metrics::Topology size = node.topology();
    plans.push_back(metrics::plan_passes(catalogue, quantities));
    list.push_back({node.logical_node_id, static_cast<uint32_t>(node.property("gpu_id")), size.xcc_count,
                    size.se_count, size.cu_count, size.arrays_per_se,
                    static_cast<uint32_t>(plans.back().passes.size())});
  }
  channel_.send(list);
  for (const auto& [node, catalogue, quantities] : requests) {
    const metrics::Plan& plan = plans[watches_.size()];
    channel_.send(node.name);
    const bool locked = lock_failures_.emplace_back(channel_.receive<std::string>()).empty();
    std::vector<std::vector<metrics::Sample>> layouts;
    for (const metrics::Pass& pass : plan.passes) {
      channel_.send(pass.events);
      layouts.push_back(channel_.receive<std::vector<metrics::Sample>>());
    }
    const Watch& watch = watches_.emplace_back(catalogue.gpu(), quantities, plan, layouts);
    WatchedGpu& gpu = gpus_.emplace_back(WatchedGpu{node.type_index, node.name, machine.simulated()});
    for (const metrics::Quantity& quantity : quantities) {
      gpu.headings.push_back({quantity.name, quantity.unit, watch.adds_up(gpu.headings.size()),
                              locked || !sampling::is_tied_to_queues(catalogue.gpu(), quantity)});
    }
  }
  start_ = Clock::now();
  for (size_t gpu = 0; gpu < watches_.size(); ++gpu) start_pass(gpu, 0);
}

std::vector<uint64_t> Sampler::order(size_t gpu, Order::Step step, size_t group) const {
  channel_.send(std::vector<Order>{{static_cast<uint32_t>(gpu), step, static_cast<uint32_t>(group)}});
  return channel_.receive<std::vector<uint64_t>>();
}

void Sampler::start_pass(size_t gpu, size_t pass) {
  order(gpu, Order::kStart, pass);
  watches_[gpu].started(pass, now());
}

double Sampler::read(size_t gpu, Order::Step step) {
  const std::vector<uint64_t> counts = order(gpu, step);
  const double time = now();
  if (!watches_[gpu].counted(counts, time) && !std::exchange(told_of_reset_, true)) {
    notice("warning: something else has reset the counters of GPU " + std::to_string(gpus_[gpu].number) +
           ", such as another profiler. That time is not covered, and later values may be of its events");
  }
  return time;
}

bool Sampler::sample(Clock::time_point from, Clock::time_point to,
                     const std::function<bool(Clock::time_point)>& wait_until) {
  using sampling::kBeforeAWrap;
  const size_t turns = std::ranges::max_element(watches_, {}, &Watch::pass_count)->pass_count();
  bool goes_on = true;
  for (size_t turn = 1; turn <= turns && goes_on; ++turn) {
    const Clock::time_point end =
        from + (to - from) * static_cast<int64_t>(turn) / static_cast<int64_t>(turns);
    while (goes_on && std::ranges::any_of(watches_, &Watch::wraps_soon) &&
           Clock::now() + kBeforeAWrap < end) {
      goes_on = wait_until(Clock::now() + kBeforeAWrap);
      for (size_t gpu = 0; gpu < watches_.size(); ++gpu) {
        if (watches_[gpu].wraps_soon()) read(gpu, Order::kRead);
      }
    }
    goes_on = goes_on && wait_until(end);
    for (size_t gpu = 0; gpu < watches_.size(); ++gpu) {
      Watch& watch = watches_[gpu];
      const bool takes_turns = watch.pass_count() > 1;
      const double time = read(gpu, takes_turns || !goes_on ? Order::kReadAndStop : Order::kRead);
      if (takes_turns && goes_on) start_pass(gpu, turn % turns % watch.pass_count());
      if (turn < turns && goes_on) continue;
      gpus_[gpu].latest = watch.end_interval(time);
      gpus_[gpu].whole = watch.all_intervals();
    }
  }
  return goes_on;
}

}  // namespace aqlprof::monitor
