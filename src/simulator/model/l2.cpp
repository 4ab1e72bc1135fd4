#include "simulator/model/l2.h"

#include <algorithm>
#include <bit>

namespace aqlprof::sim::model {
namespace {

constexpr uint32_t kInterleaveBytes = 256;

}  // namespace

L2::L2(const Layout& layout)
    : hardware_(layout.hardware()),
      channel_count_(layout.capacities().l2_channels),
      sector_work_(Pipe::kParts * kSector * layout.capacities().clock_mhz /
                   (kMemoryEfficiency * 1000 * layout.capacities().memory_gb_per_s)),
      cache_(uint64_t{layout.capacities().l2_kib} * 1024, hardware_.l2_line) {}

L2::Channel& L2::channel_of(uint64_t address) {
  return channels_.get(static_cast<uint32_t>(address / kInterleaveBytes) % channel_count_);
}

L2::Lookup L2::look_up(Client& client, uint64_t address, uint32_t sectors) {
  Channel& channel = channel_of(address);
  const uint32_t cycles = std::bit_width(sectors) * kSector > hardware_.l2_width ? 2 : 1;
  client.bottleneck.note(Bottleneck::kL2,
                         channel.pipe.add(client.start, cycles * Pipe::kParts) + hardware_.l2_latency);
  ++channel.counts[kL2Requests];
  channel.counts[kL2Streaming] += client.streaming ? 1 : 0;

  Cache::Line& line = cache_.touch(address >> std::countr_zero(hardware_.l2_line));
  if (const auto& evicted = cache_.evicted()) {
    ++channel_of(uint64_t{evicted->number} * hardware_.l2_line).counts[kEvictions];
    write_back(*evicted, kEvictionWritebacks);
  }
  const uint32_t first_sector = (address & (hardware_.l2_line - 1)) / kSector;
  return {channel.counts, line, line.filled || line.dirty != 0,
          static_cast<uint8_t>(sectors << first_sector)};
}

void L2::use_memory(Client& client, uint64_t work) {
  client.bottleneck.note(Bottleneck::kMemory, memory_.add(client.start, work) + hardware_.l2_latency);
}

uint64_t L2::fetch(Client& client, const Lookup& lookup, uint64_t now) {
  auto& [counts, line, known, sectors] = lookup;
  const uint64_t after_a_miss = now + hardware_.miss_latency;
  if (line.filled || (line.dirty & sectors) == sectors) {
    ++counts[kL2Hits];
    // Workgroups are replayed in order and not by time, so the line may seem to have been asked for later.
    return std::clamp<uint64_t>(line.ready, now + hardware_.l2_latency, after_a_miss);
  }
  const uint32_t reads = hardware_.l2_line >> std::countr_zero(hardware_.memory_read);
  ++counts[kL2Misses];
  counts[kMemoryReads] += reads;
  counts[nth(kMemoryReadsOf64, std::countr_zero(hardware_.memory_read / 64))] += reads;
  counts[kMemoryReadSectors] += hardware_.l2_line / kSector;
  use_memory(client, hardware_.l2_line / kSector * sector_work_);
  line.filled = true;
  return line.ready = after_a_miss;
}

// A sector takes its share of memory's time now, whenever it is written back.
void L2::soil(Client& client, const Lookup& lookup) {
  const uint8_t fresh = lookup.sectors & ~lookup.line.dirty;
  if (fresh != 0) use_memory(client, std::popcount(fresh) * sector_work_);
  lookup.line.dirty |= fresh;
}

uint64_t L2::read(Client& client, uint64_t address, uint32_t bytes, uint64_t now) {
  const Lookup lookup = look_up(client, address, (1U << bytes / kSector) - 1);
  ++lookup.counts[kL2Reads];
  lookup.counts[kL2ReadSectors] += bytes / kSector;
  return fetch(client, lookup, now);
}

// A write that misses takes a line, and reads nothing.
uint64_t L2::write(Client& client, uint64_t address, uint32_t sectors, uint64_t now) {
  const Lookup lookup = look_up(client, address, sectors);
  ++lookup.counts[kL2Writes];
  ++lookup.counts[lookup.known ? kL2Hits : kL2Misses];
  lookup.counts[kL2WriteSectors] += std::popcount(sectors);
  soil(client, lookup);
  return now + hardware_.l2_latency;
}

uint64_t L2::atomic(Client& client, uint64_t address, uint32_t sectors, uint64_t now) {
  const Lookup lookup = look_up(client, address, sectors);
  ++lookup.counts[kL2Atomics];
  lookup.counts[kL2AtomicSectors] += std::popcount(sectors);
  const uint64_t done = fetch(client, lookup, now);
  soil(client, lookup);
  return done;
}

void L2::write_back(const Cache::Entry& entry, Stat cause) {
  if (entry.line.dirty == 0) return;
  Counts& counts = channel_of(uint64_t{entry.number} * hardware_.l2_line).counts;
  ++counts[kWritebacks];
  ++counts[cause];
  for (uint32_t rest = entry.line.dirty; rest != 0; rest >>= 2) {
    const uint32_t pair = rest & 3;
    if (pair == 0) continue;
    ++counts[kMemoryWrites];
    ++counts[pair == 3 ? kMemoryWritesOf64 : kMemoryWritesOf32];
    counts[kMemoryWriteSectors] += pair == 3 ? 2 : 1;
  }
}

void L2::flush() {
  for (const Cache::Entry& entry : cache_.flush()) write_back(entry, kFinalWritebacks);
}

void L2::held_up(const Bottleneck& bottleneck, uint64_t since) {
  (bottleneck.kind == Bottleneck::kL2 ? channels_held_up_ : memory_held_up_).add(since, bottleneck.time);
}

void L2::absorb(L2& other, Client& client) {
  other.flush();
  use_memory(client, other.memory_.work());
  for (uint32_t number = 0; number < other.channels_.size(); ++number) {
    const Channel* theirs = other.channels_.find(number);
    if (theirs == nullptr) continue;
    Channel& ours = channels_.get(number);
    ours.counts += theirs->counts;
    client.bottleneck.note(Bottleneck::kL2, ours.pipe.add(client.start, theirs->pipe.work()));
  }
}

void L2::finish(uint64_t cycles) {
  flush();
  // While memory holds the channels up, each waits at the head of the queue for its share of the traffic.
  const double stall_per_sector =
      memory_.work() == 0 ? 0 : 1.0 * memory_held_up_.cycles() * sector_work_ / memory_.work();
  for (uint32_t number = 0; number < channels_.size(); ++number) {
    Channel* channel = channels_.find(number);
    if (channel == nullptr) continue;
    Counts& counts = channel->counts;
    counts[kMemoryReadLatency] = counts[kMemoryReads] * kMemoryLatency;
    counts[kMemoryWriteLatency] = counts[kMemoryWrites] * kMemoryLatency;
    counts[kMemoryReadStall] = counts[kMemoryReadSectors] * stall_per_sector;
    counts[kMemoryWriteStall] = counts[kMemoryWriteSectors] * stall_per_sector;
    const uint64_t in_memory = counts[kMemoryReadLatency] + counts[kMemoryWriteLatency];
    const uint64_t working = channel->pipe.cycles();
    counts[kMemoryBusy] = std::min(cycles, in_memory);
    counts[kL2Busy] = std::min(cycles, in_memory + working);
    counts[kL2Queued] = std::min(channels_held_up_.cycles(), working);
  }
}

const Counts* L2::counts(uint32_t channel) const {
  const Channel* found = channels_.find(channel);
  return found != nullptr ? &found->counts : nullptr;
}

}  // namespace aqlprof::sim::model
