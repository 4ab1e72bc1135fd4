// The trace unit, against streams written by hand. The decoder, written apart from it, reads the tokens.
#include <gmock/gmock.h>

#include <set>

#include "simulator/gpu/commands.h"
#include "simulator/gpu/decoded.h"

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kBufferSize = 4096;
constexpr uint32_t kTracedEngine = 1;

// Traces the second of two engines. That has three CUs or WGPs in each array, and a hole.
class Trace : public testing::TestWithParam<std::string> {
 protected:
  bool is(Generation generation) const { return rig.plan.generation() == generation; }
  Commands& write(const std::string& name, uint32_t value) {
    return commands.write("SQ_THREAD_TRACE_" + name, value);
  }
  uint32_t read(const std::string& name) {
    return commands.index(kTracedEngine).read("SQ_THREAD_TRACE_" + name);
  }

  void give_buffer(uint32_t number, const void* memory) {
    const uint64_t pages = address_of(memory) >> 12;
    const std::string name = "BUF" + std::to_string(number);
    if (is(Generation::kGfx9)) {
      write("BASE", pages);
      write("BASE2", pages >> 32);
      write("SIZE", 1);
    } else if (is(Generation::kGfx12)) {
      write(name + "_BASE_LO", pages);
      write(name + "_BASE_HI", pages >> 32);
      write(name + "_SIZE", 1);
    } else {
      write(name + "_BASE", pages);
      write(name + "_SIZE", 1 << 8 | pages >> 32);
    }
  }

  // Processor 0 is traced in detail, on SIMD 1. A second buffer turns double buffering on.
  Commands& start(const void* first, const void* second = nullptr) {
    commands.index(kTracedEngine);
    give_buffer(0, first);
    if (is(Generation::kGfx9)) {
      write("MASK", 0x200);
      write("TOKEN_MASK", 0xFFFF);
      write("CTRL", 1U << 31);
      write("MODE", 0x240000 | (second ? 1U << 31 : 0));
    } else {
      write("MASK", 0x10001);
      write("TOKEN_MASK", 0);
      write("WPTR", 0);
      write("CTRL", second ? 0x21 : 1);
      commands.write("COMPUTE_THREAD_TRACE_ENABLE", 1);
    }
    if (second) give_buffer(1, second);
    return commands.broadcast();
  }

  void stop() { write(is(Generation::kGfx9) ? "MODE" : "CTRL", 0).run(); }

  bool full() {
    if (GetParam() == "gfx1010") return read("DROPPED_CNTR") != 0;  // it has no STATUS2
    return is(Generation::kGfx9) ? read("STATUS") >> 31 : read("STATUS2") & 3;
  }

  uint32_t bytes_written() {
    const bool absolute = GetParam() == "gfx1100";
    return (read("WPTR") - (absolute ? address_of(buffer) / 32 : 0)) % (1 << 29) * 32;
  }

