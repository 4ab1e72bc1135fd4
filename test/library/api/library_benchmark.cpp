// Building packets and reading results, each beside its limit: one write of the packet bytes, and one
// callback for each sample.
#include <benchmark/benchmark.h>

#include <bit>
#include <cstring>
#include <vector>

#include "aqlprofile-sdk/aql_profile_v2.h"
#include "bare_walk.h"
#include "library/hw/family.h"

namespace {

using namespace aqlprof::hw;

struct Use {
  uint32_t block, instances, counters;
};
struct Workload {
  aqlprofile_agent_info_t gpu;
  std::vector<Use> uses;
};

const Workload kMi210{{"gfx90a", 1, 8, 104, 1}, {{kSq, 1, 4}, {kGrbm, 1, 1}}};
const Workload kMi300x{{"gfx942", 8, 32, 304, 1},
                       {{kSq, 1, 8}, {kGrbm, 1, 2}, {kTcc, 16, 4}, {kTa, 11, 2}, {kTcp, 11, 4}}};
const Workload kRx7900{{"gfx1100", 1, 6, 96, 2}, {{kSq, 1, 8}, {kGrbm, 1, 2}, {kGl2c, 24, 4}}};
const Workload kSixEvents{{"gfx942", 8, 32, 304, 1}, {{kTcp, 2, 3}}};
const Workload kSixtyEvents{{"gfx942", 8, 32, 304, 1}, {{kTcp, 15, 4}}};

[[gnu::noinline]] hsa_status_t add_sample(aqlprofile_pmc_event_t, uint64_t, uint64_t value, void* total) {
  *static_cast<uint64_t*>(total) += value;
  return HSA_STATUS_SUCCESS;
}

// Allocation costs next to nothing here, so that the library's own time shows.
struct Profiler {
  explicit Profiler(const Workload& workload) {
    aqlprofile_register_agent(&agent, &workload.gpu);
    for (const Use& use : workload.uses) {
      for (uint32_t i = 0; i < use.instances * use.counters; ++i) {
        events.push_back(std::bit_cast<aqlprofile_pmc_event_t>(
            std::array{i % use.instances, 2 + i / use.instances, 0U, use.block}));
      }
    }
    aqlprofile_pmc_delete_packets(create());
  }

  aqlprofile_handle_t create() {
    const auto allocate = [](void** memory, uint64_t bytes, aqlprofile_buffer_desc_flags_t flags,
                             void* self) {
      auto& profiler = *static_cast<Profiler*>(self);
      auto& buffer =
          flags.memory_hint == AQLPROFILE_MEMORY_HINT_DEVICE_UNCACHED ? profiler.results : profiler.commands;
      buffer.resize(bytes / 8);
      *memory = buffer.data();
      return HSA_STATUS_SUCCESS;
    };
    const auto copy = [](void* to, const void* from, size_t bytes, void*) {
      std::memcpy(to, from, bytes);
      return HSA_STATUS_SUCCESS;
    };
    aqlprofile_handle_t handle;
    aqlprofile_pmc_aql_packets_t packets;
    if (aqlprofile_pmc_create_packets(
            &handle, &packets, {agent, events.data(), uint32_t(events.size())}, allocate, [](void*, void*) {},
            copy, this) != HSA_STATUS_SUCCESS) {
      std::abort();
    }
    return handle;
  }

  aqlprofile_agent_handle_t agent{};
  std::vector<aqlprofile_pmc_event_t> events;
  std::vector<uint64_t> results, commands;
};

void create_and_delete(benchmark::State& state, const Workload& workload) {
  Profiler profiler(workload);
  for ([[maybe_unused]] auto round : state) aqlprofile_pmc_delete_packets(profiler.create());
  state.SetBytesProcessed(state.iterations() * profiler.commands.size() * 8);
}

void create_limit(benchmark::State& state, const Workload& workload) {
  Profiler profiler(workload);
  const std::vector<uint64_t> finished = profiler.commands;
  for ([[maybe_unused]] auto round : state) {
    std::memcpy(profiler.commands.data(), finished.data(), finished.size() * 8);
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * finished.size() * 8);
}

void iterate(benchmark::State& state, const Workload& workload) {
  Profiler profiler(workload);
  const aqlprofile_handle_t handle = profiler.create();
  uint64_t total = 0;
  for ([[maybe_unused]] auto round : state) aqlprofile_pmc_iterate_data(handle, add_sample, &total);
  aqlprofile_pmc_delete_packets(handle);
  state.SetItemsProcessed(state.iterations() * profiler.results.size());
}

void iterate_limit(benchmark::State& state, const Workload& workload) {
  const Profiler profiler(workload);
  uint64_t total = 0;
  for ([[maybe_unused]] auto round : state) bare_walk(profiler.results, add_sample, &total);
  state.SetItemsProcessed(state.iterations() * profiler.results.size());
}

#define WITH_LIMITS(name, workload)                                                       \
  BENCHMARK_CAPTURE(create_and_delete, name, workload)->ThreadRange(1, 2)->UseRealTime(); \
  BENCHMARK_CAPTURE(create_limit, name, workload);                                        \
  BENCHMARK_CAPTURE(iterate, name, workload)->ThreadRange(1, 2)->UseRealTime();           \
  BENCHMARK_CAPTURE(iterate_limit, name, workload)

WITH_LIMITS(mi210, kMi210);
WITH_LIMITS(mi300x, kMi300x);
WITH_LIMITS(rx7900, kRx7900);
BENCHMARK_CAPTURE(create_and_delete, 6_events, kSixEvents);
BENCHMARK_CAPTURE(create_and_delete, 60_events, kSixtyEvents);
BENCHMARK_CAPTURE(iterate, 6_events, kSixEvents);
BENCHMARK_CAPTURE(iterate, 60_events, kSixtyEvents);

}  // namespace
