#include "simulator/model/instruction_counts.h"

#include <algorithm>

namespace aqlprof::sim::model {
namespace {

void count_arithmetic(const execute::Traits& traits, Counts& counts) {
  using enum execute::Traits::Operation;
  const auto number = static_cast<uint32_t>(traits.number);
  counts[kDoubles] += traits.number == execute::Traits::Number::kF64 ? 1 : 0;
  switch (traits.operation) {
    case kNone:
      return;
    case kConversion:
      ++counts[kConversions];
      return;
    case kInteger:
      ++counts[traits.number == execute::Traits::Number::kI64 ? kInt64 : kInt32];
      return;
    case kAdd:
      counts[nth(kAddF16, number)] += traits.elements;
      return;
    case kMul:
      counts[nth(kMulF16, number)] += traits.elements;
      return;
    case kFma:
      counts[nth(kFmaF16, number)] += traits.elements;
      return;
    case kTranscendental:
      ++counts[nth(kTransF16, number)];
      return;
  }
}

void count_matrix(const execute::Traits& traits, Counts& counts) {
  ++counts[kMatrix];
  if (traits.matrix_operations == 0) return;
  const auto number = static_cast<uint32_t>(traits.number);
  ++counts[nth(kMatrixF16, number)];
  counts[nth(kMatrixOpsF16, number)] += traits.matrix_operations;
}

// An atomic is a read if it returns data, and else a write.
void count_vector_memory(const execute::Traits& traits, Counts& counts) {
  using Unit = execute::Traits::Unit;
  const Stat all = traits.unit == Unit::kBuffer ? kBuffer : kFlat;
  ++counts[all];
  ++counts[nth(all, traits.returns_data ? 1 : 2)];
  counts[kGeneric] += traits.unit == Unit::kGeneric ? 1 : 0;
}

}  // namespace

void count_wave(const execute::Workgroup& workgroup, uint32_t wave, Counts& counts) {
  const uint32_t items = std::min(workgroup.wave_size, workgroup.items() - wave * workgroup.wave_size);
  counts[kWorkgroups] += wave == 0 ? 1 : 0;
  ++counts[kWaves];
  counts[kItems] += items;
  counts[kWavesOf64] += items == 64 ? 1 : 0;
  for (uint32_t place = 0; items < 64 - 16 * place; ++place) ++counts[nth(kWavesUnder64, place)];
}

void count_instruction(const execute::Step& step, uint32_t halves, Counts& counts) {
  using Unit = execute::Traits::Unit;
  const execute::Traits& traits = step.instruction.traits;
  switch (traits.unit) {
    case Unit::kValu:
    case Unit::kMatrix:
      ++counts[kValu];
      counts[kValuIssuesOf32] += halves;
      counts[kDualIssues] += step.instruction.parts.size() - 1;
      return traits.unit == Unit::kValu ? count_arithmetic(traits, counts) : count_matrix(traits, counts);
    case Unit::kSalu:
      ++counts[kSalu];
      return;
    case Unit::kSmem:
      ++counts[kSmem];
      counts[kSmemWeighted] += traits.role == execute::Traits::Role::kInvalidate ? 4 : 2;
      return;
    case Unit::kBranch:
      ++counts[kBranches];
      return;
    case Unit::kMessage:
      ++counts[kMessages];
      return;
    case Unit::kInternal:
      ++counts[kInternal];
      return;
    case Unit::kLds:
      ++counts[kLds];
      counts[kLdsIssuesOf32] += halves;
      return;
    case Unit::kGds:
      ++counts[kGds];
      return;
    default:
      return count_vector_memory(traits, counts);
  }
}

void add_up(Counts& counts, uint32_t wave_size) {
  counts[kVmem] = counts[kFlat] + counts[kBuffer];
  counts[kVmemReads] = counts[kFlatReads] + counts[kBufferReads];
  counts[kVmemWrites] = counts[kFlatWrites] + counts[kBufferWrites];
  // kLds includes the flat instructions that reached the LDS.
  const uint64_t only_lds = counts[kLds] - (counts[kFlat] - counts[kFlatNoLds]);
  counts[kScalarSteps] = counts[kSalu] + counts[kSmem];
  counts[kControlSteps] = counts[kBranches] + counts[kMessages];
  const uint64_t others = counts[kScalarSteps] + counts[kControlSteps] + counts[kVmem] + counts[kGds];
  counts[kActiveSteps] += others + only_lds;
  counts[kInstructions] = counts[kValu] + only_lds + others + counts[kInternal];
  counts[wave_size == 32 ? kWave32Instructions : kWave64Instructions] = counts[kInstructions];
  counts[kIssuesOf32] = counts[kValuIssuesOf32] + counts[kLdsIssuesOf32] + others + counts[kInternal];

  for (uint32_t number = 0; number < 3; ++number) {
    const auto of = [&](Stat first) { return counts[nth(first, number)]; };
    counts[nth(kFlopsF16, number)] = of(kAddF16) + of(kMulF16) + 2 * of(kFmaF16);
    counts[kTranscendentals] += of(kTransF16);
  }
  counts[kIntegerOperations] = counts[kInt32] + counts[kInt64];

  counts[kAddressed] = counts[kAddressedFlat] + counts[kAddressedBuffer];
  counts[kAddressedStores] = counts[kAddressedFlatStores] + counts[kAddressedBufferStores];
  counts[kAddressedAtomics] = counts[kAddressedFlatAtomics] + counts[kAddressedBufferAtomics];
  counts[kCoalesced] = counts[kCoalescedFlat] + counts[kCoalescedBuffer];
  counts[kLaneAccesses] =
      counts[kLaneLoads] + counts[kLaneStores] + counts[kLaneAtomics] + counts[kLaneReturningAtomics];
  counts[kL1AllAtomics] = counts[kL1Atomics] + counts[kL1ReturningAtomics];

  counts[kL1Misses] = counts[kL1Reads] + counts[kL1Writes] + counts[kL1AllAtomics];
  counts[kTagBankLookups] = counts[kLookups] / 4;
  counts[kTlbHits] = counts[kLookups] - std::min(counts[kLookups], counts[kTlbMisses]);
  counts[kFetchHits] = counts[kFetches] - counts[kFetchMisses];
  counts[kScalarAndFetchTraffic] =
      counts[kFetchMisses] + counts[kScalarMisses] + counts[kScalarStores] + counts[kScalarAtomics];
  counts[kGl1Passed] = counts[kGl1Misses] + counts[kL1Writes] + counts[kL1AllAtomics];
  counts[kGl1Requests] = counts[kL1Misses] + counts[kScalarAndFetchTraffic];
}

}  // namespace aqlprof::sim::model
