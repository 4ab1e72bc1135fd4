#include <gmock/gmock.h>

#include <set>

#include "library/hw/chip.h"
#include "library/hw/message.h"
#include "library/pm4/disassemble.h"
#include "library/pmc/packets.h"

namespace aqlprof::hw {
namespace {

using testing::HasSubstr;

TEST(Tables, EveryTargetHasEachBlockOfItsFamilyWithRegistersOfItsOwn) {
  for (const Target& row : targets()) {
    const Chip chip(row, row.typical_topology, {.athub_bases = {0xC20, 0x2408C00}});
    std::set<uint32_t> selects;
    for (const BlockSpec& spec : row.family.blocks) {
      const bool removed = std::ranges::any_of(row.variant.instances, [&](const InstanceCount& count) {
        return count.block == spec.id && count.instances == 0;
      });
      if (removed || spec.id == kSqCs) continue;
      for (const CounterRegisters& counter : chip.block(spec.id).counter_registers) {
        EXPECT_TRUE(selects.insert(counter.select).second) << row.name << " " << spec.name;
        EXPECT_EQ(chip.registers.at(counter.select)->fields.front().mask, counter.max_event);
        EXPECT_GE(counter.max_event, 63U);
      }
    }
  }
}

TEST(Tables, RelativesTakeTheirOwnAddresses) {
  const auto address = [](const char* name, const char* reg) {
    return register_map(target(name))[reg].address;
  };
  EXPECT_EQ(address("gfx902", "GCEA_PERFCOUNTER_RSLT_CNTL"), 0x2AFBU);
  EXPECT_EQ(address("gfx904", "GCEA_PERFCOUNTER_RSLT_CNTL"), 0x2700U);
  EXPECT_EQ(address("gfx1010", "GCEA_PERFCOUNTER0_CFG"), 0x2706U);
  EXPECT_EQ(address("gfx1031", "GCEA_PERFCOUNTER0_CFG"), 0xDA03U);
  EXPECT_EQ(address("gfx90a", "MC_VM_L2_PERFCOUNTER0_CFG"), 0xDD4CU);
  EXPECT_EQ(address("gfx942", "MC_VM_L2_PERFCOUNTER0_CFG"), 0xDD46U);
}

TEST(Tables, TheDriversVersionGivesTheName) {
  EXPECT_EQ(target_name(90010), "gfx90a");
  EXPECT_EQ(target_name(90402), "gfx942");
  EXPECT_EQ(target_name(110501), "gfx1151");
}

TEST(Tables, IoDieBlocksAreReachedFromXcc0AtDiscoveredBases) {
  const Chip chip(target("gfx942"), {8, 32, 1, 304}, {.athub_bases = {0xC20, 0x2408C00}});
  const pmc::Event events[] = {{.id = 4, .block = kSq}, {.instance = 2, .id = 5, .block = kRpb}};
  const pmc::Plan plan(chip, events);
  EXPECT_EQ(plan.samples(), 33U);
  pm4::Writer out(chip);
  pmc::write_read(out, plan, 0x1000);
  EXPECT_THAT(pm4::disassemble(out.words(), chip.registers),
              HasSubstr("XCC 0 runs the next 18 dwords\n"
                        "      5    COPY_DATA        RPB_PERFCOUNTER_RSLT_CNTL of I/O die 2 = 0x0\n"
                        "     11    COPY_DATA        [0x1100] = RPB_PERFCOUNTER_LO of I/O die 2\n"));
  EXPECT_EQ(pm4::join(out.words()[13], out.words()[14]), 0x182408C8EU);
}

TEST(Tables, WgpBlocksAreRefusedIfItIsUnknownWhichWgpsAreFusedOff) {
  const Chip chip(target("gfx1100"), {1, 6, 2, 84}, {.ambiguous_wgps = true});
  EXPECT_EQ(chip.block(kGl2c).name, "GL2C");
  EXPECT_THAT([&] { chip.block(kSq); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("with its PCI address")));
}

}  // namespace
}  // namespace aqlprof::hw
