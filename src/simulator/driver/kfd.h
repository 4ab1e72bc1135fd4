// /dev/kfd, the compute driver's device.
#pragma once

#include <functional>

#include "simulator/driver/memory.h"

namespace aqlprof::sim::driver {

// Answers an ioctl. Returns 0, or an errno.
int kfd_request(unsigned long request, void* argument);

// Calls `use` while the GPUs stand still.
void with_memory(const std::function<void(Memory&)>& use);

}  // namespace aqlprof::sim::driver
