#include "library/api/harness.h"
#include "library/hw/message.h"
#include "library/trace/settings.h"

namespace aqlprof::test {
namespace {

using namespace trace;
using Registers = std::map<std::string, uint32_t>;

constexpr uint32_t kMiB = 1 << 20;
constexpr uint32_t kGfx9Full = 1U << 31;

struct Traced {
  Traced(const Gpu& gpu, const std::vector<Parameter>& parameters, int calls_until_failure = -1)
      : gpu(gpu), arena{.calls_until_failure = calls_until_failure} {
    const auto* list = reinterpret_cast<const aqlprofile_att_parameter_t*>(parameters.data());
    status = aqlprofile_att_create_packets(&handle, &packets, {gpu.agent, list, uint32_t(parameters.size())},
                                           Arena::allocate, Arena::release, Arena::copy, &arena);
  }
  ~Traced() { aqlprofile_att_delete_packets(handle); }

  uint64_t buffer(size_t number = 0) const {
    return reinterpret_cast<uintptr_t>(arena.given.at(1 + number).memory);
  }

  // Runs a packet while the registers, named without their prefix, have these values. The rest are 0.
  void run(const Packet& packet, Registers values) const {
    gpu.run(packet, [&](const RegisterRead& read) { return values[read.name.substr(16)]; });
  }

  hsa_status_t collect(const Registers& values) {
    run(packets.stop_packet, values);
    chunks.clear();
    return aqlprofile_att_iterate_data(
        handle,
        [](uint32_t engine, void* bytes, uint64_t size, void* self) {
          auto& trace = *static_cast<Traced*>(self);
          trace.chunks.push_back(text(engine, ": ", size));
          trace.last_address = reinterpret_cast<uintptr_t>(bytes);
          if (size >= 8) std::memcpy(&trace.first_word, bytes, 8);
          return trace.answer;
        },
        this);
  }

