#include "simulator/model/coalescer.h"

#include <algorithm>
#include <array>
#include <bit>

#include "simulator/execute/lanes.h"
#include "simulator/model/stride.h"

namespace aqlprof::sim::model {
namespace {

constexpr uint32_t kTagBanks = 4;
constexpr uint32_t kQuads = 16;

uint8_t hash_of(uint64_t address) { return address * 0x9E3779B97F4A7C15 >> 56; }

// The lowest and highest address of four lanes.
struct Extent {
  uint64_t low;
  uint64_t high;
};

Extent extent_of(const uint64_t* addresses, uint32_t lanes) {
  if (lanes == 0xF) {
    return {std::min(std::min(addresses[0], addresses[1]), std::min(addresses[2], addresses[3])),
            std::max(std::max(addresses[0], addresses[1]), std::max(addresses[2], addresses[3]))};
  }
  Extent extent{UINT64_MAX, 0};
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = addresses[std::countr_zero(lanes)];
    extent = {std::min(extent.low, address), std::max(extent.high, address)};
  }
  return extent;
}

// Takes the pieces of memory that an access touches, group by group: lines for a load, else sectors.
class Gatherer {
 public:
  Gatherer(bool load, uint32_t line, std::vector<Request>& requests)
      : load_(load),
        line_bits_(std::countr_zero(line)),
        piece_bits_(load ? line_bits_ : std::countr_zero(kSector)),
        requests_(requests),
        first_(requests.size()) {}

  bool in_one_piece(uint64_t first, uint64_t last) const { return (first ^ last) >> piece_bits_ == 0; }

  void add(uint64_t first, uint64_t last) {
    for (uint64_t piece = first >> piece_bits_; piece <= last >> piece_bits_; ++piece) {
      if (piece != last_piece_) add_piece(piece << piece_bits_);
      last_piece_ = piece;
    }
  }

  void end_group(Coalescing& result) {
    if (lines_ == 0) return;
    const uint32_t cycles = lines_ == 1 ? 1 : std::ranges::max(banks_);
    result.lookups += lines_;
    result.cycles += cycles;
    result.tag_conflicts += cycles - (lines_ + kTagBanks - 1) / kTagBanks;
    lines_ = 0;
    banks_ = {};
    last_piece_ = UINT64_MAX;
  }

 private:
  // The request for this block, which is made if there is none.
  Request& request_for(Request block) {
    uint8_t at = hash_of(block);
    while (places_[at] != 0 && (requests_[first_ + places_[at] - 1] & ~kSectorBits) != block) ++at;
    if (places_[at] == 0) {
      requests_.push_back(block);
      places_[at] = requests_.size() - first_;
    }
    return requests_[first_ + places_[at] - 1];
  }

  void add_piece(uint64_t address) {
    request_for(load_ ? address : address / kL1Write * kL1Write) |= load_ ? 0 : 1 << address / kSector % 2;
    const uint64_t line = address >> line_bits_;
    uint8_t& in_bank = banks_[line % kTagBanks];
    const auto bank = group_[line % kTagBanks].begin();
    bool is_known = false;
    for (uint32_t at = 0; at < in_bank; ++at) is_known |= bank[at] == line;
    bank[in_bank] = line;
    in_bank += is_known ? 0 : 1;
    lines_ += is_known ? 0 : 1;
  }

