#include "profiler/decode/each_generation.h"

namespace aqlprof::decode {
namespace {

using enum MarkerKind;

Marker user_marker(std::uint32_t channel, std::uint64_t value) {
  return {.kind = kUser, .value = value, .channel = channel};
}

Trace& describe_code_object(Trace& trace) {
  return trace.pair(2, 0x5000).pair(3, 0x7F).pair(1, 0x300).pair(4, 1);
}

Marker loaded(std::uint64_t id, bool from_start) {
  return {.kind = kCodeObjectLoad,
          .value = id,
          .address = 0x7F'00005000,
          .size = 0x1'00000300,
          .from_start = from_start};
}

struct Markers : EachGeneration {};
INSTANTIATE_TEST_SUITE_P(, Markers, testing::ValuesIn(kGenerations), testing::PrintToStringParamName());

TEST_P(Markers, SignatureAndAgentInformation) {
  trace.wait(8).signature().write(0xC342, 6 | 100000 << 12).write(0xC342, 0x106 | 448 << 12);
  EXPECT_THAT(decoded(trace).markers,
              ElementsAre(Marker{kSignature, 8}, Marker{kClockFrequency, 8, 100'000'000},
                          Marker{kCounterInterval, 8, 448}));
}

TEST_P(Markers, CodeObjectsLoadAndUnload) {
  describe_code_object(trace.signature()).pair(0, 9 << 2 | 2).wait(4).pair(0, 9 << 2 | 1);
  EXPECT_THAT(decoded(trace).markers,
              ElementsAre(Marker{kSignature}, loaded(9, true), Marker{kCodeObjectUnload, 4, 9}));
}

TEST_P(Markers, CodeObjectIdsHave64Bits) {
  describe_code_object(trace.signature()).pair(5, 7).pair(6, 8).pair(0, 0).pair(5, 1).pair(6, 2).pair(0, 1);
  EXPECT_THAT(decoded(trace).markers, ElementsAre(Marker{kSignature}, loaded(0x8'00000007, false),
                                                  Marker{kCodeObjectUnload, 0, 0x2'00000001}));
}

TEST_P(Markers, UserMarkersAreNotMistakenForCodeObjectsOrHeaders) {
  trace.signature().pair(0, 41).pair(1, 0x434F5200).pair(2, 4).pair(3, 5).pair(0, 6).pair(2, 7);
  describe_code_object(trace).pair(0, 4).pair(3, 8);
  EXPECT_THAT(decoded(trace).markers,
              ElementsAre(Marker{kSignature}, user_marker(0, 41), user_marker(1, 0x434F5200),
                          user_marker(2, 4), user_marker(3, 5), user_marker(0, 6), user_marker(2, 7),
                          loaded(1, false), user_marker(3, 8)));
}

TEST_P(Markers, WordsOfOtherProfilersStayRaw) {
  trace.write(0xC342, 4).write(0xC343, 5).write(0xC344, 6).write(0xC33F, 7);
  EXPECT_THAT(decoded(trace).markers, ElementsAre(Marker{.kind = kUserData, .value = 4, .channel = 2},
                                                  Marker{.kind = kUserData, .value = 5, .channel = 3}));
}

TEST_P(Markers, LostDataEndsAnOpenPair) {
  trace.signature().write(0xC342, 0x104).loss().pair(2, 3);
  EXPECT_THAT(decoded(trace).markers, ElementsAre(Marker{kSignature}, user_marker(2, 3)));
}

TEST(RealTime, Gfx9CarriesIntoTheHighHalf) {
  Trace trace(Generation::kGfx9);
  trace.signature().write(0xC343, 5).write(0xC343, 0xFFFFFFF0).write(0xC343, 2).wait(4).write(0xC343, 0x10);
  EXPECT_THAT(decoded(trace).markers, ElementsAre(Marker{kSignature}, Marker{kRealTime, 4, 0x3'00000010}));
}

TEST(RealTime, LaterGenerationsHaveATokenThatTakesNoTime) {
  for (const Trace& trace : {Trace(Generation::kGfx10).wait(3).token(64, 0x8001 | 777 << 16),
                             Trace(Generation::kGfx11).wait(3).token(48, 0x201 | 777 << 12),
                             Trace(Generation::kGfx12).wait(3).token(64, 0x81 | 777 << 12)}) {
    EXPECT_THAT(decoded(trace).markers, ElementsAre(Marker{kRealTime, 3, 777}));
    EXPECT_EQ(decoded(trace).summary.cycles, 3U);
  }
}

}  // namespace
}  // namespace aqlprof::decode
