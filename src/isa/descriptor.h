// A kernel's descriptor, as LLVM's AMDGPU user guide lays it out.
#pragma once

#include <cstdint>

namespace aqlprof::isa {

struct Descriptor {
  uint32_t lds_bytes;
  uint32_t scratch_bytes;  // for each work-item
  uint32_t kernarg_bytes;
  uint32_t reserved0;
  int64_t entry_offset;  // from the descriptor to the first instruction
  uint32_t reserved1[5];
  uint32_t rsrc3;  // COMPUTE_PGM_RSRC3
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint16_t properties;
  uint16_t kernarg_preload;
  uint32_t reserved2;

  uint32_t wave_size() const { return (properties >> 10 & 1) != 0 ? 32 : 64; }
};
static_assert(sizeof(Descriptor) == 64);

}  // namespace aqlprof::isa
