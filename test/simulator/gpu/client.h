// Calls the library as a profiler does, with a Rig for its GPU.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "aqlprof/targets.h"
#include "aqlprofile-sdk/aql_profile_v2.h"
#include "simulator/gpu/rig.h"

namespace aqlprof::sim::gpu {

std::vector<std::string> supported_targets();
// The target's typical product, with its CUs spread as evenly as they go.
Silicon typical(const std::string& target);
std::ostream& operator<<(std::ostream& out, const Silicon& silicon);

// With its CU bitmap.
aqlprofile_agent_handle_t register_chip(const Silicon& silicon);
// Without: HSA has none.
hsa_agent_t hsa_agent_for(const Silicon& silicon);

// The memory callbacks. Their user data is the Rig.
hsa_status_t rig_allocate(void** memory, uint64_t size, aqlprofile_buffer_desc_flags_t, void* rig);
void rig_release(void* memory, void* rig);
hsa_status_t rig_copy(void* to, const void* from, size_t size, void*);

std::string last_error();
// Throws the library's message unless the call has succeeded.
void require(hsa_status_t status);

}  // namespace aqlprof::sim::gpu