  Gpu gpu;
  Arena arena;
  aqlprofile_handle_t handle{};
  aqlprofile_att_control_aql_packets_t packets{};
  hsa_status_t status;
  hsa_status_t answer = kOk;
  Lines chunks;
  uint64_t first_word = 0, last_address = 0;
};

TEST(Trace, Gfx9StartsOneEngineAndThenWritesItsMarkersToAll) {
  const Traced trace(Gpu("gfx90a"),
                     {{kBufferSize, 8 * kMiB}, {kEngineMask, 2}, {kTargetCu, 1}, {kTimestamps, 2}});
  const uint64_t page = trace.buffer() / 4096 + 1;
  EXPECT_THAT(
      trace.gpu.lines(trace.packets.start_packet),
      ElementsAre("GRBM_GFX_INDEX = 0xe0000000", "CS_PARTIAL_FLUSH", "SQ_THREAD_TRACE_MASK = 0xcf81",
                  "SQ_THREAD_TRACE_TOKEN_MASK = 0xfbc6f", "SQ_THREAD_TRACE_MODE = 0x2040000",
                  "SQ_THREAD_TRACE_HIWATER = 0x6", "GRBM_GFX_INDEX = 0x40010000",
                  "SQ_THREAD_TRACE_TOKEN_MASK2 = 0xffffffff", "SQ_THREAD_TRACE_STATUS = 0x0",
                  "SQ_THREAD_TRACE_BASE = " + hex(uint32_t(page)),
                  "SQ_THREAD_TRACE_BASE2 = " + hex(page >> 32), "SQ_THREAD_TRACE_SIZE = 0x7c1",
                  "SQ_THREAD_TRACE_CTRL = 0x80000000", "CS_PARTIAL_FLUSH", "SQ_THREAD_TRACE_MODE = 0x2240000",
                  "CS_PARTIAL_FLUSH", "GRBM_GFX_INDEX = 0xe0000000",
                  "SQ_THREAD_TRACE_USERDATA_2 = 0x434f5200", "SQ_THREAD_TRACE_USERDATA_2 = 0x80201"));
  const Lines stop = trace.gpu.lines(trace.packets.stop_packet);
  EXPECT_THAT(only(stop, "until"), ElementsAre("until SQ_THREAD_TRACE_STATUS & 0x40000000 == 0x0"));
  EXPECT_THAT(stop, Contains("flush 8388608 bytes"));
}

TEST(Trace, AgentInformationGivesTheClockAndTheCounterInterval) {
  const Traced trace(Gpu("gfx90a"), {{kCounter, 0x30000004}, {kCounterPeriod, 2}});
  const Lines start = trace.gpu.lines(trace.packets.start_packet);
  // 100,000 kHz; (1 + 13 CUs) * 4 counters * 3.
  EXPECT_THAT(only(start, "USERDATA_2"),
              ElementsAre(testing::_, testing::_, "SQ_THREAD_TRACE_USERDATA_2 = 0x186a0006",
                          "SQ_THREAD_TRACE_USERDATA_2 = 0xa8106"));
  EXPECT_THAT(start, testing::IsSupersetOf(
                         {"SQ_PERFCOUNTER0_SELECT = 0x3000004", "SQ_PERFCOUNTER7_SELECT = 0x0",
                          "SQ_PERFCOUNTER_CTRL = 0xffff027f", "SQ_THREAD_TRACE_TOKEN_MASK = 0xffc6f"}));
}

TEST(Trace, EachRdnaGenerationGetsOnlyTheControlFieldsThatItHas) {
  const auto control = [](const char* target) {
    const Traced trace(Gpu(target), {{kEngineMask, 1}});
    return only(trace.gpu.lines(trace.packets.start_packet), "TRACE_CTRL").at(0);
  };
  EXPECT_EQ(control("gfx1010"), "SQ_THREAD_TRACE_CTRL = 0x80023f41, privileged");
  EXPECT_EQ(control("gfx1030"), "SQ_THREAD_TRACE_CTRL = 0xa0423f41, privileged");
  EXPECT_EQ(control("gfx1151"), "SQ_THREAD_TRACE_CTRL = 0xa0423941");
  EXPECT_EQ(control("gfx1201"), "SQ_THREAD_TRACE_CTRL = 0xa0405941");
}

TEST(Trace, StoppingFlushesEveryBufferThatIsSwapped) {
  for (const char* target : {"gfx90a", "gfx1201"}) {
    const Traced trace(Gpu(target), {{kBufferSize, 8 * kMiB}, {kEngineMask, 1}, {kBufferCount, 3}});
    EXPECT_THAT(trace.gpu.lines(trace.packets.stop_packet), Contains("flush 8388608 bytes").Times(3))
        << target;
  }
}

TEST(Trace, ABufferCanExceedFourGibibytes) {
  const Traced trace(Gpu("gfx942"), {{kBufferSize, 0}, {kBufferSizeHigh, 2}, {kEngineMask, 1}});
  EXPECT_EQ(trace.arena.given.at(1).bytes, 8ULL << 30);
  EXPECT_EQ(trace.arena.given.at(1).flags, 1U | 4 << 2);
  EXPECT_THAT(trace.gpu.lines(trace.packets.start_packet), Contains("SQ_THREAD_TRACE_SIZE = 0x1fffc1"));
}

TEST(Trace, Gfx9DataHasAPrefixThatNamesItsEngine) {
  Traced trace(Gpu("gfx950"), {{kBufferSize, kMiB}, {kEngineMask, 0x80000001}, {kTargetCu, 3}});
  EXPECT_EQ(trace.collect({{"WPTR", 0xC0000002}}), kOk);
  EXPECT_THAT(trace.chunks, ElementsAre("0: 72", "31: 72"));
  EXPECT_EQ(trace.first_word, 0x7C3FC011U);
}

TEST(Trace, OnlyGfx11sWritePointerIncludesTheAddress) {
  for (const std::string target : {"gfx1030", "gfx1100", "gfx1150", "gfx1201"}) {
    Traced trace(Gpu(target), {{kBufferSize, kMiB}, {kEngineMask, 1}});
    const uint32_t start = target == "gfx1100" ? trace.buffer() / 32 & 0x1FFFFFFF : 0;
    EXPECT_EQ(trace.collect({{"WPTR", start + 3}}), kOk);
    EXPECT_THAT(trace.chunks, ElementsAre("0: 96")) << target;
  }
}

TEST(Trace, AFullBufferIsDeliveredClampedAndNamed) {
  constexpr uint32_t kSlice = 97 * 4096;
  const std::tuple<const char*, Registers, uint32_t> cases[] = {
      {"gfx90a", {{"STATUS", kGfx9Full}, {"WPTR", 2}}, 8 + 64},
      {"gfx90a", {{"WPTR", 0x3FFFFFFF}}, 8 + kSlice},
      {"gfx1030", {{"WPTR", kSlice / 32 - 1}}, kSlice - 32},
      {"gfx1151", {{"WPTR", kSlice}}, kSlice},
      {"gfx1201", {{"STATUS2", 1}, {"WPTR", 2}}, 64}};
  for (const auto& [target, registers, bytes] : cases) {
    Traced trace(Gpu(target), {{kBufferSize, kMiB}, {kEngineMask, 3}});
    EXPECT_EQ(trace.collect(registers), kOutOfResources) << target;
    EXPECT_THAT(last_error(),
                testing::AllOf(HasSubstr("shader engine 0, 1 is full"), HasSubstr("enlarge the buffer")));
    EXPECT_THAT(trace.chunks, ElementsAre(text("0: ", bytes), text("1: ", bytes)));
  }
}

TEST(Trace, AMemoryErrorOutranksAFullBufferAndAVisitorsErrorOutranksBoth) {
  Traced trace(Gpu("gfx90a"), {{kBufferSize, kMiB}, {kEngineMask, 3}});
  EXPECT_EQ(trace.collect({{"STATUS", kGfx9Full | 1 << 28}}), HSA_STATUS_ERROR_EXCEPTION);
  EXPECT_EQ(trace.chunks.size(), 2U);
  trace.answer = HSA_STATUS_ERROR_INVALID_FILE;
  EXPECT_EQ(trace.collect({{"STATUS", kGfx9Full}}), HSA_STATUS_ERROR_INVALID_FILE);
  EXPECT_EQ(trace.chunks.size(), 1U);
}

TEST(Trace, RefusalsSayWhatAndWhy) {
  const std::tuple<const char*, std::vector<Parameter>, const char*> cases[] = {
      {"gfx90a",
       {{kEngineMask, 0x100}, {kBufferCount, 2}},
       "mask 0x100 selects no engine; this GPU has those of mask 0xff"},
      {"gfx90a",
       {{kEngineMask, 1}, {kBufferSize, 389119}},
       "too small for 1 shader engine(s); the limit is at least 389120"},
      {"gfx1100",
       {{kEngineMask, 1}, {kBufferSize, 1024 * kMiB}},
       "too large for 1 shader engine(s); the limit is at most 537128959"},
      {"gfx942", {{kEngineMask, 1}, {kBufferSizeHigh, 5}}, "under 16384 MiB"},
      {"gfx90a", {{14, 0}}, "parameter 14 is unknown"},
      {"gfx90a", {{kRawMask, 1}}, "parameter 2 is unknown"},
      {"gfx90a", {{kTargetCu, 16}}, "one of 0 to 15"},
      {"gfx90a", std::vector<Parameter>(9, {kCounter, 4}), "can hold 8 counters"},
      {"gfx90a", {{kCounter, 512}}, "SQ events up to 511"},
      {"gfx90a", {{kBufferCount, 0}}, "1 to 64 buffers"},
      {"gfx90a", {{kBufferCount, 2}, {kEngineMask, 3}}, "traces one shader engine"},
      {"gfx1100", {{kBufferCount, 2}, {kEngineMask, 1}}, "does not support double buffering"}};
  for (const auto& [target, parameters, reason] : cases) {
    EXPECT_NE(Traced(Gpu(target), parameters).status, kOk) << reason;
    EXPECT_THAT(last_error(), HasSubstr(reason));
  }
  EXPECT_EQ(Traced(Gpu("gfx90a"), {{kEngineMask, 1}, {kBufferSize, 389120}}).status, kOk);
  EXPECT_EQ(Traced(Gpu("gfx1100"), {{kEngineMask, 1}, {kBufferSize, 537128959}}).status, kOk);
}

TEST(Trace, OccupancyModeKeepsWavesAndMarkersOnRdna) {
  for (const auto& [target, mask] : {std::pair{"gfx1010", "0x831f032f"},
                                     {"gfx1030", "0x831f032f"},
                                     {"gfx1100", "0x831f032f"},
                                     {"gfx1201", "0x831f432f"}}) {
    const Traced trace(Gpu(target), {{kEngineMask, 1}, {kOccupancyOnly, 1}});
    EXPECT_THAT(only(trace.gpu.lines(trace.packets.start_packet), "TOKEN_MASK").at(0), HasSubstr(mask))
        << target;
  }
}

TEST(Trace, RdnaIgnoresTheCounterParameters) {
  for (const char* target : {"gfx1030", "gfx1100", "gfx1201"}) {
    const Traced trace(Gpu(target), {{kCounter, 0x10000004}, {kCounterPeriod, 1}, {kCounterCuMask, 3}});
    ASSERT_EQ(trace.status, kOk) << last_error();
    EXPECT_THAT(only(trace.gpu.lines(trace.packets.start_packet), "PERF"), IsEmpty());
  }
}

TEST(Trace, AMaskWithoutAnEngineGivesAnEmptyTrace) {
  for (const char* target : {"gfx90a", "gfx1030", "gfx1100", "gfx1201"}) {
    for (const uint32_t mask : {0, 0x100}) {
      Traced trace(Gpu(target), {{kEngineMask, mask}});
      ASSERT_EQ(trace.status, kOk) << last_error();
      EXPECT_THAT(only(trace.gpu.lines(trace.packets.start_packet), "TRACE_ENABLE"), IsEmpty());
      EXPECT_EQ(trace.collect({{"WPTR", 2}}), kOk);
      EXPECT_THAT(trace.chunks, IsEmpty());
    }
  }
}

TEST(Trace, TraceDataThatCannotBeCopiedIsAnError) {
  Traced trace(Gpu("gfx90a"), {{kBufferSize, kMiB}, {kEngineMask, 1}});
  trace.arena.calls_until_failure = 0;
  EXPECT_EQ(trace.collect({{"WPTR", 2}}), Arena::kFailure);
  EXPECT_THAT(trace.chunks, IsEmpty());
}

TEST(Trace, AFailingCallbackHasEverythingGivenBack) {
  for (int succeeding = 0; succeeding < 5; ++succeeding) {
    const Traced trace(Gpu("gfx942"), {{kBufferCount, 3}, {kEngineMask, 1}}, succeeding);
    EXPECT_EQ(trace.status, Arena::kFailure);
    EXPECT_EQ(trace.arena.live, 0);
  }
}

TEST(Trace, ACodeObjectWithALargeIdSendsItSeparately) {
  const Gpu gpu("gfx1100");
  Arena arena;
  Packet packet{};
  aqlprofile_handle_t handle;
  ASSERT_EQ(aqlprofile_att_codeobj_marker(&packet, &handle,
                                          {0x500000006, 0x100000002, 0x300000004, gpu.agent, 0, 1},
                                          Arena::allocate, Arena::release, &arena),
            kOk);
  std::string words;
  for (const std::string& line : only(gpu.lines(packet), "USERDATA_2"))
    words += line.substr(line.rfind('x') + 1) + " ";
  EXPECT_EQ(words, "204 2 304 1 104 4 404 3 504 6 604 5 4 2 ");
  aqlprofile_att_delete_packets(handle);
  EXPECT_EQ(arena.live, 0);
}

struct Swapping : Traced {
  explicit Swapping(const char* target)
      : Traced(Gpu(target), {{kBufferCount, 3}, {kEngineMask, 2}, {kBufferSize, kMiB}}) {
    std::array<Packet*, 6> places;
    for (size_t i = 0; i < places.size(); ++i) places[i] = &swaps[i];
    count = 2;
    EXPECT_EQ(aqlprofile_att_get_buffer_packets(&prefix, &query, places.data(), &count, handle, 1, 0),
              kOutOfResources);
    EXPECT_EQ(aqlprofile_att_get_buffer_packets(&prefix, &query, places.data(), &count, handle, 0, 0),
              kInvalid);
    EXPECT_EQ(aqlprofile_att_get_buffer_packets(&prefix, &query, places.data(), &count, handle, 1, 0), kOk);
  }

