#include "profiler/tool/kernel_resources.h"

#include <algorithm>

#include "library/hw/target.h"

namespace aqlprof::tool {

void read_resources(const isa::Descriptor& descriptor, std::string_view target, records::Kernel& kernel) {
  const hw::Target* known = hw::find_target(target);
  if (known == nullptr) return;
  const auto bits = [](uint32_t word, int first, int count) { return word >> first & ((1U << count) - 1); };
  const bool rdna = known->shader.is_rdna();
  const uint32_t vgpr_blocks = bits(descriptor.rsrc1, 0, 6) + 1;
  const uint32_t sgpr_blocks = bits(descriptor.rsrc1, 6, 4) / 2 + 1;

  kernel.lds_bytes = descriptor.lds_bytes;
  kernel.scratch_bytes = descriptor.scratch_bytes;
  kernel.wave_size = rdna ? descriptor.wave_size() : 64;
  kernel.wgp_mode = rdna && bits(descriptor.rsrc1, 29, 1) != 0;
  kernel.sgprs = rdna ? 128 : sgpr_blocks * 16;
  if (known->shader.agprs == hw::Agprs::kShared) {
    const uint32_t first_agpr = (bits(descriptor.rsrc3, 0, 6) + 1) * 4;
    kernel.vgprs = std::min(first_agpr, vgpr_blocks * 8);
    kernel.agprs = vgpr_blocks * 8 - kernel.vgprs;
  } else {
    kernel.vgprs = vgpr_blocks * (kernel.wave_size == 32 ? 8 : 4);
    kernel.agprs = known->shader.agprs == hw::Agprs::kMirrored ? kernel.vgprs : 0;
  }
}

}  // namespace aqlprof::tool
