// The runtime copies and fills memory with three kernels of its own. Nothing loads without them, so we
// recognise them and do their work.
#pragma once

#include <hsa/hsa.h>

#include <cstdint>

#include "simulator/driver/attached_gpu.h"

namespace aqlprof::sim::driver {

// The start of a kernel's 64-byte descriptor, as LLVM's AMDGPU guide lays it out.
struct KernelDescriptor {
  uint32_t group_segment_size;
  uint32_t private_segment_size;
  uint32_t kernarg_size;
  uint32_t reserved;
  int64_t entry_offset;
  uint32_t resources[8];
  uint16_t code_properties;
};
static_assert(offsetof(KernelDescriptor, code_properties) == 56);

bool is_blit(const hsa_kernel_dispatch_packet_t& packet, const KernelDescriptor& kernel);
void run_blit(AttachedGpu& gpu, const hsa_kernel_dispatch_packet_t& packet);

}  // namespace aqlprof::sim::driver
