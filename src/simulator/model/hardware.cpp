#include "simulator/model/hardware.h"

namespace aqlprof::sim::model {

Hardware::Hardware(gpu::Design design) {
  using enum gpu::Design;
  rdna = design >= kRdna1;
  step = rdna ? 1 : 4;
  cus_per_processor = rdna ? 2 : 1;
  branch_cycles = rdna ? 3 : 4;
  jump_cycles = rdna ? 9 : 20;
  launch_cycles = rdna ? 2 : 4;

  fetch_bytes = rdna ? 64 : 32;
  instruction_cache_kib = design == kCdna3 || design == kCdna4 ? 64 : 32;
  processors_per_scalar_cache = rdna ? 1 : design >= kCdna2 ? 2 : 3;
  l1_line = design >= kCdna3 ? 128 : 64;
  gl1_kib = !rdna || design == kRdna4 ? 0 : design == kRdna3 ? 256 : 128;
  l2_line = design == kRdna4 ? 256 : design >= kCdna2 ? 128 : 64;
  l2_read = design >= kCdna2 ? 128 : 64;
  l2_width = design >= kCdna2 && design != kRdna1 ? 128 : 64;
  memory_read = design >= kCdna3 ? l2_line : 64;

  wide_lds_loads = design == kCdna4;
  interleaved_lds_lanes = design != kRdna4;
  lds_latency = rdna ? 31 : 50;
  l2_latency = rdna ? 320 : 200;
  miss_latency = l2_latency + kMemoryLatency;
}

}  // namespace aqlprof::sim::model
