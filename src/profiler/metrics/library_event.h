// Events as the library's API has them.
#pragma once

#include <cstring>

#include "aqlprofile-sdk/aql_profile_v2.h"
#include "profiler/metrics/counter.h"

namespace aqlprof::metrics {

inline aqlprofile_pmc_event_t library_event(const Event& event) {
  aqlprofile_pmc_event_t result{event.instance, event.id, {static_cast<uint32_t>(event.accumulation)}};
  // Newer blocks lie outside the range of the field's enum.
  std::memcpy(&result.block_name, &event.block, sizeof event.block);
  return result;
}

inline Event own_event(const aqlprofile_pmc_event_t& event) {
  Event result{0, event.block_index, event.event_id, static_cast<Accumulation>(event.flags.raw)};
  std::memcpy(&result.block, &event.block_name, sizeof result.block);
  return result;
}

}  // namespace aqlprof::metrics
