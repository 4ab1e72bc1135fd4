// Runs packets and waits for them.
#pragma once

#include <vector>

#include "profiler/tool/packet.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::sampling {

// The host then sees what they wrote. Both throw std::runtime_error if the GPU does not answer in a minute.
void run_packets(const tool::Runtime& hsa, hsa_queue_t* queue, std::vector<tool::Packet> packets);

// Lets shader counters see this queue's kernels from now on.
void enable_counting(const tool::Runtime& hsa, hsa_agent_t gpu, hsa_queue_t* queue);

}  // namespace aqlprof::sampling
