// AQL packets of any type, and the few that we make.
#pragma once

#include <hsa/hsa.h>

#include <array>
#include <bit>
#include <cstdint>

namespace aqlprof::tool {

// What all types have in common.
struct Packet {
  uint16_t header = 0;
  uint16_t setup = 0;
  std::array<uint32_t, 13> body{};
  hsa_signal_t completion{};

  bool is_dispatch() const { return (header & 0xff) == HSA_PACKET_TYPE_KERNEL_DISPATCH; }
  bool waits_for_earlier() const { return (header >> HSA_PACKET_HEADER_BARRIER & 1) != 0; }
};
static_assert(sizeof(Packet) == sizeof(hsa_kernel_dispatch_packet_t));

inline constexpr uint16_t kBarrierBit = 1 << HSA_PACKET_HEADER_BARRIER;

// Completes when all earlier packets have, with every cache between the GPU and the host made coherent.
inline Packet fence(hsa_signal_t completion = {}) {
  constexpr uint16_t kHeader = HSA_PACKET_TYPE_BARRIER_AND | kBarrierBit |
                               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  return {.header = kHeader, .completion = completion};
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
