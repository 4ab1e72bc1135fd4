#include "simulator/driver/blit.h"

#include <algorithm>
#include <cstring>

namespace aqlprof::sim::driver {
namespace {

constexpr uint64_t kBlitAlignment = 4096;
constexpr int64_t kBlitEntry = 256;

// The three differ in how many scalar loads they begin with, to fetch their arguments.
enum BlitKind : size_t { kFill = 2, kMisalignedCopy = 4, kAlignedCopy = 6 };

size_t leading_scalar_loads(AttachedGpu& gpu, uint64_t entry) {
  constexpr size_t kMost = 8;
  constexpr uint32_t kGfx9Encoding = 0b110000;
  constexpr uint32_t kRdnaEncoding = 0b111101;
  const uint64_t* code = gpu.at<uint64_t>(entry, "the code of the runtime's kernel", kMost);
  const auto is_load = [](uint32_t low) { return low >> 26 == kGfx9Encoding || low >> 26 == kRdnaEncoding; };
  return std::find_if_not(code, code + kMost, is_load) - code;
}

// The arguments are a source and a destination for the start of each phase, and then for the end.
void copy_memory(AttachedGpu& gpu, uint64_t arguments, size_t phases) {
  const uint64_t* bounds = gpu.at<uint64_t>(arguments, "the argument block of a copy", 2 * phases + 2);
  const uint64_t size = bounds[2 * phases] - bounds[0];
  if (size == 0) return;
  std::memmove(gpu.at<std::byte>(bounds[1], "the destination of a copy", size),
               gpu.at<std::byte>(bounds[0], "the source of a copy", size), size);
}

void fill_memory(AttachedGpu& gpu, uint64_t arguments) {
  struct Fill {
    uint64_t start, second_phase, end;
    uint32_t value;
  };
  const Fill& fill = *gpu.at<Fill>(arguments, "the argument block of a fill");
  const uint64_t count = (fill.end - fill.start) / sizeof fill.value;
  if (count != 0)
    std::fill_n(gpu.at<uint32_t>(fill.start, "the destination of a fill", count), count, fill.value);
}

}  // namespace

// A linker never puts code this near to its descriptor: the two are in different segments.
bool is_blit(const hsa_kernel_dispatch_packet_t& packet, const isa::Descriptor& kernel) {
  return packet.kernel_object % kBlitAlignment == 0 && kernel.entry_offset == kBlitEntry &&
         kernel.lds_bytes == 0 && kernel.scratch_bytes == 0 && kernel.kernarg_bytes == 0;
}

void run_blit(AttachedGpu& gpu, const hsa_kernel_dispatch_packet_t& packet) {
  const auto arguments = reinterpret_cast<uint64_t>(packet.kernarg_address);
  gpu.device().write_back();
  switch (leading_scalar_loads(gpu, packet.kernel_object + kBlitEntry)) {
    case kFill:
      return fill_memory(gpu, arguments);
    case kMisalignedCopy:
      return copy_memory(gpu, arguments, 2);
    case kAlignedCopy:
      return copy_memory(gpu, arguments, 4);
    default:
      throw gpu::Fault("this HSA runtime has an internal kernel that the simulator does not know");
  }
}

}  // namespace aqlprof::sim::driver
