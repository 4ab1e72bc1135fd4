// A streaming job as the library's API has it. The command tries what the tool will ask for.
#pragma once

#include <vector>

#include "profiler/metrics/library_event.h"
#include "profiler/records/job.h"

namespace aqlprof::records {

// `profile` brings the agents and the callbacks.
inline hsa_status_t create_spm_packets(const Streaming& streaming, aqlprofile_spm_profile_t profile,
                                       aqlprofile_handle_t& handle, aqlprofile_spm_buffer_desc_t& descriptor,
                                       aqlprofile_spm_aql_packets_t& packets) {
  std::vector<aqlprofile_pmc_event_t> events;
  for (const metrics::Event& event : streaming.events) events.push_back(metrics::library_event(event));
  aqlprofile_spm_parameter_t parameters[] = {
      {AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL, streaming.interval},
      {AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_MODE, streaming.of_reference_clock
                                                      ? AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_REFCLK
                                                      : AQLPROFILE_SPM_PARAMETER_SAMPLE_MODE_SCLK}};
  profile.events = events.data();
  profile.event_count = events.size();
  profile.parameters = parameters;
  profile.parameter_count = std::size(parameters);
  return aqlprofile_spm_create_packets(&handle, &descriptor, &packets, profile, 0);
}

}  // namespace aqlprof::records