  bool load_;
  uint32_t line_bits_;
  uint32_t piece_bits_;
  std::vector<Request>& requests_;
  size_t first_;
  uint64_t last_piece_ = UINT64_MAX;
  // Each lane may reach into two lines.
  std::array<uint8_t, 256> places_{};                      // of the requests, plus 1, by their hash
  std::array<std::array<uint64_t, 65>, kTagBanks> group_;  // the lines of this group, by bank
  uint32_t lines_ = 0;
  std::array<uint8_t, kTagBanks> banks_{};
};

// Atomics on one address go one after another. Adds a request for each round in which lanes have to wait.
uint32_t serialise_atomics(const execute::Access& access, std::vector<Request>& requests) {
  std::array<uint8_t, 256> first_lanes{};  // plus 1, by a hash of the address
  std::array<uint8_t, 64> repeats{};       // by the first lane that has the address
  const size_t before = requests.size();
  for (uint64_t rest = access.lanes; rest != 0; rest &= rest - 1) {
    const uint32_t lane = std::countr_zero(rest);
    const uint64_t address = access.addresses[lane];
    uint8_t at = hash_of(address);
    while (first_lanes[at] != 0 && access.addresses[first_lanes[at] - 1] != address) ++at;
    if (first_lanes[at] == 0) {
      first_lanes[at] = lane + 1;
      continue;
    }
    const Request block = address / kL1Write * kL1Write;
    const auto rounds = std::count_if(requests.begin() + before, requests.end(),
                                      [&](Request request) { return (request & ~kSectorBits) == block; });
    if (++repeats[first_lanes[at] - 1] > rounds) requests.push_back(block | 1 << address / kSector % 2);
  }
  return requests.size() - before;
}

uint32_t lanes_in_a_group(const Hardware& hardware, bool coalesced) {
  return hardware.rdna ? 32 : coalesced ? 16 : 4;
}

// For lanes whose addresses follow one another, or are all the same.
void gather_run(const execute::Access& access, const Hardware& hardware, std::vector<Request>& requests,
                Coalescing& result) {
  const uint32_t count = std::bit_width(access.lanes);
  const uint32_t group = lanes_in_a_group(hardware, result.coalesced);
  const uint32_t line_bits = std::countr_zero(hardware.l1_line);
  const auto last_byte = [&](uint32_t lanes) { return access.addresses[lanes - 1] + access.bytes - 1; };
  for (uint32_t first = 0; first < count; first += group) {
    const uint32_t lines =
        (last_byte(std::min(first + group, count)) >> line_bits) - (access.addresses[first] >> line_bits) + 1;
    result.lookups += lines;
    result.cycles += (lines + kTagBanks - 1) / kTagBanks;
  }

  const bool load = access.kind == execute::Access::Kind::kLoad;
  const uint64_t size = load ? hardware.l1_line : kL1Write;
  const uint64_t low = access.addresses[0];
  const uint64_t high = last_byte(count);
  for (uint64_t block = low & ~(size - 1); block <= high; block += size) {
    const Request sectors = (low < block + kSector ? 1 : 0) | (high >= block + kSector ? 2 : 0);
    requests.push_back(load ? block : block | sectors);
  }
}

void gather_quads(const execute::Access& access, const Hardware& hardware, std::vector<Request>& requests,
                  Coalescing& result) {
  const auto lanes_of = [&](uint32_t quad) -> uint32_t { return access.lanes >> 4 * quad & 0xF; };
  const uint32_t quads = (std::bit_width(access.lanes) + 3) / 4;
  std::array<Extent, kQuads> extents;
  for (uint32_t quad = 0; quad < quads; ++quad) {
    if (lanes_of(quad) == 0) continue;
    extents[quad] = extent_of(access.addresses + 4 * quad, lanes_of(quad));
    result.coalesced &= extents[quad].high - extents[quad].low <= 3 * access.bytes;
  }

  const uint32_t group = lanes_in_a_group(hardware, result.coalesced);
  const uint32_t reach = access.bytes - 1;
  Gatherer gatherer(access.kind == execute::Access::Kind::kLoad, hardware.l1_line, requests);
  for (uint32_t quad = 0; quad < quads; ++quad) {
    if ((4 * quad & (group - 1)) == 0) gatherer.end_group(result);
    if (lanes_of(quad) == 0) continue;
    const auto [low, high] = extents[quad];
    if (gatherer.in_one_piece(low, high + reach)) {
      gatherer.add(low, low);
      continue;
    }
    for (uint32_t rest = lanes_of(quad); rest != 0; rest &= rest - 1) {
      const uint64_t address = access.addresses[4 * quad + std::countr_zero(rest)];
      gatherer.add(address, address + reach);
    }
  }
  gatherer.end_group(result);
}

}  // namespace

AQLPROF_VECTORISED Coalescing coalesce(const execute::Access& access, const Hardware& hardware,
                                       std::vector<Request>& requests) {
  using Kind = execute::Access::Kind;
  if (access.lanes == 0) return {};
  Coalescing result{.coalesced = access.kind != Kind::kAtomic && access.bytes <= 4};
  const bool is_run = has_stride(access, access.bytes) || has_stride(access, 0);
  if (is_run) {
    gather_run(access, hardware, requests, result);
  } else {
    gather_quads(access, hardware, requests, result);
  }

  const uint64_t pairs = access.lanes | access.lanes >> 2;
  const uint32_t active_quads = std::popcount((pairs | pairs >> 1) & 0x1111111111111111);
  result.accesses = result.coalesced ? active_quads : std::popcount(access.lanes);
  // The data has to pass too, at a line in each cycle.
  if (hardware.rdna)
    result.cycles = std::max(result.cycles, active_quads * 4 * access.bytes / hardware.l1_line);
  if (access.kind == Kind::kAtomic && !has_stride(access, access.bytes)) {
    const uint32_t waits = serialise_atomics(access, requests);
    result.tag_conflicts += waits;
    result.cycles += waits;
  }
  return result;
}

}  // namespace aqlprof::sim::model
