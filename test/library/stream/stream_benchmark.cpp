// Decoding a stream: through the ABI, with a callback for each value, and with the visitor inlined.
#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "aqlprofile-sdk/aql_profile_v2.h"
#include "library/stream/decoder.h"
#include "library/stream/plan.h"

namespace aqlprof::test {
namespace {

struct StreamLoad {
  struct Use {
    uint32_t block, instances, events;
  };
  const char* target;
  std::vector<Use> uses;
};

const StreamLoad kWaves{"gfx942", {{hw::kSq, 1, 1}}};
const StreamLoad kMi300x{"gfx942", {{hw::kSq, 1, 8}, {hw::kTcc, 16, 4}, {hw::kTa, 11, 2}, {hw::kTcp, 11, 4}}};
const StreamLoad kRx9070{"gfx1201", {{hw::kSq, 1, 4}, {hw::kSqg, 1, 2}, {hw::kGl2c, 32, 2}}};

struct Samples {
  explicit Samples(const StreamLoad& load) {
    std::vector<pmc::Event> events;
    for (const StreamLoad::Use& use : load.uses) {
      for (uint32_t i = 0; i < use.instances * use.events; ++i)
        events.push_back({i % use.instances, 2, 0, use.block});
    }
    const hw::Target& target = hw::target(load.target);
    const hw::Chip chip(target, target.typical_topology);
    layout = stream::Plan(chip, events, {8192}).descriptor();
    stream::write_descriptor(layout, page.data());
    data.resize(size_t{16 << 20} / layout.sample_bytes() * layout.sample_bytes());
    std::minstd_rand random;
    for (std::byte& byte : data) byte = std::byte(random());
  }

  stream::Descriptor layout;
  std::vector<std::byte> page{stream::kDescriptorBytes}, data;
};

void through_the_abi(benchmark::State& state, const StreamLoad& load) {
  Samples samples(load);
  uint64_t total = 0;
  const auto add = [](uint64_t, uint64_t value, uint64_t, int, void* sum) {
    *static_cast<uint64_t*>(sum) += value;
  };
  for ([[maybe_unused]] auto round : state) {
    if (aqlprofile_spm_decode_stream_v1({samples.page.data(), samples.page.size()}, add, samples.data.data(),
                                        samples.data.size(), &total) != HSA_STATUS_SUCCESS) {
      state.SkipWithError("the stream was refused");
    }
  }
  state.SetBytesProcessed(state.iterations() * samples.data.size());
}

void inlined(benchmark::State& state, const StreamLoad& load) {
  const Samples samples(load);
  for ([[maybe_unused]] auto round : state) {
    uint64_t total = 0;
    stream::Decoder(samples.layout).for_each(samples.data, [&](uint64_t, uint64_t value, uint32_t, int) {
      total += value;
    });
    benchmark::DoNotOptimize(total);
  }
  state.SetBytesProcessed(state.iterations() * samples.data.size());
}

BENCHMARK_CAPTURE(through_the_abi, waves, kWaves);
BENCHMARK_CAPTURE(through_the_abi, mi300x, kMi300x);
BENCHMARK_CAPTURE(through_the_abi, rx9070, kRx9070);
BENCHMARK_CAPTURE(inlined, waves, kWaves);
BENCHMARK_CAPTURE(inlined, mi300x, kMi300x);
BENCHMARK_CAPTURE(inlined, rx9070, kRx9070);

}  // namespace
}  // namespace aqlprof::test
