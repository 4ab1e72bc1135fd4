// What the simulated GPU spends on one profiled dispatch: start, dispatch, read and stop.
#include <benchmark/benchmark.h>

#include <array>

#include "simulator/gpu/client.h"

namespace aqlprof::sim::gpu {
namespace {

void profiled_dispatch(benchmark::State& state, const char* target) {
  Rig rig(typical(target));
  const std::array<aqlprofile_pmc_event_t, 3> events = {{{0, 4, {}, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ},
                                                         {0, 3, {}, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ},
                                                         {0, 2, {}, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_GRBM}}};
  aqlprofile_handle_t handle{};
  aqlprofile_pmc_aql_packets_t packets{};
  require(aqlprofile_pmc_create_packets(&handle, &packets,
                                        {register_chip(rig.plan.silicon()), events.data(), events.size()},
                                        rig_allocate, rig_release, rig_copy, &rig));
  for ([[maybe_unused]] auto _ : state) {
    rig.device.run_packet(Rig::kQueue, &packets.start_packet);
    rig.dispatch(1024);
    rig.device.run_packet(Rig::kQueue, &packets.read_packet);
    rig.device.run_packet(Rig::kQueue, &packets.stop_packet);
  }
  aqlprofile_pmc_delete_packets(handle);
}

BENCHMARK_CAPTURE(profiled_dispatch, gfx90a, "gfx90a");
BENCHMARK_CAPTURE(profiled_dispatch, gfx942, "gfx942");
BENCHMARK_CAPTURE(profiled_dispatch, gfx1100, "gfx1100");

}  // namespace
}  // namespace aqlprof::sim::gpu
