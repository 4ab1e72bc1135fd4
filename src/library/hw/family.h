// What the chips of one generation have in common, as data.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace aqlprof::hw {

// The numbers that the ABI gives to counter blocks.
enum BlockId : uint32_t {
  // clang-format off
  kCpc = 0, kCpf, kGds, kGrbm, kGrbmSe, kSpi, kSq, kSqCs,
  kSx = 9, kTa, kTca, kTcc, kTcp, kTd,
  kMcVmL2 = 19,
  kAtc = 21, kAtcL2, kGcea, kRpb, kSdma, kGl1a, kGl1c, kGl2a, kGl2c, kGcr, kGus,
  kCpg = 40, kRlc, kCha, kChc,
  kGcUtcl1 = 47, kGcUtcl2, kGcVml2, kGcVml2Spm, kGceaSe, kGrbmh, kSqg,
  kBlockIdCount
  // clang-format on
};

// The name of any block of the ABI, or "number N" for an id that has none.
std::string block_name(uint32_t id);

// The part of the chip that has its own copy of a block's instances.
enum class Scope : uint8_t {
  kXcc,
  kEngine,
  kArray,
  kWgp,
  kHub,  // outside the XCCs and GRBM_GFX_INDEX: there is one set for the whole GPU
};

// How a block's counters are programmed and read. In register names, # is the counter's number.
enum class Wiring : uint8_t {
  kPlain,         // #_SELECT, #_LO and #_HI
  kPairedSelect,  // 32 bits in #_LO, with two select registers for each counter
  kMultiplexed,   // #_CFG; _RSLT_CNTL chooses the counter that _LO and _HI show
  kConfigOnly,    // #_CFG; the counters are read from _LO and _HI, and from 2_LO and 2_HI
};

enum BlockTrait : uint32_t {
  kUngoverned = 1 << 0,       // CP_PERFMON_CNTL is not written for its sake
  kStageFiltered = 1 << 1,    // counts only for the shader stages that SQ_PERFCOUNTER_CTRL enables
  kSequencer = 1 << 2,        // has a _CTRL register that is written after each select
  kClearedByHand = 1 << 3,    // the global reset misses its counters
  kOnePerCu = 1 << 4,         // the instances that it reports follow the CUs in an array
  kOnePerDie = 1 << 5,        // one instance on each I/O die
  kAccumulates = 1 << 6,      // a counter can integrate the one before it
  kSpecialIds = 1 << 7,       // accepts ids that name no hardware event
  kSharesRegisters = 1 << 8,  // is another block under a second name
  kSharedSelects = 1 << 9,    // one broadcast write selects for all its instances
};

struct BlockSpec {
  std::string_view name;
  BlockId id;
  std::string_view registers;  // the stem of their names; @ is the instance's number
  Scope scope;
  uint32_t instances;
  uint32_t counters;
  uint32_t traits = 0;
  Wiring wiring = Wiring::kPlain;
};

enum Quirk : uint32_t {
  kGatedPerfmonClock = 1 << 0,     // the RLC stops the counters' clock unless told not to
  kAlwaysReadsGrbm = 1 << 1,       // AMD's library reads a GRBM counter before it waits for idle
  kSamplesOnStop = 1 << 2,         // stopping also latches the counters
  kHasWgps = 1 << 3,               // CUs come in pairs, which may be fused off anywhere in an array
  kVmidEnables = 1 << 4,           // SQ_PERFCOUNTER_CTRL2 says which address spaces count
  kManyXccs = 1 << 5,              // may have several compute dies, and PRED_EXEC to choose among them
  kAbsoluteTracePointer = 1 << 6,  // SQ_THREAD_TRACE_WPTR starts from the buffer's address, not from 0
  kPrivilegedTrace = 1 << 7,       // trace registers are written by COPY_DATA, wherever they lie
  kTraceFinishEvent = 1 << 8,      // SPI must send events to SQG, and one of them ends the trace
  kUnflushedTraceStatus = 1 << 9,  // AMD's library does not flush the status records
  kSwapsTraceBuffers = 1 << 10,    // double buffering is known to work
  kCountsComputeVmids = 1 << 11,   // leave out the address spaces of a desktop, whose waves would be counted
};

// The variants of PM4 packets that a generation's firmware is given.
struct PacketForms {
  uint32_t streaming_policy;  // the cache policy for commands
  uint32_t read_policy;       // for registers copied to memory
  uint32_t write_policy;      // for values copied to registers
  bool results_through_l2;    // if so, ACQUIRE_MEM has a GCR_CNTL word to write them back
  uint32_t poll_interval;
};

// SQ_THREAD_TRACE_TOKEN_MASK, in the generations whose trace unit is driven by SQ_THREAD_TRACE_CTRL.
struct TokenFilter {
  uint32_t excluded_tokens;
  uint32_t included_registers;
  uint32_t excluded_registers;
  uint32_t excluded_instructions;
  bool all_register_detail = false;
};

struct TokenFilters {
  TokenFilter detailed, occupancy, nothing;
};

struct StreamDesign;

struct Family {
  std::span<const BlockSpec> blocks;
  // Segment bases for when the driver offers no IP discovery.
  std::span<const uint32_t> gc_bases, athub_bases;
  std::string_view athub_header;
  std::string_view perfmon_control;
  PacketForms forms;
  const TokenFilters* token_filters;  // null if the trace unit is driven by SQ_THREAD_TRACE_MODE
  uint32_t quirks;
  const StreamDesign* streaming = nullptr;  // null if its counters cannot be streamed
};

extern const Family kGfx9, kGfx94, kGfx10, kGfx11, kGfx115, kGfx12;

}  // namespace aqlprof::hw
