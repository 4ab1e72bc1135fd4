// The tool's host cost for each dispatch, with 5 counters on gfx90a.
//
// The GPU and the runtime are stand-ins that cost almost nothing. `cpu_per_dispatch` is the time of all
// threads, in user and system mode, from the doorbell until the record is in a real file and the application
// is woken.
#include <benchmark/benchmark.h>

#include <deque>

#include "profiler/records/name_server.h"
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

void report_each(benchmark::State& state, const char* name, int64_t count) {
  state.counters[name] =
      benchmark::Counter(static_cast<double>(count),
                         benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

// The application submits `ahead` dispatches before each wait.
void application(tool::Device& device, int64_t ahead) {
  FakeSignal done;
  FakeLane lane(device, true);
  for (int64_t index = 1; index <= kDispatches; ++index) {
    const bool waits = index % ahead == 0;
    lane.submit(fake_dispatch(1, waits ? done.handle() : hsa_signal_t{}));
    if (!waits) continue;
    lane.queue.help({done.handle()});  // as the hook of hsa_signal_wait does
    done.wait_and_rearm();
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
  report_each(state, "cpu_per_dispatch", dispatches);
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
  report_each(state, "cpu_per_dispatch", kDispatches);
}
BENCHMARK(limit_of_dispatch)
    ->ArgName("batch")
    ->Arg(tool::Device::kDepth)
    ->Arg(1)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

// Each kernel is launched once, on the queues in turn, and a filter takes half of them.
void big_program(benchmark::State& state) {
  const TempDir folder;
  records::Job job = five_counters(folder.path());
  job.filter.include = "kernel_[0-9]*[02468]$";
  const records::NameServer names(job.filter);
  job.name_server = names.address();
  tool::Context context(job, {});
  tool::Device device(fake_runtime(), context, hsa_agent_t{}, records::GpuSeen{}, context.job.gpus[0]);
  device.set_up_probes();
  for (auto _ : state) {
    std::deque<FakeLane> lanes;
    std::vector<tool::Queue*> queues;
    for (int64_t i = 0; i < state.range(1); ++i) queues.push_back(&lanes.emplace_back(device, true).queue);
    for (int64_t kernel = 1; kernel <= state.range(0); ++kernel)
      lanes[kernel % lanes.size()].submit(fake_dispatch(kernel));
    tool::Queue::drain(queues);
  }
  if (records::tally_records(folder.path()).selected != static_cast<uint64_t>(state.range(0) / 2)) {
    state.SkipWithError("the filter's half was not recorded");
  }
}
BENCHMARK(big_program)
    ->ArgNames({"kernels", "queues"})
    ->Args({3'000, 1})
    ->Args({30'000, 1})
    ->Args({3'000, 100})
    ->Args({30'000, 1'000})
    ->MeasureProcessCPUTime()
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace aqlprof::test
