// Counts the waves of one dispatch on each shader engine, through ROCR's extension table.
#include <aqlprofile-sdk/aql_profile_v1.h>
#include <dlfcn.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "hsa_app.h"

namespace {

using namespace hsa_app;

constexpr uint32_t kWorkItems = 256000;
constexpr hsa_ven_amd_aqlprofile_event_t kSqWaves = {HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ, 0, 4};

hsa_ven_amd_aqlprofile_pfn_t api;

void require(hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS) return;
  const char* reason = "";
  api.hsa_ven_amd_aqlprofile_error_string(&reason);
  throw std::runtime_error(reason);
}

// Older runtimes have no slot in the table for this function, so it comes from the library itself.
int engine_of(hsa_agent_t gpu, uint32_t sample) {
  static const auto coordinates = reinterpret_cast<decltype(&hsa_ven_amd_aqlprofile_iterate_event_coord)>(
      dlsym(dlopen(kAqlProfileLib, RTLD_LAZY), "hsa_ven_amd_aqlprofile_iterate_event_coord"));
  const auto keep_engine = [](int, int, int, int coordinate, const char* dimension, void* engine) {
    if (std::strcmp(dimension, "SE") == 0) *static_cast<int*>(engine) = coordinate;
    return HSA_STATUS_SUCCESS;
  };
  int engine = 0;
  require(coordinates(gpu, kSqWaves, sample, keep_engine, &engine));
  return engine;
}

std::vector<hsa_ven_amd_aqlprofile_info_data_t> count_waves(const Gpu& gpu) {
  hsa_ven_amd_aqlprofile_profile_t profile{};
  profile.agent = gpu.agent();
  profile.type = HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC;
  profile.events = &kSqWaves;
  profile.event_count = 1;

  // A first call, with no buffers, gives their sizes.
  require(api.hsa_ven_amd_aqlprofile_start(&profile, nullptr));
  const Buffer commands = gpu.command_memory(profile.command_buffer.size);
  const Buffer results = gpu.host_memory(profile.output_buffer.size);
  profile.command_buffer.ptr = commands.get();
  profile.output_buffer.ptr = results.get();

  hsa_ext_amd_aql_pm4_packet_t start{}, read{}, stop{};
  require(api.hsa_ven_amd_aqlprofile_start(&profile, &start));
  require(api.hsa_ven_amd_aqlprofile_read(&profile, &read));
  require(api.hsa_ven_amd_aqlprofile_stop(&profile, &stop));

  const Kernel kernel(gpu, KERNEL_DIR, "spin");
  const Queue queue(gpu);
  queue.submit(start);
  queue.submit(kernel.dispatch(kWorkItems, 256));
  queue.submit(read);
  queue.run(stop);

  std::vector<hsa_ven_amd_aqlprofile_info_data_t> samples;
  const auto keep = [](auto, hsa_ven_amd_aqlprofile_info_data_t* sample, void* all) {
    return collect(*sample, all);
  };
  require(api.hsa_ven_amd_aqlprofile_iterate_data(&profile, keep, &samples));
  return samples;
}

}  // namespace

int main() try {
  const Runtime runtime;
  check(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_AQLPROFILE, 1, sizeof api, &api),
        "load libhsa-amd-aqlprofile64.so from LD_LIBRARY_PATH");
  const Gpu gpu;

  // Samples come XCC by XCC, and their ids start again on each.
  std::map<std::pair<int, int>, uint64_t> engines;
  int xcc = -1;
  for (const hsa_ven_amd_aqlprofile_info_data_t& sample : count_waves(gpu)) {
    if (sample.sample_id == 0) ++xcc;
    engines[{xcc, engine_of(gpu.agent(), sample.sample_id)}] += sample.pmc_data.result;
  }

  std::printf("SQ_WAVES on %s\n", gpu.product().c_str());
  uint64_t counted = 0;
  for (const auto& [place, waves] : engines) {
    std::printf("  XCC %d, engine %d: %6" PRIu64 "\n", place.first, place.second, waves);
    counted += waves;
  }
  const uint64_t launched = kWorkItems / gpu.wave_size();
  std::printf("Counted %" PRIu64 " waves of %" PRIu64 " launched.\n", counted, launched);
  if (std::getenv("AQLPROF_SIM") != nullptr)
    std::puts("These numbers are simulated: no kernel was executed.");
  return counted == launched ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "counters: %s\n", error.what());
  return 1;
}
