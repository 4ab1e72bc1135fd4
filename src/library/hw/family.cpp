#include "library/hw/family.h"

#include <iterator>

#include "library/hw/message.h"
#include "library/hw/streaming.h"

namespace aqlprof::hw {
namespace {

using enum Scope;
using enum Wiring;

// clang-format off
constexpr std::string_view kBlockNames[] = {
    "CPC",      "CPF",      "GDS",      "GRBM",     "GRBM_SE",  "SPI",      "SQ",       "SQ_CS",
    "SRBM",     "SX",       "TA",       "TCA",      "TCC",      "TCP",      "TD",       "MCARB",
    "MCHUB",    "MCMCBVM",  "MCSEQ",    "MCVML2",   "MCXBAR",   "ATC",      "ATCL2",    "GCEA",
    "RPB",      "SDMA",     "GL1A",     "GL1C",     "GL2A",     "GL2C",     "GCR",      "GUS",
    "UMC",      "MMEA",     "",         "",         "",         "",         "",         "",
    "CPG",      "RLC",      "CHA",      "CHC",      "GC_CANE",  "GC_FFBM",  "GC_L2TLB", "GC_UTCL1",
    "GC_UTCL2", "GC_VML2",  "GC_VML2_SPM", "GCEA_SE",  "GRBMH",    "SQG",      "GLARBA",   "GLARBC",
    "GRBMA",    "GC_NHTTLB",
};

constexpr BlockSpec kGfx9Blocks[] = {
    // name, id, registers, scope, instances, counters, traits, wiring
    {"CPC",     kCpc,    "CPC_PERFCOUNTER#",      kXcc,    1,  2},
    {"CPF",     kCpf,    "CPF_PERFCOUNTER#",      kXcc,    1,  2},
    {"GDS",     kGds,    "GDS_PERFCOUNTER#",      kXcc,    1,  4},
    {"GRBM",    kGrbm,   "GRBM_PERFCOUNTER#",     kXcc,    1,  2},
    {"GRBM_SE", kGrbmSe, "GRBM_SE#_PERFCOUNTER",  kXcc,    1,  4},
    {"TCA",     kTca,    "TCA_PERFCOUNTER#",      kXcc,    2,  4, kStageFiltered},
    {"TCC",     kTcc,    "TCC_PERFCOUNTER#",      kXcc,    16, 4, kStageFiltered},
    {"ATCL2",   kAtcL2,  "ATC_L2_PERFCOUNTER#",   kXcc,    1,  2, 0, kMultiplexed},
    {"GCEA",    kGcea,   "GCEA_PERFCOUNTER#",     kXcc,    16, 2, 0, kMultiplexed},
    {"MCVML2",  kMcVmL2, "MC_VM_L2_PERFCOUNTER#", kXcc,    1,  8, 0, kMultiplexed},
    {"SPI",     kSpi,    "SPI_PERFCOUNTER#",      kEngine, 1,  6, kSpecialIds},
    {"SQ",      kSq,     "SQ_PERFCOUNTER#",       kEngine, 1,  8, kSequencer | kAccumulates},
    {"SQ_CS",   kSqCs,   "SQ_PERFCOUNTER#",       kEngine, 1,  8, kSequencer | kSharesRegisters},
    {"SX",      kSx,     "SX_PERFCOUNTER#",       kEngine, 1,  4, kClearedByHand},
    {"TA",      kTa,     "TA_PERFCOUNTER#",       kEngine, 16, 2, kStageFiltered | kOnePerCu},
    {"TCP",     kTcp,    "TCP_PERFCOUNTER#",      kEngine, 16, 4, kStageFiltered | kOnePerCu},
    {"TD",      kTd,     "TD_PERFCOUNTER#",       kEngine, 16, 2, kStageFiltered | kOnePerCu},
    {"ATC",     kAtc,    "ATC_PERFCOUNTER#",      kHub,    4,  4, kUngoverned | kOnePerDie, kMultiplexed},
    {"RPB",     kRpb,    "RPB_PERFCOUNTER#",      kHub,    4,  4, kUngoverned | kOnePerDie, kMultiplexed},
};

constexpr BlockSpec kGfx10Blocks[] = {
    {"CPC",  kCpc,  "CPC_PERFCOUNTER#",  kXcc,    1,  2},
    {"CPF",  kCpf,  "CPF_PERFCOUNTER#",  kXcc,    1,  2},
    {"GDS",  kGds,  "GDS_PERFCOUNTER#",  kXcc,    1,  4},
    {"GRBM", kGrbm, "GRBM_PERFCOUNTER#", kXcc,    1,  2},
    {"GCEA", kGcea, "GCEA_PERFCOUNTER#", kXcc,    16, 2, 0, kMultiplexed},
    {"GCR",  kGcr,  "GCR_PERFCOUNTER#",  kXcc,    1,  2, kUngoverned | kStageFiltered},
    {"GL2A", kGl2a, "GL2A_PERFCOUNTER#", kXcc,    32, 4, kUngoverned | kStageFiltered},
    {"GL2C", kGl2c, "GL2C_PERFCOUNTER#", kXcc,    32, 4, kUngoverned | kStageFiltered},
    {"GUS",  kGus,  "GUS_PERFCOUNTER#",  kXcc,    1,  2, kUngoverned, kConfigOnly},
    {"SPI",  kSpi,  "SPI_PERFCOUNTER#",  kEngine, 1,  6, kSpecialIds},
    {"SQ",   kSq,   "SQ_PERFCOUNTER#",   kEngine, 1,  8, kSequencer | kAccumulates},
    {"SX",   kSx,   "SX_PERFCOUNTER#",   kEngine, 1,  4, kClearedByHand},
    {"TA",   kTa,   "TA_PERFCOUNTER#",   kEngine, 16, 2, kStageFiltered},
    {"GL1A", kGl1a, "GL1A_PERFCOUNTER#", kArray,  8,  4, kStageFiltered},
    {"GL1C", kGl1c, "GL1C_PERFCOUNTER#", kArray,  8,  4, kStageFiltered},
};

constexpr BlockSpec kGfx11Blocks[] = {
    {"CPC",  kCpc,  "CPC_PERFCOUNTER#",  kXcc,    1,  2},
    {"CPF",  kCpf,  "CPF_PERFCOUNTER#",  kXcc,    1,  2},
    {"GDS",  kGds,  "GDS_PERFCOUNTER#",  kXcc,    1,  4},
    {"GRBM", kGrbm, "GRBM_PERFCOUNTER#", kXcc,    1,  2},
    {"GCEA", kGcea, "GCEA_PERFCOUNTER#", kXcc,    16, 2, 0, kMultiplexed},
    {"GCR",  kGcr,  "GCR_PERFCOUNTER#",  kXcc,    1,  2, kUngoverned | kStageFiltered},
    {"GL2A", kGl2a, "GL2A_PERFCOUNTER#", kXcc,    32, 4, kStageFiltered},
    {"GL2C", kGl2c, "GL2C_PERFCOUNTER#", kXcc,    32, 4, kStageFiltered},
    {"GUS",  kGus,  "GUS_PERFCOUNTER#",  kXcc,    1,  2, kUngoverned, kConfigOnly},
    {"SPI",  kSpi,  "SPI_PERFCOUNTER#",  kEngine, 1,  6, kSpecialIds},
    {"SQG",  kSqg,  "SQG_PERFCOUNTER#",  kEngine, 1,  8, kSequencer},
    {"SX",   kSx,   "SX_PERFCOUNTER#",   kEngine, 1,  4, kClearedByHand},
    {"TA",   kTa,   "TA_PERFCOUNTER#",   kEngine, 16, 2, kStageFiltered},
    {"TD",   kTd,   "TD_PERFCOUNTER#",   kEngine, 16, 2, kStageFiltered},
    {"GL1A", kGl1a, "GL1A_PERFCOUNTER#", kArray,  4,  4, kStageFiltered},
    {"GL1C", kGl1c, "GL1C_PERFCOUNTER#", kArray,  4,  4, kStageFiltered},
    {"TCP",  kTcp,  "TCP_PERFCOUNTER#",  kArray,  16, 4},
    {"SQ",   kSq,   "SQ_PERFCOUNTER#",   kWgp,    1,  8, kSequencer | kAccumulates, kPairedSelect},
};

constexpr BlockSpec kGfx12Blocks[] = {
    {"CHA",         kCha,       "CHA_PERFCOUNTER#",        kXcc,    1,  4, kStageFiltered},
    {"CHC",         kChc,       "CHC_PERFCOUNTER#",        kXcc,    2,  4, kStageFiltered},
    {"CPC",         kCpc,       "CPC_PERFCOUNTER#",        kXcc,    1,  2},
    {"CPF",         kCpf,       "CPF_PERFCOUNTER#",        kXcc,    1,  2},
    {"CPG",         kCpg,       "CPG_PERFCOUNTER#",        kXcc,    1,  2},
    {"GCEA",        kGcea,      "GC_EA_CPWD_PERFCOUNTER#", kXcc,    18, 2},
    {"GCR",         kGcr,       "GCR_PERFCOUNTER#",        kXcc,    1,  2, kStageFiltered},
    {"GC_VML2_SPM", kGcVml2Spm, "GCVML2_PERFCOUNTER2_#",   kXcc,    1,  2},
    {"GL2A",        kGl2a,      "GL2A_PERFCOUNTER#",       kXcc,    4,  4, kStageFiltered},
    {"GL2C",        kGl2c,      "GL2C_PERFCOUNTER#",       kXcc,    16, 4, kStageFiltered},
    {"GRBM",        kGrbm,      "GRBM_PERFCOUNTER#",       kXcc,    1,  2},
    {"RLC",         kRlc,       "RLC_PERFCOUNTER#",        kXcc,    1,  2},
    {"SDMA",        kSdma,      "SDMA@_PERFCOUNTER#",      kXcc,    2,  2},
    {"GCEA_SE",     kGceaSe,    "GC_EA_SE_PERFCOUNTER#",   kEngine, 8,  2},
    {"GC_UTCL1",    kGcUtcl1,   "UTCL1_PERFCOUNTER#",      kEngine, 2,  4},
    {"GRBMH",       kGrbmh,     "GRBMH_PERFCOUNTER#",      kEngine, 1,  2},
    {"SPI",         kSpi,       "SPI_PERFCOUNTER#",        kEngine, 1,  6, kSpecialIds},
    {"SQG",         kSqg,       "SQG_PERFCOUNTER#",        kEngine, 1,  8, kSequencer},
    {"GL1A",        kGl1a,      "GL1A_PERFCOUNTER#",       kArray,  1,  4, kStageFiltered},
    {"GL1C",        kGl1c,      "GL1C_PERFCOUNTER#",       kArray,  4,  4, kStageFiltered},
    {"SQ",          kSq,        "SQ_PERFCOUNTER#",         kWgp,    1,  8, kSequencer, kPairedSelect},
    {"TA",          kTa,        "TA_PERFCOUNTER#",         kWgp,    2,  2, kStageFiltered | kSharedSelects},
    {"TCP",         kTcp,       "TCP_PERFCOUNTER#",        kWgp,    2,  4, kStageFiltered | kSharedSelects},
    {"TD",          kTd,        "TD_PERFCOUNTER#",         kWgp,    2,  2, kStageFiltered | kSharedSelects},
    {"GC_UTCL2",    kGcUtcl2,   "GCUTCL2_PERFCOUNTER#",    kHub,    1,  4, kUngoverned, kMultiplexed},
    {"GC_VML2",     kGcVml2,    "GCMC_VM_L2_PERFCOUNTER#", kHub,    1,  8, kUngoverned, kMultiplexed},
    {"RPB",         kRpb,       "RPB_PERFCOUNTER#",        kHub,    1,  4, kUngoverned, kMultiplexed},
};
// clang-format on

constexpr uint32_t kVegaGcBases[] = {0x2000, 0xA000};
constexpr uint32_t kVegaAthubBases[] = {0xC20};
constexpr uint32_t kNaviGcBases[] = {0x1260, 0xA000, 0x1C000, 0x2402C00};
constexpr uint32_t kNaviAthubBases[] = {0xC00, 0x2408C00};

enum CachePolicy : uint32_t { kLeastRecentlyUsed = 0, kStream = 1, kLastUse = 3 };
constexpr PacketForms kGfx9Forms{kStream, kStream, kLeastRecentlyUsed, false, 4};

// Bits of TOKEN_EXCLUDE, REG_INCLUDE, REG_EXCLUDE and INST_EXCLUDE.
enum Token : uint32_t {
  kVmemExec = 1 << 0,
  kAluExec = 1 << 1,
  kVectorAlu = 1 << 2,
  kWaveReady = 1 << 3,
  kImmediate = 1 << 5,
  kEvent = 1 << 7,
  kInstruction = 1 << 8,
  kUtilisation = 1 << 9,
  kWaveAllocation = 1 << 10,
  kEveryToken = 0x7FF,
};
constexpr uint32_t kAllButIssues = kVmemExec | kAluExec | kEvent | kUtilisation | kWaveAllocation;
enum RegisterClass : uint32_t { kUserData = 1 << 3, kShaderAndContext = 0x1F };
enum RegisterSource : uint32_t { kDriverUserData = 3, kEverySource = 7 };
constexpr uint32_t kEveryInstruction = 3;

// Keeps the starts and ends of waves, and the register writes that markers are.
constexpr TokenFilter kWithoutInstructions{
    kVmemExec | kAluExec | kVectorAlu | kWaveReady | kImmediate | kInstruction | kUtilisation,
    kShaderAndContext, 0, kEveryInstruction, true};

constexpr TokenFilters kGfx10Tokens{
    .detailed = {kAllButIssues, kUserData, 0, 0},
    .occupancy = kWithoutInstructions,
    .nothing = {kEveryToken, 0, 0, kEveryInstruction},
};
constexpr TokenFilters kGfx11Tokens{
    .detailed = {kAllButIssues, kUserData, kDriverUserData, 0},
    .occupancy = kWithoutInstructions,
    .nothing = {kEveryToken, 0, kDriverUserData, kEveryInstruction},
};
constexpr TokenFilters kGfx12Tokens{
    .detailed = {kVmemExec | kAluExec, kShaderAndContext, kDriverUserData, 0, true},
    .occupancy = kWithoutInstructions,
    .nothing = {kEveryToken, 0, kEverySource, kEveryInstruction},
};

constexpr Family rdna3(uint32_t quirks) {
  return {.blocks = kGfx11Blocks,
          .gc_bases = kNaviGcBases,
          .perfmon_control = "CP_PERFMON_CNTL",
          .forms = {kStream, kLeastRecentlyUsed, kLeastRecentlyUsed, true, 16},
          .token_filters = &kGfx11Tokens,
          .quirks = kHasWgps | kVmidEnables | kCountsComputeVmids | quirks};
}

}  // namespace

std::string block_name(uint32_t id) {
  return id < std::size(kBlockNames) && !kBlockNames[id].empty() ? text(kBlockNames[id])
                                                                 : text("number ", id);
}

constexpr Family kGfx9{.blocks = kGfx9Blocks,
                       .gc_bases = kVegaGcBases,
                       .athub_bases = kVegaAthubBases,
                       .athub_header = "athub_1_0",
                       .perfmon_control = "CP_PERFMON_CNTL",
                       .forms = kGfx9Forms,
                       .quirks = kGatedPerfmonClock | kSwapsTraceBuffers};

// No public source gives the bases of this ATHUB, so its blocks need IP discovery.
constexpr Family kGfx94{.blocks = kGfx9Blocks,
                        .gc_bases = kVegaGcBases,
                        .athub_header = "athub_1_8_0",
                        .perfmon_control = "CP_PERFMON_CNTL",
                        .forms = kGfx9Forms,
                        .quirks = kGatedPerfmonClock | kSwapsTraceBuffers | kManyXccs,
                        .streaming = &kGfx94Streams};

constexpr Family kGfx10{.blocks = kGfx10Blocks,
                        .gc_bases = kNaviGcBases,
                        .perfmon_control = "CP_PERFMON_CNTL",
                        .forms = {kStream, kLeastRecentlyUsed, kLeastRecentlyUsed, true, 4},
                        .token_filters = &kGfx10Tokens,
                        .quirks = kHasWgps | kAlwaysReadsGrbm | kUnflushedTraceStatus};

constexpr Family kGfx11 = rdna3(kAbsoluteTracePointer);
constexpr Family kGfx115 = rdna3(0);

constexpr Family kGfx12{.blocks = kGfx12Blocks,
                        .gc_bases = kNaviGcBases,
                        .athub_bases = kNaviAthubBases,
                        .athub_header = "athub_4_1_0",
                        .perfmon_control = "CP_CP_PERFMON_CNTL",
                        .forms = {kLastUse, kLastUse, kLastUse, true, 4},
                        .token_filters = &kGfx12Tokens,
                        .quirks = kHasWgps | kVmidEnables | kSamplesOnStop | kPrivilegedTrace |
                                  kTraceFinishEvent | kSwapsTraceBuffers,
                        .streaming = &kGfx12Streams};

}  // namespace aqlprof::hw
