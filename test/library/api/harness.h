// Calls the library as a profiler does, and shows or carries out the commands that it builds.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "aqlprofile-sdk/aql_profile_v2.h"
#include "library/api/arena.h"
#include "library/hw/chip.h"
#include "support/fake_hsa.h"

namespace aqlprof::test {

using Lines = std::vector<std::string>;
using Packet = hsa_ext_amd_aql_pm4_packet_t;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr hsa_status_t kOk = HSA_STATUS_SUCCESS;
constexpr hsa_status_t kError = HSA_STATUS_ERROR;
constexpr hsa_status_t kInvalid = HSA_STATUS_ERROR_INVALID_ARGUMENT;
constexpr hsa_status_t kOutOfResources = HSA_STATUS_ERROR_OUT_OF_RESOURCES;

std::string last_error();
aqlprofile_pmc_event_t event(uint32_t block, uint32_t instance, uint32_t id, uint32_t flags = 0);

struct RegisterRead {
  uint32_t xcc;
  std::optional<uint32_t> index;  // GRBM_GFX_INDEX, if this stream and range have set it
  std::string name;

  uint32_t engine() const { return *index >> 16 & 0xFF; }
  uint32_t array() const { return *index >> 8 & 0xFF; }
  uint32_t instance() const { return *index & 0xFF; }
};

// One GPU, known to both APIs.
struct Gpu {
  explicit Gpu(const std::string& target) : Gpu(target, hw::target(target).typical_topology) {}
  Gpu(const std::string& target, const hw::Topology& topology);

  // One line for each packet, without its name, its fields or addresses in memory.
  Lines lines(const Packet& packet) const;
  // Stores `value` for each register that the packet reads.
  void run(const Packet& packet, const std::function<uint32_t(const RegisterRead&)>& value) const;

  aqlprofile_agent_handle_t registered{};
  hsa_agent_t agent{};
  uint32_t xccs;
  hw::RegisterMap registers;
};

std::span<const uint32_t> commands_of(const Packet& packet);
Lines only(const Lines& lines, const std::string& part);

struct Sample {
  aqlprofile_pmc_event_t event;
  uint64_t id, value;
};

// Such as "XCD 1/8 SE 3/4".
hsa_status_t append_coordinate(int position, int id, int extent, int at, const char* name, void* text);

struct Counters {
  Counters(const Gpu& gpu, const std::vector<aqlprofile_pmc_event_t>& events);
  ~Counters() { aqlprofile_pmc_delete_packets(handle); }

  std::vector<Sample> samples() const;
  std::string coordinates(const Sample& sample) const;

  aqlprofile_agent_handle_t agent;
  Arena arena;
  aqlprofile_handle_t handle{};
  aqlprofile_pmc_aql_packets_t packets{};
  hsa_status_t status;
};

struct Streamed {
  Streamed(const Gpu& gpu, const std::vector<aqlprofile_pmc_event_t>& events,
           std::vector<aqlprofile_spm_parameter_t> parameters = {}, int calls_until_failure = -1);
  ~Streamed() { aqlprofile_spm_delete_packets(handle); }

  Arena arena;
  aqlprofile_handle_t handle{};
  aqlprofile_spm_buffer_desc_t descriptor{};
  aqlprofile_spm_aql_packets_t packets{};
  hsa_status_t status;
};

}  // namespace aqlprof::test
