#include "simulator/model/access_counts.h"

#include <algorithm>
#include <array>
#include <bit>

#include "simulator/model/lds_banks.h"

namespace aqlprof::sim::model {
namespace {

void count_scalar(const execute::Access& access, std::vector<Request>& requests, Counts& counts) {
  using enum execute::Access::Kind;
  if (access.kind != kLoad) {
    ++counts[kScalarRequests];
    ++counts[access.kind == kStore ? kScalarStores : kScalarAtomics];
    return;
  }
  // A load that reaches into a second line is split.
  const uint64_t end = access.addresses[0] + access.bytes;
  for (uint64_t from = access.addresses[0]; from < end;) {
    const uint64_t line = from / kScalarLine * kScalarLine;
    const uint64_t to = std::min(end, line + kScalarLine);
    ++counts[kScalarRequests];
    ++counts[nth(kScalarReadsOf1, std::bit_width((to - from - 1) / 4))];
    requests.push_back(line);
    from = to;
  }
}

void count_addressed(const execute::Traits& traits, const Coalescing& work, uint32_t requests,
                     Counts& counts) {
  using enum execute::Traits::Role;
  const bool is_buffer = traits.unit == execute::Traits::Unit::kBuffer;
  const Stat addressed = is_buffer ? kAddressedBuffer : kAddressedFlat;
  ++counts[addressed];
  counts[is_buffer ? kBufferCycles : kFlatCycles] += work.cycles;
  counts[is_buffer ? kCoalescedBuffer : kCoalescedFlat] += work.coalesced ? 1 : 0;
  counts[kLookups] += work.lookups;
  const uint32_t coalesced_cycles = is_buffer && work.coalesced ? work.cycles : 0;
  if (traits.role == kLoad) {
    ++counts[nth(addressed, 1)];
    counts[kLaneLoads] += work.accesses;
    counts[kLoadLookups] += work.lookups;
    counts[kLoadTagConflicts] += work.tag_conflicts;
    counts[kCoalescedBufferLoadCycles] += coalesced_cycles;
  } else if (traits.role == kStore) {
    ++counts[nth(addressed, 2)];
    counts[kLaneStores] += work.accesses;
    counts[kStoreLookups] += work.lookups;
    counts[kStoreTagConflicts] += work.tag_conflicts;
    counts[kCoalescedBufferStoreCycles] += coalesced_cycles;
    counts[kL1Writes] += requests;
  } else if (traits.role == kAtomic) {
    ++counts[nth(addressed, 3)];
    counts[traits.returns_data ? kLaneReturningAtomics : kLaneAtomics] += work.accesses;
    counts[kAtomicTagConflicts] += work.tag_conflicts;
    counts[traits.returns_data ? kL1ReturningAtomics : kL1Atomics] += requests;
  } else if (traits.role == kInvalidate) {
    ++counts[kInvalidations];
  }
}

Operation::Kind vector_kind(execute::Traits::Role role) {
  using Role = execute::Traits::Role;
  using enum Operation::Kind;
  return role == Role::kLoad         ? kLoad
         : role == Role::kAtomic     ? kAtomic
         : role == Role::kInvalidate ? kInvalidate
                                     : kStore;
}

}  // namespace

uint32_t AccessCounter::count_lds(const execute::Access& access, const execute::Traits& traits,
                                  Counts& counts) const {
  const LdsCost cost = lds_cost(access, wave_size_, hardware_);
  counts[nth(kLdsLoadBytes, static_cast<uint32_t>(access.kind))] +=
      access.bytes * std::popcount(access.lanes);
  counts[kLdsBankConflicts] += cost.bank_conflicts;
  counts[kLdsAddressConflicts] += cost.address_conflicts;
  if (access.kind == execute::Access::Kind::kAtomic && traits.returns_data)
    counts[kLdsAtomicReturns] += cost.passes;
  return cost.cycles();
}

// The lanes' scratch is interleaved word by word, so that the same word of all lanes is one run of memory.
Coalescing AccessCounter::coalesce_scratch(const execute::Access& access,
                                           std::vector<Request>& requests) const {
  std::array<uint64_t, 64> addresses;
  const execute::Access words{access.space, access.kind, std::min(access.bytes, 4U), access.lanes,
                              addresses.data()};
  Coalescing total;
  for (uint32_t skipped = 0; skipped < access.bytes; skipped += 4) {
    for (uint32_t lane = 0; lane < wave_size_; ++lane) {
      const uint64_t offset = access.addresses[lane] + skipped;
      addresses[lane] = scratch_ + (offset / 4 * wave_size_ + lane) * 4 + offset % 4;
    }
    total += coalesce(words, hardware_, requests);
  }
  return total;
}

void AccessCounter::count_vector(const execute::Step& step, Operation& operation,
                                 std::vector<Request>& requests, Counts& counts) const {
  using Space = execute::Access::Space;
  const execute::Traits& traits = step.instruction.traits;
  const size_t before = requests.size();
  Coalescing work;
  for (const execute::Access& access : step.accesses) {
    if (access.space == Space::kLds) {
      operation.lds_cycles += count_lds(access, traits, counts);
    } else {
      work += access.space == Space::kScratch ? coalesce_scratch(access, requests)
                                              : coalesce(access, hardware_, requests);
    }
  }
  work.cycles = std::max(work.cycles, 1U);
  count_addressed(traits, work, requests.size() - before, counts);
  operation.kind = vector_kind(traits.role);
  operation.address_cycles = work.cycles;

  if (traits.unit == execute::Traits::Unit::kGeneric && operation.lds_cycles != 0) {
    ++counts[kLds];
    counts[kFlatLdsOnly] += work.accesses == 0 ? 1 : 0;
    if (work.accesses == 0) operation.kind = Operation::Kind::kLds;
  } else if (traits.unit != execute::Traits::Unit::kBuffer) {
    ++counts[kFlatNoLds];
  }
  if (traits.unit != execute::Traits::Unit::kGeneric && operation.lds_cycles != 0) {
    ++counts[traits.unit == execute::Traits::Unit::kBuffer ? kAddressedBufferToLds : kAddressedFlatToLds];
  }
}

void AccessCounter::count(const execute::Step& step, Operation& operation, std::vector<Request>& requests,
                          Counts& counts) const {
  const execute::Traits& traits = step.instruction.traits;
  operation.returns_data = traits.returns_data;
  operation.bypasses_l1 = traits.bypasses_l1;
  operation.streams = traits.streams;
  operation.joined = step.instruction.waits.joined;
  const size_t before = requests.size();
  if (traits.is_vector_memory()) {
    count_vector(step, operation, requests, counts);
  } else if (traits.unit == execute::Traits::Unit::kSmem) {
    operation.kind = Operation::Kind::kScalarLoad;
    for (const execute::Access& access : step.accesses) count_scalar(access, requests, counts);
  } else {
    operation.kind = Operation::Kind::kLds;
    for (const execute::Access& access : step.accesses)
      operation.lds_cycles += count_lds(access, traits, counts);
    if (step.accesses.empty()) {
      // A permutation reaches no memory, and passes through the same crossbar.
      operation.lds_cycles = wave_size_ / 32;
    } else {
      ++counts[nth(kLdsLoads, static_cast<uint32_t>(step.accesses[0].kind))];
    }
  }
  counts[kLdsCycles] += operation.lds_cycles;
  operation.requests = requests.size() - before;
}

}  // namespace aqlprof::sim::model
