#include "profiler/tool/kernel_descriptor.h"

#include <algorithm>

namespace aqlprof::tool {
namespace {

// How a code object's registers are to be read. This is the compiler's ABI, whatever chip runs the code.
enum class RegisterFile : uint8_t {
  kGcn,
  kMirrored,  // as many AGPRs as VGPRs
  kUnified,   // one allocation, split between VGPRs and AGPRs
  kRdna,
};

RegisterFile register_file(std::string_view target) {
  constexpr std::array<std::string_view, 5> kUnified = {"gfx90a", "gfx940", "gfx941", "gfx942", "gfx950"};
  if (std::ranges::find(kUnified, target) != kUnified.end()) return RegisterFile::kUnified;
  if (target == "gfx908") return RegisterFile::kMirrored;
  return target.starts_with("gfx1") ? RegisterFile::kRdna : RegisterFile::kGcn;
}

constexpr uint32_t bits(uint32_t word, int first, int count) { return word >> first & ((1U << count) - 1); }

}  // namespace

void read_resources(const KernelDescriptor& descriptor, std::string_view target, records::Kernel& kernel) {
  const RegisterFile file = register_file(target);
  const bool rdna = file == RegisterFile::kRdna;
  const bool wave32 = rdna && (descriptor.properties & KernelDescriptor::kWave32) != 0;
  const uint32_t vgpr_blocks = bits(descriptor.rsrc1, 0, 6) + 1;
  const uint32_t sgpr_blocks = bits(descriptor.rsrc1, 6, 4) / 2 + 1;

  kernel.lds_bytes = descriptor.lds_bytes;
  kernel.scratch_bytes = descriptor.scratch_bytes;
  kernel.wave_size = wave32 ? 32 : 64;
  kernel.wgp_mode = rdna && bits(descriptor.rsrc1, 29, 1) != 0;
  kernel.sgprs = rdna ? 128 : sgpr_blocks * 16;
  if (file == RegisterFile::kUnified) {
    const uint32_t first_agpr = (bits(descriptor.rsrc3, 0, 6) + 1) * 4;
    kernel.vgprs = std::min(first_agpr, vgpr_blocks * 8);
    kernel.agprs = vgpr_blocks * 8 - kernel.vgprs;
  } else {
    kernel.vgprs = vgpr_blocks * (wave32 ? 8 : 4);
    kernel.agprs = file == RegisterFile::kMirrored ? kernel.vgprs : 0;
  }
}

}  // namespace aqlprof::tool
