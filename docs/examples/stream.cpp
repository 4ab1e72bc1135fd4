// Streams SQ_WAVES during one dispatch, and prints how many waves started in each sample interval.
#include <cstdio>
#include <cstdlib>

#include "profile_memory.h"

namespace {

using namespace hsa_app;

aqlprofile_agent_handle_t register_gpu(const Gpu& gpu) {
  constexpr int kXccs = 0xA111;  // HSA_AMD_AGENT_INFO_NUM_XCC
  const std::string target = gpu.target();
  aqlprofile_agent_info_t record{
      target.c_str(), 1, agent_info<uint32_t>(gpu.agent(), HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES),
      agent_info<uint32_t>(gpu.agent(), HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT),
      agent_info<uint32_t>(gpu.agent(), HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE)};
  if (target.starts_with("gfx94") || target == "gfx950")
    record.xcc_num = agent_info<uint32_t>(gpu.agent(), kXccs);
  aqlprofile_agent_handle_t agent{};
  require(aqlprofile_register_agent(&agent, &record));
  return agent;
}

struct Waves {
  aqlprofile_spm_buffer_desc_t descriptor{};
  std::map<uint64_t, uint64_t> by_timestamp;
  bool incomplete = false;
};

void add_value(uint64_t timestamp, uint64_t value, uint64_t /*event*/, int /*place*/, void* user) {
  auto& waves = *static_cast<Waves*>(user);
  if (value == UINT64_MAX) {
    waves.incomplete = true;
  } else {
    waves.by_timestamp[timestamp] += value;
  }
}

// Runs on the library's thread.
void receive(size_t /*xcc*/, void* data, size_t size, int flags, void* user) {
  auto& waves = *static_cast<Waves*>(user);
  if (flags & 1 << AQLPROFILE_SPM_DATA_FLAGS_DATA_LOSS) waves.incomplete = true;
  aqlprofile_spm_decode_stream_v1(waves.descriptor, add_value, data, size, &waves);
}

Waves stream_dispatch(const Gpu& gpu) {
  const aqlprofile_pmc_event_t event{0, 4, {}, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ};
  aqlprofile_spm_parameter_t interval{AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL, 4096};
  ProfileMemory memory(gpu);
  Waves waves;
  aqlprofile_handle_t handle{};
  aqlprofile_spm_aql_packets_t packets{};
  require(aqlprofile_spm_create_packets(
      &handle, &waves.descriptor, &packets,
      {register_gpu(gpu), gpu.agent(), &event, 1, &interval, 1, 0, ProfileMemory::allocate,
       ProfileMemory::release, ProfileMemory::copy, &memory},
      0));

  const Kernel kernel(gpu, KERNEL_DIR, "spin");
  const Queue queue(gpu);
  require(aqlprofile_spm_start(handle, receive, &waves));
  queue.submit(packets.start_packet);
  queue.submit(kernel.dispatch(256000, 256));
  queue.run(packets.stop_packet);
  const hsa_status_t status = aqlprofile_spm_stop(handle);
  aqlprofile_spm_delete_packets(handle);
  require(status);
  return waves;
}

}  // namespace

int main() try {
  const Runtime runtime;
  const Gpu gpu;
  const Waves waves = stream_dispatch(gpu);
  unsigned long total = 0;
  for (const auto& [timestamp, count] : waves.by_timestamp) {
    std::printf("%8lu  %lu\n", timestamp - waves.by_timestamp.begin()->first, count);
    total += count;
  }
  std::printf("%lu waves on %s%s\n", total, gpu.product().c_str(),
              waves.incomplete ? ", but some samples were lost or clamped" : "");
  if (std::getenv("AQLPROF_SIM") != nullptr) std::puts("The samples are simulated.");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "stream: %s\n", error.what());
  return 1;
}