  Rig rig{GetParam().starts_with("gfx9") ? uniform(GetParam(), 1, 2, 1, 0b1101)
                                         : uniform(GetParam(), 1, 2, 2, 0b11'11'00'11)};
  Commands commands{rig};
  const uint8_t* buffer = reinterpret_cast<uint8_t*>(rig.allocate(kBufferSize));
};

TEST_P(Trace, HoldsTheWavesAndMarkersBetweenStartAndStop) {
  rig.dispatch(1000);
  start(buffer).run();
  write("USERDATA_2", 0x434F5200).run();
  rig.dispatch(2 * 24 + 1);
  commands.index(0);
  write("USERDATA_2", 0x77).broadcast().run();
  stop();
  rig.dispatch(1000);

  const Decoded trace(GetParam(), {buffer, bytes_written()});
  EXPECT_EQ(trace.damage, "");
  EXPECT_FALSE(full());
  ASSERT_EQ(trace.markers.size(), 1) << "the other was for engine 0";
  EXPECT_EQ(trace.markers[0].kind, decode::MarkerKind::kSignature);

  ASSERT_EQ(trace.waves.size(), 24);
  std::set<std::array<uint32_t, 3>> simds;
  for (const decode::Wave& wave : trace.waves) {
    simds.insert({wave.sa, wave.cu, wave.simd});
    EXPECT_GE(wave.end, wave.start + 64);
    EXPECT_TRUE(wave.sa != 0 || wave.cu != 1) << "fused off";
  }
  EXPECT_EQ(simds.size(), is(Generation::kGfx9) ? 12 : 24);
  const uint32_t detailed_waves = 24 / simds.size();
  EXPECT_EQ(trace.instructions(decode::InstructionClass::kValu), 2 * detailed_waves);
  EXPECT_EQ(trace.instructions(decode::InstructionClass::kVmem), 2 * detailed_waves);
  EXPECT_EQ(trace.instructions(decode::InstructionClass::kSalu), detailed_waves);
  EXPECT_EQ(trace.instructions(decode::InstructionClass::kSmem), detailed_waves);
}

TEST_P(Trace, ObeysTheTokenMask) {
  start(buffer);
  write("TOKEN_MASK", is(Generation::kGfx9) ? 1 << 3 | 1 << 6 : 0x7EF).run();
  write("USERDATA_2", 0x434F5200).run();
  rig.dispatch(100);
  stop();
  const Decoded trace(GetParam(), {buffer, bytes_written()});
  EXPECT_EQ(trace.waves.size(), 50);
  EXPECT_THAT(trace.summary.instructions, testing::Each(0));
  EXPECT_THAT(trace.markers, testing::IsEmpty());
}

TEST_P(Trace, StopsWhenTheBufferIsFull) {
  start(buffer).run();
  rig.dispatch(4'000'000'000);
  stop();
  EXPECT_TRUE(full());
  EXPECT_EQ(bytes_written(), is(Generation::kGfx9) ? kBufferSize : kBufferSize - 32);
  EXPECT_GT(Decoded(GetParam(), {buffer, bytes_written()}).waves.size(), 300);

  start(buffer).run();
  rig.dispatch(2);
  stop();
  EXPECT_FALSE(full());
  EXPECT_EQ(Decoded(GetParam(), {buffer, bytes_written()}).waves.size(), 1);
}

TEST_P(Trace, RefusesABufferThatIsNotAllMapped) {
  EXPECT_THAT(start(rig.allocate(kBufferSize - 1)).fault(),
              testing::AllOf(testing::HasSubstr("the trace buffer"), testing::HasSubstr("overruns")));
}

TEST_P(Trace, RefusesTwoAtOnce) {
  start(buffer).run();
  EXPECT_THAT(start(buffer).fault(2), testing::HasSubstr("two traces at once"));
}

INSTANTIATE_TEST_SUITE_P(Generations, Trace,
                         testing::Values("gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"));

class DoubleBuffered : public Trace {
 protected:
  const std::array<const uint8_t*, 2> ring = {buffer, reinterpret_cast<uint8_t*>(rig.allocate(kBufferSize))};
};

TEST_P(DoubleBuffered, WavesStallUntilTheHostSwaps) {
  start(ring[0], ring[1]).run();
  const DispatchId dispatch = rig.begin(20'000);
  std::vector<uint8_t> bytes;
  uint32_t swaps = 0;
  while (!rig.device.end_dispatch(dispatch)) {
    ASSERT_TRUE(full());
    const uint8_t* retired = ring[swaps % 2];
    commands.index(kTracedEngine);
    give_buffer(swaps++ % 2, retired);
    commands.broadcast().run();
    // The buffer is the GPU's again, but there is time to copy it.
    (void)rig.device.end_dispatch(dispatch);
    bytes.insert(bytes.end(), retired, retired + kBufferSize);
  }
  stop();
  EXPECT_FALSE(full());
  bytes.insert(bytes.end(), ring[swaps % 2], ring[swaps % 2] + bytes_written());

  const Decoded trace(GetParam(), bytes);
  EXPECT_GE(swaps, 10);
  EXPECT_EQ(trace.damage, "");
  EXPECT_EQ(trace.waves.size(), 10'000);
}

TEST_P(DoubleBuffered, WavesGoOnInTheEndIfTheHostNeverSwaps) {
  start(ring[0], ring[1]).run();
  const DispatchId dispatch = rig.begin(20'000);
  EXPECT_FALSE(rig.device.end_dispatch(dispatch));
  rig.now += 900'000'000;
  EXPECT_FALSE(rig.device.end_dispatch(dispatch));
  rig.now += 100'000'000;
  EXPECT_TRUE(rig.device.end_dispatch(dispatch));
  EXPECT_TRUE(full());
  if (is(Generation::kGfx12)) {
    EXPECT_EQ(read("STATUS2"), 0x11) << "BUF0_FULL, and packets lost";
  }
}

INSTANTIATE_TEST_SUITE_P(Generations, DoubleBuffered, testing::Values("gfx942", "gfx1201"));

}  // namespace
}  // namespace aqlprof::sim::gpu
