#include "profiler/run/dry_packets.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "library/hw/agent_attributes.h"
#include "profiler/metrics/library_event.h"

namespace aqlprof::run {
namespace {

using Packet = hsa_ext_amd_aql_pm4_packet_t;

// No device is there, so the library takes nothing from this machine's driver.
constexpr uint32_t kNoPciDomain = UINT32_MAX;
// ACQUIRE_MEM gives addresses in these.
constexpr uint64_t kFlushUnit = 256;

void accepted(hsa_status_t status) {
  const char* reason = "";
  if (status != HSA_STATUS_SUCCESS && hsa_ven_amd_aqlprofile_error_string(&reason) == HSA_STATUS_SUCCESS) {
    throw std::runtime_error(reason);
  }
}

// Stands for the GPU's memory, and collects the streams.
struct DryRun {
  DryRun() = default;
  DryRun(const DryRun&) = delete;
  ~DryRun() { aqlprofile_pmc_delete_packets(handle); }

  static hsa_status_t allocate(void** address, uint64_t bytes, aqlprofile_buffer_desc_flags_t needs,
                               void* self) {
    constexpr uint64_t kResultsAddress = 0x1'0000'0000;
    constexpr uint64_t kTraceBufferSpacing = 0x100'0000'0000;  // more than the largest has bytes
    DryRun& run = *static_cast<DryRun*>(self);
    if (!needs.host_access) {
      auto& buffers = run.packets.trace_buffers;
      buffers.push_back({(buffers.size() + 1) * kTraceBufferSpacing, bytes});
      *address = reinterpret_cast<void*>(buffers.back().address);
      return HSA_STATUS_SUCCESS;
    }
    // As aligned as the made-up address, so that a flush covers the same bytes.
    std::vector<std::byte>& memory = run.memory.emplace_back(bytes + kFlushUnit);
    *address = &memory[(0 - reinterpret_cast<uintptr_t>(memory.data())) % kFlushUnit];
    if (needs.memory_hint != AQLPROFILE_MEMORY_HINT_DEVICE_NONCOHERENT) {
      run.packets.results = {kResultsAddress, bytes};
      run.true_results = reinterpret_cast<uintptr_t>(*address);
    }
    return HSA_STATUS_SUCCESS;
  }

  static void release(void* /*address*/, void* /*self*/) {}

  static hsa_status_t copy(void* to, const void* from, size_t bytes, void* /*self*/) {
    std::memcpy(to, from, bytes);
    return HSA_STATUS_SUCCESS;
  }

  // A packet holds an INDIRECT_BUFFER command.
  void add(std::string name, const Packet& packet) {
    constexpr uint32_t kSizeBits = 0xFFFFF;
    const auto fields = std::bit_cast<std::array<uint32_t, 16>>(packet);
    const auto* first = reinterpret_cast<const uint32_t*>(fields[2] | uint64_t{fields[3]} << 32);
    std::vector<uint32_t> words(first, first + (fields[4] & kSizeBits));
    // The library writes to the results itself, so it had to get their true address.
    for (size_t i = 1; i < words.size(); ++i) {
      const uint64_t value = words[i - 1] | uint64_t{words[i]} << 32;
      for (const uint64_t unit : {uint64_t{1}, kFlushUnit}) {
        const uint64_t offset = value - true_results / unit;
        if (offset >= (packets.results.bytes + unit - 1) / unit) continue;
        const uint64_t made_up = packets.results.address / unit + offset;
        words[i - 1] = made_up;
        words[i] = made_up >> 32;
      }
    }
    packets.streams.push_back({std::move(name), std::move(words)});
  }

  // A trace of several buffers is of one engine, and only for that one does the library count swaps.
  void add_swaps(uint32_t engines) {
    for (int engine = 0; engine < static_cast<int>(engines); ++engine) {
      uint64_t count = 0;
      uint64_t prefix = 0;
      Packet query{};
      aqlprofile_att_get_buffer_packets(&prefix, &query, nullptr, &count, handle, engine, 0);
      if (count == 0) continue;
      std::vector<Packet> swaps(count);
      std::vector<Packet*> places(count);
      std::ranges::transform(swaps, places.begin(), [](Packet& swap) { return &swap; });
      accepted(aqlprofile_att_get_buffer_packets(&prefix, &query, places.data(), &count, handle, engine, 0));
      add("query", query);
      for (size_t i = 0; i < count; ++i) add("swap " + std::to_string(i), swaps[i]);
      return;
    }
  }

