#include "simulator/model/lds_banks.h"

#include <algorithm>
#include <array>
#include <bit>

#include "simulator/execute/lanes.h"
#include "simulator/model/stride.h"

namespace aqlprof::sim::model {
namespace {

// A pass serves as many lanes as have room in the banks. So it has that many columns, each as wide as a
// lane's access, and each column serves one piece in a cycle.
struct Pass {
  uint64_t lanes;
  uint32_t columns;
  uint32_t piece_bits;
};

// Which lanes of each 32 load 12 or 16 bytes together, with 32 banks and with 64.
constexpr std::array<uint64_t, 4> kInterleavedEights = {0x00F0000F, 0x000F00F0, 0xF0000F00, 0x0F00F000};
constexpr std::array<uint64_t, 2> kInterleavedSixteens = {0x0FF0F00F, 0xF00F0FF0};

uint64_t lanes_of_pass(uint32_t pass, uint32_t lanes, bool interleaved) {
  if (!interleaved) return ((uint64_t{1} << lanes) - 1) << pass * lanes;
  return lanes == 8 ? kInterleavedEights[pass % 4] << pass / 4 * 32
                    : kInterleavedSixteens[pass % 2] << pass / 2 * 32;
}

void add_conflicts(LdsCost& cost, const execute::Access& access, const Pass& pass) {
  // For each column, a chain through its different pieces.
  std::array<uint32_t, 32> pieces;
  std::array<uint8_t, 32> next;
  std::array<uint8_t, 32> newest;
  std::array<uint8_t, 32> different{};
  std::array<uint8_t, 32> all{};
  uint8_t known = 0;
  uint8_t most_different = 1;
  uint8_t most = 1;
  for (uint64_t rest = pass.lanes; rest != 0; rest &= rest - 1) {
    const uint32_t piece = access.addresses[std::countr_zero(rest)] >> pass.piece_bits;
    const uint32_t column = piece & (pass.columns - 1);
    most = std::max(most, ++all[column]);
    uint32_t unlike = different[column];
    for (uint8_t at = unlike != 0 ? newest[column] : 0; unlike != 0 && pieces[at] != piece; --unlike) {
      at = next[at];
    }
    if (unlike != 0) continue;
    pieces[known] = piece;
    next[known] = different[column] != 0 ? newest[column] : 0;
    newest[column] = known++;
    most_different = std::max(most_different, ++different[column]);
  }
  cost.bank_conflicts += most_different - 1;
  if (access.kind == execute::Access::Kind::kAtomic) cost.address_conflicts += most - most_different;
}

// The usual case, and quick to see.
bool is_free_of_conflicts(const execute::Access& access, const Pass& pass) {
  std::array<uint32_t, 32> pieces;
  uint32_t used = 0;
  const bool may_share = access.kind != execute::Access::Kind::kAtomic;
  for (uint64_t rest = pass.lanes; rest != 0; rest &= rest - 1) {
    const uint32_t piece = access.addresses[std::countr_zero(rest)] >> pass.piece_bits;
    const uint32_t column = piece & (pass.columns - 1);
    if ((used >> column & 1) != 0 && !(may_share && pieces[column] == piece)) return false;
    used |= 1U << column;
    pieces[column] = piece;
  }
  return true;
}

}  // namespace

AQLPROF_VECTORISED LdsCost lds_cost(const execute::Access& access, uint32_t wave_size,
                                    const Hardware& hardware) {
  const bool load = access.kind == execute::Access::Kind::kLoad;
  const uint32_t width = std::bit_ceil(std::clamp(access.bytes, 4U, 16U));
  const bool wide = hardware.wide_lds_loads && load && (access.bytes == 8 || access.bytes == 16);
  const uint32_t lanes = (wide ? 256 : 128) / width;
  const bool interleaved = hardware.interleaved_lds_lanes && load && width == 16;
  const bool is_plain =
      has_stride(access, width) || (access.kind != execute::Access::Kind::kAtomic && has_stride(access, 0));

  LdsCost cost;
  for (uint32_t number = 0; number < wave_size / lanes; ++number) {
    // RDNA issues each half of a wave of 64 by itself, and only if it has an active lane.
    const auto half = static_cast<uint32_t>(access.lanes >> number * lanes / 32 * 32);
    if (hardware.rdna && half == 0) continue;
    ++cost.passes;
    if (is_plain) continue;
    const Pass pass{access.lanes & lanes_of_pass(number, lanes, interleaved), lanes,
                    static_cast<uint32_t>(std::countr_zero(width))};
    if (!is_free_of_conflicts(access, pass)) add_conflicts(cost, access, pass);
  }
  return cost;
}

}  // namespace aqlprof::sim::model
