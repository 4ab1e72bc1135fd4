// The kinds of AQL packet that a queue can hold.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>

namespace aqlprof::sim::driver {

// hsa_amd_ext_kernel_dispatch_packet_t, which ROCR 6.3 and older do not declare.
struct ExtendedDispatch {
  uint16_t header;
  uint8_t format;
  uint8_t setup;
  uint16_t workgroup_size[3];
  uint16_t reserved;
  uint32_t clusters_x;
  uint16_t clusters_y;
  uint16_t clusters_z;
  uint8_t cluster_size[3];  // in workgroups
  uint8_t perf_hint;
  uint64_t as_in_a_dispatch[3];
  hsa_signal_t dep_signal;
  hsa_signal_t completion_signal;
};

union Packet {
  enum class Kind { kDispatch, kExtendedDispatch, kBarrierAnd, kBarrierOr, kBarrierValue, kCommands };

  // These throw a gpu::Fault for a packet that no GPU would take.
  Kind kind() const;
  hsa_kernel_dispatch_packet_t as_dispatch() const;

  hsa_amd_vendor_packet_header_t vendor;
  hsa_kernel_dispatch_packet_t dispatch;
  ExtendedDispatch extended;
  hsa_barrier_and_packet_t barrier;
  hsa_amd_barrier_value_packet_t barrier_value;
};
static_assert(sizeof(Packet) == 64 && sizeof(ExtendedDispatch) == 64);

inline uint32_t type_of(uint16_t header) { return header & 0xff; }

}  // namespace aqlprof::sim::driver
