#include "simulator/checks/heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/readable.h"

namespace aqlprof::sim::checks {
namespace {

constexpr uint64_t kMostHeldBytes = 256 << 20;
// Each may be a mapping, of which Linux allows a process only so many.
constexpr size_t kMostHeldBlocks = 1024;
// An allocation that is further from an address says nothing about it.
constexpr uint64_t kNear = 1 << 20;

std::string bytes_text(uint64_t count) { return counted(count, "byte", "bytes"); }

std::string block_text(const Heap::Block& block) {
  return fmt::format("an allocation of {} at {:#x}{}", bytes_text(block.size), block.address,
                     block.state == Heap::Block::State::kLive ? "" : " that has been freed");
}

}  // namespace

void Heap::add(uint64_t address, uint64_t size) {
  const Block* before = holding(address);
  blocks_.erase(blocks_.lower_bound(before != nullptr ? before->address : address),
                blocks_.lower_bound(address + size + kRedZone));
  blocks_[address] = {address, size};
}

std::vector<uint64_t> Heap::hold(uint64_t address) {
  Block& block = blocks_.at(address);
  if (block.size > kMostHeldBytes) {
    block.state = Block::State::kGone;
    return {address};
  }
  block.state = Block::State::kHeld;
  held_.push_back(block);
  held_bytes_ += block.size;
  return let_go(kMostHeldBytes);
}

std::vector<uint64_t> Heap::let_go(uint64_t kept_bytes) {
  std::vector<uint64_t> addresses;
  for (; held_bytes_ > kept_bytes || held_.size() > kMostHeldBlocks; held_.pop_front()) {
    held_bytes_ -= held_.front().size;
    const auto block = blocks_.find(held_.front().address);
    if (block == blocks_.end() || block->second.state != Block::State::kHeld) continue;
    block->second.state = Block::State::kGone;
    addresses.push_back(block->first);
  }
  return addresses;
}

std::string Heap::whereabouts(uint64_t address) const {
  if (const Block* block = holding(address)) {
    return fmt::format("{} into {}", bytes_text(address - block->address), block_text(*block));
  }
  const auto after = blocks_.upper_bound(address);
  const Block* before = after != blocks_.begin() ? &std::prev(after)->second : nullptr;
  const uint64_t past = before != nullptr ? address - before->address - before->size : UINT64_MAX;
  const uint64_t short_of = after != blocks_.end() ? after->first - address : UINT64_MAX;
  if (std::min(past, short_of) > kNear) {
    return address < kNear ? "at or near a null pointer"
                           : "near no allocation; a kernel cannot use the host's own memory, as from malloc";
  }
  if (short_of < past) return fmt::format("{} before {}", bytes_text(short_of), block_text(after->second));
  return fmt::format("{} past the end of {}", past == 0 ? "just" : bytes_text(past), block_text(*before));
}

}  // namespace aqlprof::sim::checks
