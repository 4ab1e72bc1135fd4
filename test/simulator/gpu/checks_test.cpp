// Each of the simulator's checks, proved with a broken stream.
#include <gmock/gmock.h>

#include <array>

#include "simulator/gpu/commands.h"

namespace aqlprof::sim::gpu {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Checks : testing::Test {
  Rig rig{uniform("gfx942", 2, 4, 1, 0xFF)};
  Commands commands{rig};
  uint32_t* memory = rig.allocate(8);
};

TEST_F(Checks, SoundCommandsPass) {
  commands.packet(Commands::kNop, {}).packet(Commands::kNop, {1, 2, 3}).wait_for_idle();
  EXPECT_EQ(commands.index(3).copy(commands.address("SQ_PERFCOUNTER0_LO"), memory).broadcast().fault(), "");
}

TEST_F(Checks, UnknownPacket) {
  EXPECT_THAT(commands.wait_for_idle().packet(0xEE, {0}).fault(),
              AllOf(HasSubstr("unknown packet: opcode 0xee"), HasSubstr("at dword 2 ")));
  EXPECT_THAT(commands.raw({0x12345678}).fault(), HasSubstr("unknown packet: not of type 3"));
  EXPECT_THAT(commands.packet(Commands::kEventWrite, {0x16}).fault(), HasSubstr("unknown event 0x16"));
  EXPECT_THAT(commands.packet(Commands::kCopyData, {0x3, 0, 0, 0, 0}).fault(), HasSubstr("unknown source 3"));
  EXPECT_THAT(commands.packet(Commands::kCopyData, {0x305, 0, 0, 0, 0}).fault(),
              HasSubstr("unknown destination 3"));
  EXPECT_THAT(commands.packet(Commands::kWaitRegMem, {7, 0xC33A, 0, 0, 0, 0}).fault(),
              HasSubstr("unknown comparison 7"));
}

TEST_F(Checks, PacketOfTheWrongLength) {
  EXPECT_THAT(commands.packet(Commands::kCopyData, {5, 0}).fault(), HasSubstr("a body of 2 dwords"));
  // This is ACQUIRE_MEM as gfx10 has it.
  EXPECT_THAT(commands.packet(Commands::kAcquireMem, {0, 0, 0, 0, 0, 0, 0}).fault(),
              HasSubstr("a body of 7 dwords"));
}

TEST_F(Checks, VendorPacket) {
  const uint64_t address = address_of(memory);
  memory[0] = 0xC0004600;
  memory[1] = 0x407;
  const std::array<uint32_t, 16> sound = {
      1 << 16,     0xC0023F00, static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32),
      1 << 23 | 2, 10};
  EXPECT_NO_THROW(rig.device.run_packet(1, sound.data()));
  for (const int word : {0, 1, 4, 5}) {
    auto broken = sound;
    broken[word] = 2;
    EXPECT_THAT([&] { rig.device.run_packet(1, broken.data()); },
                ThrowsMessage<Fault>(HasSubstr("unknown vendor packet")));
  }
}

TEST_F(Checks, UnknownRegister) {
  EXPECT_THAT(commands.write(0xC123, 1).fault(),
              AllOf(HasSubstr("unknown register 0xc123"), HasSubstr("SET_UCONFIG_REG")));
  EXPECT_THAT(commands.copy(0x338, memory).fault(), HasSubstr("unknown register 0x338"));
  // The graphics core is not on an I/O die.
  EXPECT_THAT(commands.copy(commands.address("SQ_PERFCOUNTER0_LO") | uint64_t{1} << 32, memory).fault(),
              HasSubstr("unknown register 0x10000d1c0"));
}

TEST_F(Checks, RangeThatOverruns) {
  EXPECT_THAT(commands.raw({0xC0044000, 5}).fault(), HasSubstr("the packet overruns the command buffer"));
  EXPECT_THAT(commands.packet(Commands::kPredExec, {1 << 24 | 3}).wait_for_idle().fault(),
              HasSubstr("the PRED_EXEC range overruns the command buffer"));
  EXPECT_THAT(commands.packet(Commands::kPredExec, {1 << 24 | 1}).wait_for_idle().fault(),
              HasSubstr("overruns its PRED_EXEC range"));
  EXPECT_THAT(commands.packet(Commands::kSetShReg, {0x3FF, 0, 0}).fault(),
              HasSubstr("the registers overrun"));
  EXPECT_THAT([&] { rig.device.run(1, address_of(memory), 3); },
              ThrowsMessage<Fault>(HasSubstr("overruns its allocation")));
}

TEST_F(Checks, Predicates) {
  EXPECT_THAT(commands.wait_for_idle().only_on(0).only_on(0).fault(), HasSubstr("inside a PRED_EXEC range"));
  EXPECT_THAT(commands.wait_for_idle().only_on(2).fault(), HasSubstr("an XCC which this chip does not have"));
}

TEST_F(Checks, AddressNotMappedForThisGpu) {
  Rig other(uniform("gfx942", 1, 1, 1, 1));
  const uint32_t* foreign = other.allocate(8);
  const uint32_t counter = commands.address("SQ_PERFCOUNTER0_LO");
  EXPECT_THAT(commands.copy(counter, foreign).fault(),
              AllOf(HasSubstr("is not mapped for this GPU"), HasSubstr("SQ_PERFCOUNTER0_LO")));
  EXPECT_THAT(commands.copy(counter, memory + 2).fault(), HasSubstr("is not mapped for this GPU"));
  EXPECT_THAT([&] { rig.device.run(1, address_of(foreign), 2); },
              ThrowsMessage<Fault>(HasSubstr("is not mapped for this GPU")));
}

