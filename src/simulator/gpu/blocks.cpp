#include "simulator/gpu/blocks.h"

#include <array>

namespace aqlprof::sim::gpu {

std::span<const Block> all_blocks() {
  using enum Generation;
  using enum Level;
  // An instance count is the largest in the generation. A chip whose header lacks the registers of a
  // block does not have it.
  static constexpr auto kBlocks = std::to_array<Block>({
      {"CPC", 0, "CPC_PERFCOUNTER", kGfx9, kGfx12, kXcc},
      {"CPF", 1, "CPF_PERFCOUNTER", kGfx9, kGfx12, kXcc},
      {"GDS", 2, "GDS_PERFCOUNTER", kGfx9, kGfx11, kXcc},
      {"GRBM", 3, "GRBM_PERFCOUNTER", kGfx9, kGfx12, kXcc},
      {"GRBM_SE", 4, "GRBM_SE#_PERFCOUNTER", kGfx9, kGfx9, kXcc},
      {"SPI", 5, "SPI_PERFCOUNTER", kGfx9, kGfx12, kEngine},
      {"SQ", kSqBlock, "SQ_PERFCOUNTER", kGfx9, kGfx10, kEngine},
      {"SQ", kSqBlock, "SQ_PERFCOUNTER", kGfx11, kGfx12, kWgp},
      {"SX", 9, "SX_PERFCOUNTER", kGfx9, kGfx11, kEngine},
      {"TA", 10, "TA_PERFCOUNTER", kGfx9, kGfx11, kEngine, kOnePerCu},
      {"TA", 10, "TA_PERFCOUNTER", kGfx12, kGfx12, kWgp, 2},
      {"TCA", 11, "TCA_PERFCOUNTER", kGfx9, kGfx9, kXcc, 2},
      {"TCC", 12, "TCC_PERFCOUNTER", kGfx9, kGfx9, kXcc, 32},
      {"TCP", 13, "TCP_PERFCOUNTER", kGfx9, kGfx9, kEngine, kOnePerCu},
      {"TCP", 13, "TCP_PERFCOUNTER", kGfx10, kGfx11, kArray, kOnePerCu},
      {"TCP", 13, "TCP_PERFCOUNTER", kGfx12, kGfx12, kWgp, 2},
      {"TD", 14, "TD_PERFCOUNTER", kGfx9, kGfx11, kEngine, kOnePerCu},
      {"TD", 14, "TD_PERFCOUNTER", kGfx12, kGfx12, kWgp, 2},
      {"MCVML2", 19, "MC_VM_L2_PERFCOUNTER", kGfx9, kGfx9, kXcc},
      {"ATC", 21, "ATC_PERFCOUNTER", kGfx9, kGfx9, kIoDie},
      {"ATCL2", 22, "ATC_L2_PERFCOUNTER", kGfx9, kGfx9, kXcc},
      {"GCEA", 23, "GCEA_PERFCOUNTER", kGfx9, kGfx11, kXcc, 32},
      {"GCEA", 23, "GC_EA_CPWD_PERFCOUNTER", kGfx12, kGfx12, kXcc, 36},
      {"RPB", 24, "RPB_PERFCOUNTER", kGfx9, kGfx12, kIoDie},
      {"SDMA", 25, "SDMA0_PERFCOUNTER", kGfx12, kGfx12, kXcc},
      {"SDMA", 25, "SDMA1_PERFCOUNTER", kGfx12, kGfx12, kXcc, kUnindexed, 1},
      {"GL1A", 26, "GL1A_PERFCOUNTER", kGfx10, kGfx12, kArray, 1},
      {"GL1C", 27, "GL1C_PERFCOUNTER", kGfx10, kGfx12, kArray, 4},
      {"GL2A", 28, "GL2A_PERFCOUNTER", kGfx10, kGfx12, kXcc, 4},
      {"GL2C", 29, "GL2C_PERFCOUNTER", kGfx10, kGfx12, kXcc, 32},
      {"GCR", 30, "GCR_PERFCOUNTER", kGfx10, kGfx12, kXcc},
      {"GUS", 31, "GUS_PERFCOUNTER", kGfx10, kGfx11, kXcc},
      {"CPG", 40, "CPG_PERFCOUNTER", kGfx12, kGfx12, kXcc},
      {"RLC", 41, "RLC_PERFCOUNTER", kGfx12, kGfx12, kXcc},
      {"CHA", 42, "CHA_PERFCOUNTER", kGfx12, kGfx12, kXcc},
      {"CHC", 43, "CHC_PERFCOUNTER", kGfx12, kGfx12, kXcc, 4},
      {"GC_UTCL1", 47, "UTCL1_PERFCOUNTER", kGfx12, kGfx12, kEngine, 2},
      {"GC_UTCL2", 48, "GCUTCL2_PERFCOUNTER", kGfx12, kGfx12, kXcc},
      {"GC_VML2", 49, "GCMC_VM_L2_PERFCOUNTER", kGfx12, kGfx12, kXcc},
      {"GC_VML2_SPM", 50, "GCVML2_PERFCOUNTER2_", kGfx12, kGfx12, kXcc},
      {"GCEA_SE", 51, "GC_EA_SE_PERFCOUNTER", kGfx12, kGfx12, kEngine, 8},
      {"GRBMH", 52, "GRBMH_PERFCOUNTER", kGfx12, kGfx12, kEngine},
      {"SQG", 53, "SQG_PERFCOUNTER", kGfx11, kGfx12, kEngine},
  });
  return kBlocks;
}

const Block* find_block(Generation generation, std::string_view name, uint32_t instance) {
  if (name == "SQ_CS") name = "SQ";
  const Block* found = nullptr;
  for (const Block& block : all_blocks()) {
    if (block.name == name && block.exists_on(generation) && block.first_instance <= instance) found = &block;
  }
  return found;
}

}  // namespace aqlprof::sim::gpu
