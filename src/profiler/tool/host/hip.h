// Follows HIP's calls through its own hooks for tracers, which also see functions that are found by dlsym.
#pragma once

#include <cstdint>

#include "profiler/tool/context.h"

namespace aqlprof::tool {

// Does nothing before HIP is loaded, or for a second time. Warns of a HIP whose hooks we do not know.
void follow_hip(Context& context);

// From HIP 5.3 on, the hook has one slot. We keep it, and pass all on to the program's own profiler.
using HipTracer = int (*)(uint32_t domain, uint32_t id, void* data);
void register_other_hip_tracer(HipTracer tracer);

// HIP 5.2's hooks cannot be shared, and go to the program's own profiler.
void give_up_old_hip_hooks();

}  // namespace aqlprof::tool