TEST_F(Checks, AddressNotAligned) {
  EXPECT_THAT(commands.copy(0xD1C0, reinterpret_cast<char*>(memory) + 1).fault(), HasSubstr("not aligned"));
  EXPECT_THAT([&] { rig.device.run(1, address_of(memory) + 2, 1); },
              ThrowsMessage<Fault>(HasSubstr("not aligned")));
}

TEST_F(Checks, CommandsNotExecutable) {
  EXPECT_THAT([&] { rig.device.run(1, address_of(rig.allocate(8, false)), 2); },
              ThrowsMessage<Fault>(HasSubstr("not in executable memory")));
}

TEST_F(Checks, IndexNotReturnedToBroadcast) {
  // The packet shown is the one that left broadcast.
  EXPECT_THAT(commands.wait_for_idle().index(1).wait_for_idle().fault(),
              AllOf(HasSubstr("not returned to broadcast on XCC 0"), HasSubstr("at dword 2 ")));
  EXPECT_THAT(commands.broadcast().only_on(0).fault(), HasSubstr("not returned to broadcast on XCC 1"));
  EXPECT_EQ(commands.broadcast().fault(), "");
}

TEST_F(Checks, WaitThatCanNeverEnd) {
  EXPECT_EQ(commands.wait_until("SQ_THREAD_TRACE_STATUS", 1 << 30, 0).fault(), "");
  EXPECT_THAT(commands.wait_until("SQ_THREAD_TRACE_STATUS", 1 << 30, 1 << 30).fault(),
              AllOf(HasSubstr("can never end"), HasSubstr("WAIT_REG_MEM")));
  const auto wait_for_memory = [&](uint32_t value) {
    const uint64_t at = address_of(memory);
    commands.packet(Commands::kWaitRegMem,
                    {0x13, static_cast<uint32_t>(at), static_cast<uint32_t>(at >> 32), value, ~0U, 4});
    return commands.fault();
  };
  EXPECT_EQ(wait_for_memory(Rig::kDirt), "");
  EXPECT_THAT(wait_for_memory(0), HasSubstr("can never end"));
}

TEST_F(Checks, TwoProfilesAtOnce) {
  const auto start = [&]() -> Commands& {
    return commands.write("CP_PERFMON_CNTL", 0).write("CP_PERFMON_CNTL", 1);
  };
  start().run(1);
  EXPECT_THAT(start().fault(2), AllOf(HasSubstr("two profiles at once"), HasSubstr("on queue 1")));
  EXPECT_THAT(commands.write("TCC_PERFCOUNTER0_SELECT", 3).fault(1), HasSubstr("two profiles at once"));
  // A read that comes after the stop is no new profile.
  commands.write("CP_PERFMON_CNTL", 2).write("CP_PERFMON_CNTL", 0x401).run(1);
  EXPECT_EQ(start().fault(2), "");
}

TEST_F(Checks, DispatchOfNoShape) {
  EXPECT_THROW(rig.device.begin_dispatch(1, {.workgroup = {64, 0, 1}}), Fault);
}

TEST(FusedOff, ReadingAnAbsentUnitFails) {
  Rig rig(uniform("gfx1151", 1, 2, 1, 0b11'00'11));
  Commands commands(rig);
  const auto read_at = [&](uint32_t engine, uint32_t array, uint32_t wgp) {
    commands.index(engine, array, wgp << 2).copy(commands.address("SQ_PERFCOUNTER0_LO"), rig.allocate(4));
    return commands.broadcast().fault();
  };
  EXPECT_EQ(read_at(1, 0, 2), "");
  EXPECT_THAT(read_at(1, 0, 1),
              AllOf(HasSubstr("WGP 1, which is fused off"), HasSubstr("SQ_PERFCOUNTER0_LO")));
  EXPECT_THAT(read_at(1, 0, 3), HasSubstr("WGP 3, which is fused off"));
  EXPECT_THAT(read_at(0, 1, 0), HasSubstr("array 1, which this chip does not have"));
  EXPECT_THAT(read_at(2, 0, 0), HasSubstr("engine 2, array 0, which this chip does not have"));
}

TEST(Shapes, ThoseThatCannotBeModelledAreRefused) {
  const auto refusal = [](const char* cause) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
  };
  EXPECT_THAT([] { Rig rig(uniform("gfx1250", 1, 1, 1, 3)); }, refusal("no model of target gfx1250"));
  EXPECT_THAT([] { Rig rig(uniform("gfx90", 1, 1, 1, 3)); }, refusal("no model of target gfx90"));
  EXPECT_THAT([] { Rig rig(uniform("gfx942", 9, 1, 1, 3)); }, refusal("1 to 8 XCCs, not 9"));
  EXPECT_THAT([] { Rig rig(uniform("gfx942", 1, 1, 1, 0)); }, refusal("1 to 16 CUs per array, not 0"));
  EXPECT_THAT([] { Rig rig({"gfx942", 1, 2, 1, {3}}); }, refusal("1 CU masks for 2 arrays"));
}

}  // namespace
}  // namespace aqlprof::sim::gpu
