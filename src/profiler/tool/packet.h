// AQL packets of any type, and the few that we make.
#pragma once

#include <hsa/hsa.h>

#include <array>
#include <bit>
#include <cstdint>

namespace aqlprof::tool {

// Of AMD's vendor packets.
enum class Format : uint8_t { kNone, kCommands, kBarrierValue, kExtendedDispatch, kInterceptMarker = 0xfe };

// What all types have in common.
struct Packet {
  uint16_t header = 0;
  uint16_t setup = 0;
  std::array<uint32_t, 13> body{};
  hsa_signal_t completion{};

  uint8_t type() const { return header & 0xff; }
  Format format() const {
    return type() == HSA_PACKET_TYPE_VENDOR_SPECIFIC ? static_cast<Format>(setup & 0xff) : Format::kNone;
  }
  bool is_dispatch() const {
    return type() == HSA_PACKET_TYPE_KERNEL_DISPATCH || format() == Format::kExtendedDispatch;
  }
  bool waits_for_earlier() const { return (header >> HSA_PACKET_HEADER_BARRIER & 1) != 0; }
};
static_assert(sizeof(Packet) == sizeof(hsa_kernel_dispatch_packet_t));

// A dispatch whose grid is of clusters of workgroups, and which may wait for a signal.
struct ExtendedDispatch {
  uint16_t header = HSA_PACKET_TYPE_VENDOR_SPECIFIC;
  Format format = Format::kExtendedDispatch;
  uint8_t setup = 0;
  std::array<uint16_t, 4> workgroup{};
  uint32_t clusters_x = 0;
  uint16_t clusters_y = 0;
  uint16_t clusters_z = 0;
  std::array<uint8_t, 4> cluster{};
  std::array<uint64_t, 3> as_in_a_plain_one{};
  hsa_signal_t awaited{};
  hsa_signal_t completion{};
};

// The sizes and the kernel of either kind of dispatch.
inline hsa_kernel_dispatch_packet_t as_plain_dispatch(const Packet& packet) {
  auto plain = std::bit_cast<hsa_kernel_dispatch_packet_t>(packet);
  if (packet.format() != Format::kExtendedDispatch) return plain;
  const auto extended = std::bit_cast<ExtendedDispatch>(packet);
  const auto items = [&](uint32_t clusters, size_t axis) {
    return clusters * extended.cluster[axis] * extended.workgroup[axis];
  };
  plain.grid_size_x = items(extended.clusters_x, 0);
  plain.grid_size_y = items(extended.clusters_y, 1);
  plain.grid_size_z = items(extended.clusters_z, 2);
  return plain;
}

inline constexpr uint16_t kBarrierBit = 1 << HSA_PACKET_HEADER_BARRIER;

// Completes when all earlier packets have, with every cache between the GPU and the host made coherent.
inline Packet fence(hsa_signal_t completion = {}) {
  constexpr uint16_t kHeader = HSA_PACKET_TYPE_BARRIER_AND | kBarrierBit |
                               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  return {.header = kHeader, .completion = completion};
}

// Holds back later packets until the signal is 0.
inline Packet wait_for(hsa_signal_t signal) {
  return std::bit_cast<Packet>(
      hsa_barrier_and_packet_t{.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {signal}});
}

// One of the library's packets, which come with neither header nor signal.
template <typename Pm4Packet>
Packet vendor_packet(const Pm4Packet& from_library, uint16_t header_bits = 0) {
  auto packet = std::bit_cast<Packet>(from_library);
  packet.header = HSA_PACKET_TYPE_VENDOR_SPECIFIC | header_bits;
  packet.completion = {};
  return packet;
}

}  // namespace aqlprof::tool
