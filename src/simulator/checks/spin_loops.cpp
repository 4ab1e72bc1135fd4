#include "simulator/checks/spin_loops.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace aqlprof::sim::checks {
namespace {

constexpr size_t kLongestSearch = 64;

// Waits, tests, masks and cache invalidations: nothing that could step an address.
constexpr std::string_view kIdleNames[] = {
    "s_wait",    "s_nop",           "s_sleep",   "s_delay",    "s_cmp",        "v_cmp",     "s_cbranch",
    "s_branch",  "s_and",           "s_or",      "s_xor",      "s_mov",        "v_mov",     "v_and",
    "s_cselect", "v_readfirstlane", "buffer_gl", "buffer_inv", "buffer_wbinv", "global_inv"};

}  // namespace

SpinLoops::SpinLoops(std::string target, uint32_t wave_size, execute::Surroundings& surroundings)
    : target_(std::move(target)), wave_size_(wave_size), surroundings_(surroundings) {}

bool SpinLoops::include(uint64_t load) {
  // It counts as none while it is being looked into, which ends the search at two loads in one loop.
  if (known_.try_emplace(load, false).second) known_[load] = leads_to_loop(load);
  return known_[load];
}

bool SpinLoops::leads_to_loop(uint64_t load) {
  const std::optional<isa::Disassembly> first = instruction_at(load);
  if (!first) return false;
  const std::string name = first->text.substr(0, first->text.find(' ') + 1);
  std::vector<uint64_t> reached{load + first->size};
  const auto reach = [&](uint64_t address) {
    if (std::ranges::find(reached, address) == reached.end()) reached.push_back(address);
  };
  for (size_t i = 0; i < std::min(reached.size(), kLongestSearch); ++i) {
    const uint64_t address = reached[i];
    const std::optional<isa::Disassembly> next = instruction_at(address);
    if (!next) continue;
    const auto is_named = [&](std::string_view start) { return next->text.starts_with(start); };
    // Programs and compilers often have the loop's first load before the loop.
    if (address == load || (is_named(name) && include(address))) return true;
    if (std::ranges::none_of(kIdleNames, is_named)) continue;
    if (!is_named("s_branch")) reach(address + next->size);
    if (is_named("s_branch") || is_named("s_cbranch")) reach(branch_target(address));
  }
  return false;
}

std::optional<isa::Disassembly> SpinLoops::instruction_at(uint64_t address) {
  const execute::Region region = surroundings_.region(address);
  const uint64_t offset = address - region.address;
  if (offset >= region.size) return std::nullopt;
  if (!disassembler_) disassembler_.emplace(target_, wave_size_);
  return disassembler_->first({region.bytes + offset, region.size - offset});
}

uint64_t SpinLoops::branch_target(uint64_t address) const {
  const execute::Region region = surroundings_.region(address);
  int16_t words = 0;
  std::memcpy(&words, region.bytes + (address - region.address), sizeof words);
  return address + 4 + int64_t{4} * words;
}

}  // namespace aqlprof::sim::checks
