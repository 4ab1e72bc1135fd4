#include "simulator/driver/packet.h"

#include <fmt/core.h>

#include "simulator/gpu/host.h"

namespace aqlprof::sim::driver {

Packet::Kind Packet::kind() const {
  constexpr uint8_t kExtendedDispatchFormat = 3;
  switch (type_of(vendor.header)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
      return Kind::kDispatch;
    case HSA_PACKET_TYPE_BARRIER_AND:
      return Kind::kBarrierAnd;
    case HSA_PACKET_TYPE_BARRIER_OR:
      return Kind::kBarrierOr;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
      if (vendor.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE) return Kind::kBarrierValue;
      return vendor.AmdFormat == kExtendedDispatchFormat ? Kind::kExtendedDispatch : Kind::kCommands;
    default:
      throw gpu::Fault(fmt::format("unknown AQL packet, with header {:#06x}", vendor.header));
  }
}

hsa_kernel_dispatch_packet_t Packet::as_dispatch() const {
  if (kind() == Kind::kDispatch) return dispatch;
  const auto items = [&](uint64_t clusters, int axis) {
    const uint64_t count = clusters * extended.cluster_size[axis] * extended.workgroup_size[axis];
    if (count > UINT32_MAX) throw gpu::Fault(fmt::format("a dispatch has {} work-items in a row", count));
    return static_cast<uint32_t>(count);
  };
  hsa_kernel_dispatch_packet_t plain = dispatch;
  plain.header |= HSA_PACKET_TYPE_KERNEL_DISPATCH;
  plain.setup = extended.setup;
  plain.grid_size_x = items(extended.clusters_x, 0);
  plain.grid_size_y = items(extended.clusters_y, 1);
  plain.grid_size_z = items(extended.clusters_z, 2);
  plain.reserved2 = 0;
  return plain;
}

}  // namespace aqlprof::sim::driver
