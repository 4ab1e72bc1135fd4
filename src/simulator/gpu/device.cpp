#include "simulator/gpu/device.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "simulator/gpu/command_processor.h"
#include "simulator/gpu/counters.h"
#include "simulator/gpu/pattern.h"
#include "simulator/gpu/streamer.h"
#include "simulator/gpu/tracer.h"

namespace aqlprof::sim::gpu {
namespace {

// How long stalled waves wait for the host to show any sign of swapping a trace buffer.
constexpr uint64_t kPatienceTicks = 10 * uint64_t{100'000'000};

}  // namespace

struct Device::State {
  struct Launch {
    DispatchId id;
    QueueId queue;
    std::shared_ptr<Activity> activity;  // until it has been counted
  };

  State(const Silicon& silicon, Host& host)
      : host(host),
        plan(silicon),
        bus(plan),
        memory(host, silicon.xccs),
        counters(plan, bus),
        tracer(plan, bus, host),
        streamer(plan, bus, host, counters),
        processor(
            plan, bus, memory, host,
            {[this](QueueId queue) { wait_for_idle(queue); }, [this](uint32_t xcc) { tracer.finish(xcc); }}) {
  }

  void run_waves(Launch& launch) {
    const std::shared_ptr<Activity> activity = std::move(launch.activity);
    if (!activity) return;
    counters.count(*activity);
    streamer.count(*activity);
    tracer.run_waves(*activity);
  }

  void wait_for_idle(QueueId queue) {
    for (Launch& launch : launches) {
      if (launch.queue != queue) continue;
      run_waves(launch);
      // The host cannot swap a buffer while these commands run.
      tracer.overflow();
      streamer.overflow();
    }
  }

  bool is_stalled() {
    if (!tracer.stalled()) {
      stalled_since.reset();
      return false;
    }
    const uint64_t now = host.clock();
    if (!stalled_since) stalled_since = now;
    if (now - *stalled_since < kPatienceTicks) return true;
    tracer.overflow();
    stalled_since.reset();
    return false;
  }

  std::mutex mutex;
  Host& host;
  Floorplan plan;
  Bus bus;
  Memory memory;
  Counters counters;
  Tracer tracer;
  Streamer streamer;
  CommandProcessor processor;
  std::vector<Launch> launches;
  DispatchId last_launch = 0;
  std::optional<uint64_t> stalled_since;  // and no commands have run since
};

Device::Device(const Silicon& silicon, Host& host) : state_(std::make_unique<State>(silicon, host)) {}

Device::~Device() = default;

void Device::run_packet(QueueId queue, const void* packet) {
  const std::lock_guard lock(state_->mutex);
  state_->stalled_since.reset();
  state_->processor.run_packet(queue, packet);
}

void Device::run(QueueId queue, uint64_t address, uint32_t dwords) {
  const std::lock_guard lock(state_->mutex);
  state_->stalled_since.reset();
  state_->processor.run({queue, address}, dwords);
}

const Floorplan& Device::floorplan() const { return state_->plan; }

Probes Device::probes() {
  const std::lock_guard lock(state_->mutex);
  Probes probes{state_->counters.counting() || state_->streamer.counting(), state_->tracer.probes()};
  for (auto& [engine, settings] : probes.traces) {
    if (settings.counter_tokens) settings.sampling = state_->counters.sampling(engine);
  }
  return probes;
}

bool Device::counts_compute() {
  const std::lock_guard lock(state_->mutex);
  return state_->counters.switches(0).compute_enabled;
}

DispatchId Device::begin_dispatch(QueueId queue, const Dispatch& dispatch) {
  return begin_dispatch(queue, std::make_shared<Pattern>(state_->plan, count_waves(dispatch)));
}

DispatchId Device::begin_dispatch(QueueId queue, std::shared_ptr<Activity> activity) {
  const std::lock_guard lock(state_->mutex);
  state_->launches.push_back({++state_->last_launch, queue, std::move(activity)});
  return state_->last_launch;
}

bool Device::end_dispatch(DispatchId dispatch) {
  const std::lock_guard lock(state_->mutex);
  const auto launch = std::ranges::find(state_->launches, dispatch, &State::Launch::id);
  if (launch == state_->launches.end()) return true;
  state_->run_waves(*launch);
  if (state_->is_stalled() || state_->streamer.holds_back()) return false;
  state_->launches.erase(launch);
  return true;
}

void Device::with_streamer(const std::function<void(Streamer&)>& use) {
  const std::lock_guard lock(state_->mutex);
  use(state_->streamer);
}

void Device::write_back() {
  const std::lock_guard lock(state_->mutex);
  state_->memory.write_back_all();
}

}  // namespace aqlprof::sim::gpu
