// The three kinds of hsa_ven_amd_aqlprofile_* profile.
#pragma once

#include <algorithm>
#include <vector>

#include "library/api/common.h"
#include "library/api/v1_buffer.h"
#include "library/pmc/samples.h"

namespace aqlprof::api::v1 {

// Each stores the sizes that the profile needs. If it has buffers, each fills them and returns true.
bool build_counters(Profile& profile, const hw::Chip& chip);
bool build_trace(Profile& profile, const hw::Chip& chip);
bool build_stream(Profile& profile, const hw::Chip& chip);

void visit_counters(const Profile& profile, const hw::Chip& chip,
                    hsa_ven_amd_aqlprofile_data_callback_t visit, void* user);
void visit_trace(const Profile& profile, const hw::Chip& chip, hsa_ven_amd_aqlprofile_data_callback_t visit,
                 void* user);
void visit_stream(const Profile& profile, const hw::Chip& chip, hsa_ven_amd_aqlprofile_data_callback_t visit,
                  void* user);

inline pmc::Event event_of(const hsa_ven_amd_aqlprofile_event_t& event) {
  return {event.block_index, event.counter_id, pmc::kNoAccumulation, number(event.block_name)};
}

inline std::vector<pmc::Event> events_of(const Profile& profile) {
  pmc::check_event_count(profile.event_count);
  std::vector<pmc::Event> events(profile.event_count);
  std::ranges::transform(list_of(profile.events, profile.event_count, "the list of events"), events.begin(),
                         event_of);
  return events;
}

// Sample ids repeat on each XCC. This is the XCC of the sample that this thread is visiting, or else 0.
uint32_t xcc_being_visited();

}  // namespace aqlprof::api::v1
