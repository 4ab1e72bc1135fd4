#include "library/pm4/disassemble.h"

#include <gtest/gtest.h>

#include "library/hw/chip.h"

namespace aqlprof::pm4 {
namespace {

TEST(Disassemble, NamesPacketsRegistersAndFieldsAndDescribesDamage) {
  const hw::RegisterMap registers = hw::register_map(hw::target("gfx942"));
  const std::pair<std::vector<uint32_t>, const char*> cases[] = {
      {{0xC0017900, 0x200, 0x60030000},
       "SET_UCONFIG_REG  GRBM_GFX_INDEX = 0x60030000 (SE_INDEX=3 SH_BROADCAST_WRITES=1 "
       "INSTANCE_BROADCAST_WRITES=1)"},
      {{0xC0017600, 0x20B, 0}, "SET_SH_REG       COMPUTE_PERFCOUNT_ENABLE = 0x0 (PERFCOUNT_ENABLE=0)"},
      {{0xC0017900, 0x1, 7}, "SET_UCONFIG_REG  register 0xc001 = 0x7"},
      {{0xC0002300, 0x05000040}, "PRED_EXEC        XCC 0,2 runs the next 64 dwords"},
      {{0xC0044000, 0x100504, 0x2AFC, 0, 0x10, 0x7F},
       "COPY_DATA        [0x7f00000010] = GCEA_PERFCOUNTER_LO, privileged, confirmed"},
      {{0xC0053C00, 3, 0xC33A, 0, 0, 1 << 30, 4},
       "WAIT_REG_MEM     until SQ_THREAD_TRACE_STATUS & 0x40000000 (BUSY=1) == 0x0"},
      {{0xC0055800, 0, 2, 0, 0x30, 0, 16}, "ACQUIRE_MEM      flush 512 bytes at 0x3000"},
      {{0xC0023F00, 0x1000, 0, 0x10800020}, "INDIRECT_BUFFER  32 dwords at 0x1000"},
      {{0xC0009900, 5}, "opcode 0x99      unknown: 0x5 (1 dwords)"},
      {{0xC0044000, 5}, "COPY_DATA        is cut off after 2 of its 6 dwords"},
      {{0xC0004000, 5}, "COPY_DATA        too short: 0x5 (1 dwords)"},
      {{0x12345678}, "0x12345678 is not a type-3 packet header"},
  };
  for (const auto& [words, line] : cases) EXPECT_EQ(describe_packet(words, registers), line);
}

TEST(Disassemble, IndentsWhatAPredicateCovers) {
  const uint32_t words[] = {0xC0002300, 0x02000002, 0xC0004600, 0x407, 0xC0004600, 0x37};
  EXPECT_EQ(disassemble("read", words, {}),
            "read: 6 dwords (24 bytes)\n"
            "      0  PRED_EXEC        XCC 1 runs the next 2 dwords\n"
            "      2    EVENT_WRITE      CS_PARTIAL_FLUSH (wait for idle)\n"
            "      4  EVENT_WRITE      THREAD_TRACE_FINISH\n");
}

}  // namespace
}  // namespace aqlprof::pm4
