// What the model keeps count of. The tables of events say which of these each hardware event reads.
#pragma once

#include <array>
#include <cstdint>

namespace aqlprof::sim::model {

// clang-format off
enum Stat : uint16_t {
  // These follow from the executed instructions and their addresses alone.
  kNever,  // exports, context switches and the like
  kWorkgroups, kWaves, kWavesOf64, kWavesUnder64, kWavesUnder48, kWavesUnder32, kWavesUnder16, kItems,

  kInstructions, kWave32Instructions, kWave64Instructions,
  kValu, kSalu, kSmem, kSmemWeighted, kBranches, kMessages, kInternal, kGds,
  kIssuesOf32, kValuIssuesOf32, kLdsIssuesOf32, kDualIssues,
  // Vector memory is flat or buffer. Flat is generic, global or scratch.
  kVmem, kVmemReads, kVmemWrites, kBuffer, kBufferReads, kBufferWrites, kFlat, kFlatReads, kFlatWrites,
  kGeneric, kFlatLdsOnly, kFlatNoLds,

  kAddF16, kAddF32, kAddF64, kMulF16, kMulF32, kMulF64, kFmaF16, kFmaF32, kFmaF64,
  kTransF16, kTransF32, kTransF64, kFlopsF16, kFlopsF32, kFlopsF64,
  kInt32, kInt64, kIntegerOperations, kConversions, kTranscendentals, kDoubles,
  kMatrix, kMatrixF16, kMatrixF32, kMatrixF64, kMatrixBf16, kMatrixXf32, kMatrixF8, kMatrixF6F4, kMatrixI8,
  kMatrixOpsF16, kMatrixOpsF32, kMatrixOpsF64, kMatrixOpsBf16, kMatrixOpsXf32, kMatrixOpsF8, kMatrixOpsF6F4,
  kMatrixOpsI8,

  kLds, kLdsLoads, kLdsStores, kLdsAtomics, kLdsLoadBytes, kLdsStoreBytes, kLdsAtomicBytes,
  kLdsCycles, kLdsBankConflicts, kLdsAddressConflicts, kLdsAtomicReturns,

  kScalarRequests, kScalarStores, kScalarAtomics,
  kScalarReadsOf1, kScalarReadsOf2, kScalarReadsOf4, kScalarReadsOf8, kScalarReadsOf16,

  // What the address unit handles, and what it makes of that for the L1.
  kAddressed, kAddressedStores, kAddressedAtomics,
  kAddressedFlat, kAddressedFlatLoads, kAddressedFlatStores, kAddressedFlatAtomics,
  kAddressedBuffer, kAddressedBufferLoads, kAddressedBufferStores, kAddressedBufferAtomics,
  kCoalesced, kCoalescedFlat, kCoalescedBuffer,
  kLaneAccesses, kLaneLoads, kLaneStores, kLaneAtomics, kLaneReturningAtomics,
  kLookups, kLoadLookups, kStoreLookups, kAddressedFlatToLds, kAddressedBufferToLds,
  kL1Writes, kL1Atomics, kL1ReturningAtomics, kL1AllAtomics,

  // The rest depend on a model of the caches or of time. A step is an instruction's turn to issue.
  kFirstEstimate,
  kNegligible = kFirstEstimate,  // 0 in the model, if not always on a GPU
  kElapsed, kBusy,
  kLaunchStall, kOutOfSlots, kOutOfVgprs, kOutOfLds, kOutOfBarriers,
  kActiveSteps, kValuSteps, kValuLaneSteps, kScalarSteps, kControlSteps, kMatrixCycles,
  kWaveCycles, kWaitAny, kWaitMemory, kWaitBarrier, kWaitIssue, kWaitAlu, kWaitLds, kWaitVmem,
  kVmemLatency, kVmemReadLatency, kSmemLatency, kLdsLatency,

  kFetches, kFetchHits, kFetchMisses, kFetchLatency,
  kScalarHits, kScalarMisses, kScalarRepeatedMisses, kScalarAndFetchTraffic,

  kFlatCycles, kBufferCycles, kCoalescedBufferLoadCycles, kCoalescedBufferStoreCycles, kAddressBusy,
  kLoadTagConflicts, kStoreTagConflicts, kAtomicTagConflicts, kTlbHits, kTlbMisses, kTagBankLookups,
  kInvalidations,  // by instructions; hardware adds those between dispatches
  kL1Reads, kL1Misses, kL1ReadLatency, kL1WriteLatency, kL1Busy, kL1Pending, kL1HeldUp, kL1WritesHeldUp,
  kGl1Requests, kGl1Misses, kGl1Passed,

  // Each channel of the L2 has these, and each CU those above.
  kFirstOfChannel,
  kL2Requests = kFirstOfChannel, kL2Reads, kL2Writes, kL2Atomics, kL2Streaming, kL2Hits, kL2Misses,
  kL2ReadSectors, kL2WriteSectors, kL2AtomicSectors, kL2Busy, kL2Queued,
  kEvictions, kWritebacks, kEvictionWritebacks, kFinalWritebacks,
  kMemoryReads, kMemoryReadsOf64, kMemoryReadsOf128, kMemoryReadsOf256, kMemoryReadSectors,
  kMemoryWrites, kMemoryWritesOf32, kMemoryWritesOf64, kMemoryWriteSectors,
  kMemoryReadLatency, kMemoryWriteLatency, kMemoryReadStall, kMemoryWriteStall, kMemoryBusy,

  kStats,
};
// clang-format on

struct Counts {
  std::array<uint64_t, kStats> values{};

  uint64_t& operator[](Stat stat) { return values[stat]; }
  uint64_t operator[](Stat stat) const { return values[stat]; }

  Counts& operator+=(const Counts& other) {
    for (size_t stat = 0; stat < kStats; ++stat) values[stat] += other.values[stat];
    return *this;
  }
};

// The stat that many places after the first of a row, such as kAddF16 or kScalarReadsOf1.
constexpr Stat nth(Stat first, uint32_t places) { return static_cast<Stat>(first + places); }

}  // namespace aqlprof::sim::model
