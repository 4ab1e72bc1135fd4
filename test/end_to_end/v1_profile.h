// A profile of the hsa_ven_amd_aqlprofile_* API, prepared as rocprofiler v1 prepares one.
#pragma once

#include "end_to_end/rig.h"

namespace aqlprof::test {

struct V1Profile {
  using Event = hsa_ven_amd_aqlprofile_event_t;

  V1Profile(const Rig& rig, std::vector<Event> counted, bool concurrent = false)
      : events(std::move(counted)) {
    profile = {rig.gpu.agent(), HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC,
               events.data(),   static_cast<uint32_t>(events.size()),
               &concurrency,    concurrent ? 1U : 0U};
    hsa_app::require(table().hsa_ven_amd_aqlprofile_start(&profile, nullptr));
    if (concurrent) profile.output_buffer.size *= 2;
    buffers.push_back(rig.gpu.command_memory(profile.command_buffer.size));
    profile.command_buffer.ptr = buffers.back().get();
    buffers.push_back(rig.gpu.host_memory(profile.output_buffer.size));
    profile.output_buffer.ptr = buffers.back().get();
    hsa_app::require(table().hsa_ven_amd_aqlprofile_start(&profile, &start));
    hsa_app::require(table().hsa_ven_amd_aqlprofile_stop(&profile, &stop));
  }

  Packet read() const {
    Packet packet{};
    hsa_app::require(table().hsa_ven_amd_aqlprofile_read(&profile, &packet));
    return packet;
  }

  // Adds up each event's samples. Like rocprofiler, it goes by position: id 0 starts the next event.
  std::vector<uint64_t> totals() const {
    std::vector<hsa_ven_amd_aqlprofile_info_data_t> samples;
    const auto keep = [](auto, hsa_ven_amd_aqlprofile_info_data_t* sample, void* all) {
      return hsa_app::collect(*sample, all);
    };
    hsa_app::require(table().hsa_ven_amd_aqlprofile_iterate_data(&profile, keep, &samples));
    std::vector<uint64_t> sums(events.size());
    size_t begun = 0;
    for (const hsa_ven_amd_aqlprofile_info_data_t& sample : samples) {
      if (sample.sample_id == 0) ++begun;
      sums[(begun - 1) % sums.size()] += sample.pmc_data.result;
    }
    return sums;
  }

  std::vector<Event> events;
  hsa_ven_amd_aqlprofile_parameter_t concurrency{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_K_CONCURRENT, 1};
  hsa_ven_amd_aqlprofile_profile_t profile{};
  std::vector<hsa_app::Buffer> buffers;
  Packet start{};
  Packet stop{};
};

}  // namespace aqlprof::test
