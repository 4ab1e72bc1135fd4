// Decoding a stream: with a callback for each value, beside those callbacks alone, and into an array.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <vector>

#include "aqlprofile-sdk/aql_profile_v2.h"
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

  aqlprofile_spm_buffer_desc_t descriptor() { return {page.data(), page.size()}; }

  stream::Descriptor layout;
  std::vector<std::byte> page{stream::kDescriptorBytes}, data;
};

void add_value(uint64_t /*timestamp*/, uint64_t value, uint64_t /*event*/, int /*place*/, void* sum) {
  *static_cast<uint64_t*>(sum) += value;
}

void with_callbacks(benchmark::State& state, const StreamLoad& load) {
  Samples samples(load);
  uint64_t total = 0;
  for ([[maybe_unused]] auto round : state) {
    if (aqlprofile_spm_decode_stream_v1(samples.descriptor(), add_value, samples.data.data(),
                                        samples.data.size(), &total) != HSA_STATUS_SUCCESS) {
      state.SkipWithError("the stream was refused");
    }
  }
  state.SetBytesProcessed(state.iterations() * samples.data.size());
}

void limit_of_callbacks(benchmark::State& state, const StreamLoad& load) {
  Samples samples(load);
  uint64_t count = 0;
  aqlprofile_spm_get_values(samples.descriptor(), samples.data.data(), samples.data.size(), nullptr, &count);
  count -= samples.data.size() / samples.layout.sample_bytes();
  aqlprofile_spm_decode_callback_v1_t volatile visit = add_value;
  uint64_t total = 0;
  for ([[maybe_unused]] auto round : state) {
    for (uint64_t i = 0; i < count; ++i) visit(i, i, i, 0, &total);
  }
  state.SetBytesProcessed(state.iterations() * samples.data.size());
}

void into_array(benchmark::State& state, const StreamLoad& load) {
  Samples samples(load);
  const size_t piece = 256 * samples.layout.sample_bytes();
  std::vector<uint64_t> values(piece / 2);
  for ([[maybe_unused]] auto round : state) {
    for (size_t at = 0; at < samples.data.size(); at += piece) {
      uint64_t count = values.size();
      if (aqlprofile_spm_get_values(samples.descriptor(), &samples.data[at],
                                    std::min(piece, samples.data.size() - at), values.data(),
                                    &count) != HSA_STATUS_SUCCESS) {
        state.SkipWithError("the stream was refused");
      }
    }
  }
  state.SetBytesProcessed(state.iterations() * samples.data.size());
}

BENCHMARK_CAPTURE(with_callbacks, waves, kWaves);
BENCHMARK_CAPTURE(with_callbacks, mi300x, kMi300x);
BENCHMARK_CAPTURE(with_callbacks, rx9070, kRx9070);
BENCHMARK_CAPTURE(limit_of_callbacks, waves, kWaves);
BENCHMARK_CAPTURE(limit_of_callbacks, mi300x, kMi300x);
BENCHMARK_CAPTURE(limit_of_callbacks, rx9070, kRx9070);
BENCHMARK_CAPTURE(into_array, waves, kWaves);
BENCHMARK_CAPTURE(into_array, mi300x, kMi300x);
BENCHMARK_CAPTURE(into_array, rx9070, kRx9070);

}  // namespace
}  // namespace aqlprof::test
