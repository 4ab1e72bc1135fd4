// The tool's host cost for each dispatch, with 5 counters on gfx90a.
//
// The GPU and the runtime are stand-ins that cost almost nothing. `cpu_per_dispatch` is the time of all
// threads, in user and system mode, from the doorbell until the record is in a real file and the application
// is woken.
#include <benchmark/benchmark.h>

#include <deque>

#include "profiler/tool/fake_runtime.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

constexpr int64_t kDispatches = 64 * 1024;

// SQ_WAVES, SQ_INSTS_VALU, GRBM_GUI_ACTIVE, and TCC_HIT and TCC_MISS on all 32 channels: 81 samples.
constexpr size_t kSamples = 8 + 8 + 1 + 2 * 32;
records::Job five_counters(const std::filesystem::path& folder) {
  std::vector<metrics::Event> events = {{6, 0, 4}, {6, 0, 26}, {3, 0, 2}};
  for (const uint32_t id : {17, 19}) {
    for (uint32_t channel = 0; channel < 32; ++channel) events.push_back({12, channel, id});
  }
  records::Job job{.records = folder};
  for (const uint32_t node : {1, 2})
    job.gpus.push_back({node, "", {"gfx90a", 1, 8, 104, 1}, records::Counting{{events}}});
  return job;
}

void report_per_dispatch(benchmark::State& state, int64_t dispatches) {
  state.counters["cpu_per_dispatch"] =
      benchmark::Counter(static_cast<double>(dispatches),
                         benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

// The application submits `ahead` dispatches before each wait.
void application(tool::Device& device, int64_t ahead) {
  FakeSignal done;
  FakeRing ring(true);
  tool::Queue queue(device, &ring);
  for (int64_t index = 0; index < kDispatches; ++index) {
    const bool waits = (index + 1) % ahead == 0;
    const tool::Packet packet = fake_dispatch(1, waits ? done.handle() : hsa_signal_t{});
    queue.submit({&packet, 1}, index);
    if (waits) done.wait_and_rearm();
  }
}

void profiled_dispatch(benchmark::State& state) {
  const TempDir folder;
  tool::Context context(five_counters(folder.path()), {});
  std::deque<tool::Device> devices;
  for (int64_t gpu = 0; gpu < state.range(1); ++gpu) {
    devices.emplace_back(fake_runtime(), context, hsa_agent_t{}, records::GpuSeen{}, context.job.gpus[gpu])
        .set_up_probes();
  }
  for (auto _ : state) {
    std::vector<std::jthread> threads;
    threads.reserve(devices.size());
    for (tool::Device& device : devices) threads.emplace_back(application, std::ref(device), state.range(0));
  }
  const int64_t dispatches = kDispatches * state.range(1);
  if (file_size(context.recorder.path()) < dispatches * kSamples * sizeof(uint64_t)) {
    state.SkipWithError("the counters were not recorded");
  }
  report_per_dispatch(state, dispatches);
}
BENCHMARK(profiled_dispatch)
    ->ArgNames({"ahead", "gpus"})
    ->Args({64, 1})
    ->Args({64, 2})
    ->Args({1, 1})
    ->MeasureProcessCPUTime()
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

// The limit: six packets into a ring, and the record's bytes into a file, `batch` records to a system call.
void limit_of_dispatch(benchmark::State& state) {
  const TempDir folder;
  records::RecordWriter writer(folder.path(), 1);
  std::string bytes;
  for (int64_t i = 0; i < state.range(0); ++i)
    encode(records::Dispatch{.values = std::vector<uint64_t>(kSamples)}, bytes);
  const std::array<tool::Packet, 6> packets{};
  std::array<tool::Packet, 6> ring;
  for (auto _ : state) {
    for (int64_t index = 1; index <= kDispatches; ++index) {
      ring = packets;
      benchmark::DoNotOptimize(ring);
      if (index % state.range(0) == 0) writer.write(bytes);
    }
  }
  report_per_dispatch(state, kDispatches);
}
BENCHMARK(limit_of_dispatch)
    ->ArgName("batch")
    ->Arg(tool::Device::kDepth)
    ->Arg(1)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace aqlprof::test
