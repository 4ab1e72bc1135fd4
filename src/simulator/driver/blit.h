// The runtime copies and fills memory with three kernels of its own. Nothing loads without them, so we
// recognise them and do their work.
#pragma once

#include <hsa/hsa.h>

#include "isa/descriptor.h"
#include "simulator/driver/attached_gpu.h"

namespace aqlprof::sim::driver {

bool is_blit(const hsa_kernel_dispatch_packet_t& packet, const isa::Descriptor& kernel);
void run_blit(AttachedGpu& gpu, const hsa_kernel_dispatch_packet_t& packet);

}  // namespace aqlprof::sim::driver