  aqlprofile_att_buffer_status_t ask() {
    aqlprofile_att_buffer_status_t answer{.read_offset = 77};
    EXPECT_EQ(aqlprofile_att_update_buffer_status(&answer, handle, 1, 0), kOk);
    EXPECT_EQ(answer._size, 40U);
    EXPECT_EQ(answer.read_offset, 77U);
    return answer;
  }

  uint64_t prefix = 0, count = 0;
  Packet query{};
  std::array<Packet, 6> swaps{};
};

TEST(Trace, Gfx9HandsOverEachBufferInTurnAndAskingTwiceCountsOneSwap) {
  Swapping trace("gfx942");
  EXPECT_EQ(trace.count, 3U);
  EXPECT_EQ(trace.prefix, 0x1040FA011U);
  EXPECT_FALSE(trace.ask().needs_swap);
  for (uint64_t swap = 0; swap < 4; ++swap) {
    trace.run(trace.query, {{"STATUS", kGfx9Full}, {"WPTR", 3U << 30}});
    const auto status = trace.ask();
    EXPECT_TRUE(status.needs_swap);
    EXPECT_EQ(status.num_swaps, swap);
    EXPECT_EQ(status.read_size, kMiB);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(status.data), trace.buffer(swap % 3));
    EXPECT_FALSE(trace.ask().needs_swap);
    uint64_t offset = 1;
    EXPECT_EQ(aqlprofile_att_get_read_offset(&offset, trace.handle, 1), kOk);
    EXPECT_EQ(offset, swap == 0 ? 0U : 6U);
    EXPECT_THAT(trace.gpu.lines(trace.swaps[swap % 3]),
                Contains("SQ_THREAD_TRACE_BASE = " + hex(uint32_t(trace.buffer((swap + 2) % 3) >> 12))));
  }
  EXPECT_EQ(trace.collect({{"WPTR", 2}}), kOk);
  EXPECT_THAT(trace.chunks, ElementsAre("1: 64"));
  EXPECT_EQ(trace.last_address, trace.buffer(1));
}

TEST(Trace, Gfx12AlternatesItsRegistersAndLosesNoBufferThatFilledBeforeTheStop) {
  Swapping trace("gfx1201");
  EXPECT_EQ(trace.count, 6U);
  EXPECT_EQ(trace.prefix, 0U);
  EXPECT_THAT(trace.gpu.lines(trace.swaps[3]),
              Contains("SQ_THREAD_TRACE_BUF1_BASE_LO = " + hex(uint32_t(trace.buffer(2) >> 12))));
  trace.run(trace.query, {{"STATUS2", 0x11}});
  EXPECT_TRUE(trace.ask().is_too_late);
  EXPECT_EQ(trace.collect({{"STATUS2", 2}, {"WPTR", 2}}), kOk);
  EXPECT_THAT(trace.chunks, ElementsAre("1: 1048576", "1: 64"));
  EXPECT_EQ(trace.last_address, trace.buffer(2));
}

}  // namespace
}  // namespace aqlprof::test
