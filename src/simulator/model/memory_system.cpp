#include "simulator/model/memory_system.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace aqlprof::sim::model {
namespace {

constexpr uint32_t kFragmentBytes = 2 << 20;  // what one entry of a TLB covers
constexpr uint32_t kTlbEntries = 32;

// False if it was filled already.
bool fill(Cache::Line& line) {
  const bool was_blank = line.filled == 0;
  line.filled = 1;
  return was_blank;
}

}  // namespace

MemorySystem::VectorCaches::VectorCaches(const Layout& layout)
    : l1(uint64_t{layout.capacities().l1_kib} * 1024, layout.hardware().l1_line), tlb(kTlbEntries, 1) {}

// For a request that leaves the L1. One that hits there has been translated before.
void MemorySystem::count_translation(VectorCaches& caches, uint64_t address, Counts& counts) {
  const uint64_t fragment = address / kFragmentBytes;
  if (std::exchange(caches.last_fragment, fragment) != fragment && fill(caches.tlb.touch(fragment)))
    ++counts[kTlbMisses];
}

uint64_t MemorySystem::read_beyond_l1(Client& client, uint64_t address, uint32_t bytes, bool bypass,
                                      uint64_t now, Counts& counts) {
  const gpu::Place& place = client.seat.place;
  if (hardware_.gl1_kib == 0 || bypass) {
    ++counts[kGl1Misses];
    return l2(place.xcc).read(client, address, bytes, now);
  }
  const uint32_t line_bytes = hardware_.l1_line;
  const uint32_t array = client.seat.engine * layout_.plan().silicon().arrays_per_engine + place.array;
  Cache::Line& line =
      gl1s_.get(array, hardware_.gl1_kib * 1024, line_bytes).touch(address >> std::countr_zero(line_bytes));
  if (!fill(line))
    return std::clamp<uint64_t>(line.ready, now + kGl1HitLatency, now + hardware_.miss_latency);
  ++counts[kGl1Misses];
  return line.ready = l2(place.xcc).read(client, address & ~uint64_t{line_bytes - 1}, line_bytes, now);
}

uint64_t MemorySystem::load_scalars(Client& client, std::span<const Request> requests, uint64_t now,
                                    Counts& counts) {
  Cache& cache = scalar_caches_.get(client.seat.scalar_cache, kScalarCacheKib * 1024, kScalarLine);
  uint64_t done = now + kScalarHitLatency;
  for (const Request request : requests) {
    const uint64_t address = addresses_.physical(request);
    Cache::Line& line = cache.touch(address / kScalarLine);
    if (!fill(line)) {
      ++counts[line.ready > now ? kScalarRepeatedMisses : kScalarHits];
    } else {
      ++counts[kScalarMisses];
      line.ready = read_beyond_l1(client, address, kScalarLine, false, now, counts);
    }
    done = std::max(done, std::min<uint64_t>(line.ready, now + hardware_.miss_latency));
  }
  return done;
}

uint64_t MemorySystem::load(Client& client, VectorCaches& caches, bool bypass,
                            std::span<const Request> requests, uint64_t now, Counts& counts) {
  const uint32_t line_bits = std::countr_zero(hardware_.l1_line);
  uint64_t done = now + kL1HitLatency;
  uint64_t last_read = UINT64_MAX;
  uint64_t answer = 0;
  for (const Request request : requests) {
    const uint64_t address = addresses_.physical(request);
    Cache::Line unkept{};
    Cache::Line& line = bypass ? unkept : caches.l1.touch(address >> line_bits);
    if (fill(line)) {
      // Where a read of the L2 is longer than a line, neighbouring misses share one.
      const uint64_t read = address & ~uint64_t{hardware_.l2_read - 1};
      if (std::exchange(last_read, read) != read) {
        count_translation(caches, address, counts);
        answer = read_beyond_l1(client, read, hardware_.l2_read, bypass, now, counts);
      }
      line.ready = answer;
      ++counts[kL1Reads];
      counts[kL1ReadLatency] += answer - now;
    }
    done = std::max(done, std::min<uint64_t>(line.ready, now + hardware_.miss_latency));
  }
  counts[kL1Pending] += done - now - kL1HitLatency;
  return done;
}

uint64_t MemorySystem::serve(Client& client, uint32_t cu, const Operation& operation,
                             std::span<const Request> requests, uint64_t now, Counts& counts) {
  using enum Operation::Kind;
  client.streaming = operation.streams;
  if (operation.kind == kScalarLoad) return load_scalars(client, requests, now, counts);
  VectorCaches& caches = vector_caches_.get(client.seat.index * hardware_.cus_per_processor + cu, layout_);
  if (operation.kind == kInvalidate) caches.l1.flush();
  if (operation.kind == kLoad) return load(client, caches, operation.bypasses_l1, requests, now, counts);

  // Stores and atomics pass through to the L2.
  L2& cache = l2(client.seat.place.xcc);
  uint64_t done = now + kL1HitLatency;
  for (const Request request : requests) {
    const uint64_t address = addresses_.physical(request & ~kSectorBits);
    const uint32_t sectors = request & kSectorBits;
    count_translation(caches, address, counts);
    const uint64_t answer = operation.kind == kStore ? cache.write(client, address, sectors, now)
                                                     : cache.atomic(client, address, sectors, now);
    counts[operation.returns_data ? kL1ReadLatency : kL1WriteLatency] += answer - now;
    done = std::max(done, answer);
  }
  return done;
}

void MemorySystem::finish(uint64_t cycles) {
  for (size_t xcc = 0; xcc < l2s_.size(); ++xcc) {
    if (L2* cache = l2s_.find(xcc)) cache->finish(cycles);
  }
}

}  // namespace aqlprof::sim::model