  aqlprofile_handle_t handle{};
  std::vector<std::vector<std::byte>> memory;
  uint64_t true_results = 0;
  DryPackets packets;
};

}  // namespace

DryPackets counter_packets(const metrics::Topology& gpu, std::span<const metrics::Event> events) {
  const aqlprofile_agent_info_v1_t record{gpu.target.c_str(), gpu.xcc_count,     gpu.se_count,
                                          gpu.cu_count,       gpu.arrays_per_se, kNoPciDomain};
  std::vector<aqlprofile_pmc_event_t> request(events.size());
  std::ranges::transform(events, request.begin(), metrics::library_event);
  aqlprofile_pmc_profile_t profile{{}, request.data(), static_cast<uint32_t>(request.size())};
  accepted(aqlprofile_register_agent_info(&profile.agent, &record, AQLPROFILE_AGENT_VERSION_V1));

  DryRun run;
  aqlprofile_pmc_aql_packets_t made{};
  accepted(aqlprofile_pmc_create_packets(&run.handle, &made, profile, DryRun::allocate, DryRun::release,
                                         DryRun::copy, &run));
  run.add("start", made.start_packet);
  run.add("read", made.read_packet);
  run.add("stop", made.stop_packet);
  return run.packets;
}

DryPackets trace_packets(const metrics::Topology& gpu, std::span<const records::TraceParameter> parameters) {
  // The library would take such a mask, as AMD's does, and trace nothing.
  for (const auto& [name, mask] : parameters) {
    if (name == kEngineMask && static_cast<uint32_t>(std::countr_zero(mask)) >= gpu.se_count)
      throw std::runtime_error("--att-shader-engine-mask selects no engine, of " +
                               std::to_string(gpu.se_count));
  }
  std::vector<aqlprofile_att_parameter_t> request(parameters.size());
  std::ranges::transform(parameters, request.begin(),
                         std::bit_cast<aqlprofile_att_parameter_t, records::TraceParameter>);
  const aqlprofile_att_profile_t profile{
      {reinterpret_cast<uintptr_t>(&gpu)}, request.data(), static_cast<uint32_t>(request.size())};

  DryRun run;
  aqlprofile_att_control_aql_packets_t made{};
  accepted(aqlprofile_att_create_packets(&run.handle, &made, profile, DryRun::allocate, DryRun::release,
                                         DryRun::copy, &run));
  run.add("start", made.start_packet);
  run.add_swaps(gpu.se_count);
  run.add("stop", made.stop_packet);
  return run.packets;
}

}  // namespace aqlprof::run

// The trace API takes only an agent of the HSA runtime, and asks the runtime about it. The command has none,
// so it answers itself. Its agents are topologies.
extern "C" [[gnu::visibility("default")]] hsa_status_t hsa_agent_get_info(hsa_agent_t agent,
                                                                          hsa_agent_info_t attribute,
                                                                          void* value) {
  namespace hw = aqlprof::hw;
  const auto& gpu = *reinterpret_cast<const aqlprof::metrics::Topology*>(agent.handle);
  const auto answer = [&](uint32_t number) { return aqlprof::run::DryRun::copy(value, &number, 4, nullptr); };
  uint32_t question = 0;  // AMD's lie outside the range of the enum
  std::memcpy(&question, &attribute, sizeof question);
  switch (question) {
    case HSA_AGENT_INFO_NAME:
      std::strncpy(static_cast<char*>(value), gpu.target.c_str(), 63);
      return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_DEVICE:
      return answer(HSA_DEVICE_TYPE_GPU);
    case hw::kAgentCus:
      return answer(gpu.cu_count);
    case hw::kAgentEngines:
      return answer(gpu.se_count);
    case hw::kAgentArraysPerEngine:
      return answer(gpu.arrays_per_se);
    case hw::kAgentPciDomain:
    case hw::kAgentPciLocation:
      return answer(aqlprof::run::kNoPciDomain);
    case hw::kAgentXccs:
      return answer(gpu.xcc_count);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
