// What a kernel's descriptor says that it needs. The layout is in LLVM's AMDGPU user guide.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "profiler/records/records.h"

namespace aqlprof::tool {

struct KernelDescriptor {
  static constexpr uint16_t kWave32 = 1 << 10;  // in `properties`

  uint32_t lds_bytes = 0;
  uint32_t scratch_bytes = 0;
  uint32_t argument_bytes = 0;
  uint32_t padding = 0;
  int64_t entry_offset = 0;  // from the descriptor to the code
  std::array<uint32_t, 5> unused{};
  uint32_t rsrc3 = 0;
  uint32_t rsrc1 = 0;
  uint32_t rsrc2 = 0;
  uint16_t properties = 0;
  std::array<uint16_t, 3> reserved{};
};
static_assert(sizeof(KernelDescriptor) == 64);

// Fills in the resources of `kernel`. `target` is the one that the code was built for, such as gfx90a.
void read_resources(const KernelDescriptor& descriptor, std::string_view target, records::Kernel& kernel);

}  // namespace aqlprof::tool
