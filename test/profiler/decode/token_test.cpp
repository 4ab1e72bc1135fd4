#include <map>
#include <random>

#include "profiler/decode/each_generation.h"

namespace aqlprof::decode {
namespace {

using enum Generation;
using Mix = std::map<std::string_view, std::uint64_t>;

Mix mix_of(const Trace& trace) {
  Mix mix;
  const Summary summary = decoded(trace).summary;
  for (std::size_t i = 0; i < summary.instructions.size(); ++i) {
    if (summary.instructions[i] != 0) mix[kInstructionClassNames[i]] = summary.instructions[i];
  }
  return mix;
}

struct Tokens : EachGeneration {};
INSTANTIATE_TEST_SUITE_P(, Tokens, testing::ValuesIn(kGenerations), testing::PrintToStringParamName());

TEST_P(Tokens, WavesHaveTheirPlaceAndTimes) {
  const std::uint32_t cus = GetParam() == kGfx9 || GetParam() == kGfx12 ? 16 : 8;
  const Trace::Slot first{0, cus - 1, 1, 9}, second{1, 2, 3, 4};
  const Findings found = decoded(trace.wait(40).start(first).wait(8).wave(second, 100).wait(2000).end(first));

  EXPECT_THAT(found.waves, ElementsAre(Wave{1, cus + 2, 3, 4, 48, 148}, Wave{0, cus - 1, 1, 9, 40, 2148}));
  EXPECT_THAT(found.occupancy,
              ElementsAre(std::pair{40, 1}, std::pair{48, 2}, std::pair{148, 1}, std::pair{2148, 0}));
  EXPECT_THAT(found.notices, IsEmpty());
  EXPECT_EQ(found.summary.generation, GetParam());
  EXPECT_EQ(found.summary.peak_waves, 2U);
  EXPECT_EQ(found.summary.first_start, 40U);
  EXPECT_EQ(found.summary.last_end, 2148U);
  EXPECT_EQ(found.summary.shortest_wave, 100U);
  EXPECT_EQ(found.summary.longest_wave, 2108U);
  EXPECT_EQ(found.summary.wave_cycles, 2208U);
}

TEST_P(Tokens, HalfWavesAreOnlyCounted) {
  const Findings found = decoded(trace.end({.cu = 1}).start({}).wait(4).wave({}, 8));
  EXPECT_THAT(found.waves, ElementsAre(Wave{0, 0, 0, 0, 4, 12}));
  EXPECT_EQ(found.summary.waves_without_start, 1U);
  EXPECT_EQ(found.summary.waves_without_end, 1U);
}

TEST_P(Tokens, SavingAWaveDoesNotStartAnother) {
  const Findings found = decoded(trace.start({}).wait(8).start({}, 66).wait(8).end({}));
  EXPECT_THAT(found.waves, ElementsAre(Wave{0, 0, 0, 0, 0, 16}));
  EXPECT_EQ(found.summary.waves_without_end, 0U);
}

TEST_P(Tokens, PiecesOfAnySizeGiveTheSameResult) {
  std::mt19937 random(1);
  trace.signature();
  for (std::uint32_t i = 0; i < 3000; ++i) {
    trace.wave({.cu = random() % 8, .slot = random() % 10}, random() % 64 * 4).instruction(1).pair(1, i);
    if (i % 1000 == 500) trace.impossible_token();
  }
  const Findings whole = decoded(trace);
  ASSERT_GT(whole.summary.bytes, 1U << 16);
  ASSERT_GT(whole.waves.size(), 2500U);
  for (std::size_t piece : {1, 7, 4096, 8191})
    EXPECT_TRUE(decoded(trace.bytes(), {}, piece) == whole) << piece;
}

TEST_P(Tokens, JoinedTracesAreReadInTurn) {
  Bytes bytes = trace.wave({}, 8).bytes();
  for (int copies = 0; copies < 2; ++copies) {
    const Bytes more = trace.bytes();
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  const Findings found = decoded(bytes);
  EXPECT_EQ(found.summary.wave_cycles, 24U);
  EXPECT_THAT(found.notices, IsEmpty());
}

// A wrong length would leave the decoder in the token's run of ones, or in the wave that follows.
TEST(TokenTable, EachTokenHasItsLengthAndTimeStep) {
  struct Row {
    Generation first, last;
    int bits;
    std::uint64_t value, cycles;
  };
  // clang-format off
  const Row rows[] = {
      {kGfx9, kGfx9, 16, 0x7FF0, 1020},          {kGfx9, kGfx9, 64, ~0xDULL, 4},
      {kGfx9, kGfx9, 16, ~0xBULL, 4},            {kGfx9, kGfx9, 48, ~0xAULL, 4},
      {kGfx9, kGfx9, 16, ~0x8ULL, 4},            {kGfx9, kGfx9, 16, ~0x7ULL, 4},
      {kGfx9, kGfx9, 16, ~0x6ULL, 4},            {kGfx9, kGfx9, 16, ~0x5ULL, 4},
      {kGfx9, kGfx9, 64, ~0x4ULL, 4},            {kGfx9, kGfx9, 48, ~0x3ULL, 4},
      {kGfx9, kGfx9, 32, ~0x2ULL, 4},            {kGfx9, kGfx9, 64, ~0x1ULL, 4},
      {kGfx9, kGfx9, 48, ~0x0ULL, 4},
      {kGfx10, kGfx12, 12, 0xFDB, 3},            {kGfx10, kGfx12, 12, 0xFBD, 3},
      {kGfx10, kGfx11, 20, 0xFFFBA, 3},          {kGfx12, kGfx12, 20, 0xFFFDA, 3},
      {kGfx10, kGfx12, 24, 0xFFFF64, 3},         {kGfx10, kGfx12, 24, 0xFFFF74, 3},
      {kGfx10, kGfx11, 20, 0xFFF65, 3},          {kGfx12, kGfx12, 24, 0xFFFF65, 3},
      {kGfx10, kGfx12, 8, 0x58, 9},              {kGfx10, kGfx12, 64, ~0x46ULL, 3},
      {kGfx10, kGfx12, 8, 0xDE, 1},              {kGfx10, kGfx12, 8, 0xEF, 2},
      {kGfx10, kGfx12, 24, 0xFEFFD1, 511},       {kGfx10, kGfx12, 64, ~0x20EULL, 3},
      {kGfx10, kGfx12, 24, 0xFFFB61, 3},         {kGfx10, kGfx12, 32, 0xFFFFFBE1, 3},
      {kGfx10, kGfx10, 64, ~0x14EULL, 1},        {kGfx11, kGfx12, 48, ~0x14EULL, 1},
      {kGfx10, kGfx11, 64, ~0x45EULL, 3},        {kGfx12, kGfx12, 72, ~0x45EULL, 3},
      {kGfx10, kGfx11, 52, ~0x99ULL, 3},         {kGfx10, kGfx11, 28, ~0x89ULL, 3},
      {kGfx12, kGfx12, 56, ~0x279ULL, 3},        {kGfx12, kGfx12, 32, ~0x239ULL, 3},
      {kGfx12, kGfx12, 24, ~0x219ULL, 3},        {kGfx12, kGfx12, 48, ~0x129ULL, 3},
  };
  // clang-format on
  for (const Row& row : rows) {
    for (Generation generation : kGenerations) {
      if (generation < row.first || generation > row.last) continue;
      Trace trace(generation);
      trace.token(std::min(row.bits, 64), row.value).token(row.bits - 64, 0xFF).wave({}, 4);
      EXPECT_THAT(decoded(trace).waves, ElementsAre(Wave{0, 0, 0, 0, row.cycles, row.cycles + 4}))
          << name_of(generation) << " " << std::hex << row.value;
    }
  }
}

TEST(TokenTable, LongerWaveStartsAreWavesToo) {
  const auto waves = [](Generation generation, int bits, std::uint64_t start) {
    return decoded(Trace(generation).token(bits, start).wait(5).end({})).waves;
  };
  const auto one_wave = ElementsAre(Wave{0, 0, 0, 0, 2, 7});
  EXPECT_THAT(waves(kGfx11, 48, 0xFFFF'0000005C), one_wave);
  EXPECT_THAT(waves(kGfx12, 40, 0xFE'0000005C), one_wave);
  EXPECT_THAT(waves(kGfx12, 48, 0xFFFF'0000005C), one_wave);
}

TEST(Instructions, OpcodesHaveTheirGenerationsClass) {
  const std::tuple<Generation, int, std::string_view> rows[] = {
      {kGfx9, 0, "smem"},    {kGfx9, 1, "salu"},    {kGfx9, 3, "vmem"},       {kGfx9, 6, "lds"},
      {kGfx9, 13, "branch"}, {kGfx9, 14, "flat"},   {kGfx9, 15, "message"},   {kGfx9, 18, "valu"},
      {kGfx9, 28, "matrix"}, {kGfx9, 25, "other"},  {kGfx10, 0, "salu"},      {kGfx10, 34, "flat"},
      {kGfx10, 35, "vmem"},  {kGfx11, 28, "flat"},  {kGfx11, 34, "vmem"},     {kGfx11, 41, "lds"},
      {kGfx11, 115, "valu"}, {kGfx12, 3, "branch"}, {kGfx12, 122, "message"}, {kGfx12, 141, "matrix"},
      {kGfx12, 155, "salu"}, {kGfx12, 222, "vmem"}};
  for (const auto& [generation, opcode, name] : rows) {
    EXPECT_EQ(mix_of(Trace(generation).instruction(opcode)), (Mix{{name, 1}}))
        << name_of(generation) << " " << opcode;
  }
}

TEST(Instructions, ReplaysAndTheOtherSimdAreLeftOut) {
  EXPECT_THAT(mix_of(Trace(kGfx9).instruction(21)), IsEmpty());
  EXPECT_THAT(mix_of(Trace(kGfx11).instruction(80).instruction(91)), IsEmpty());
  EXPECT_THAT(mix_of(Trace(kGfx12).instruction(189)), IsEmpty());
}

TEST(Instructions, ShortTokensAndMasksCountEachWave) {
  EXPECT_EQ(mix_of(Trace(kGfx11).token(12, 0x3).token(12, 0xD).token(24, 0x800504)),
            (Mix{{"valu", 1}, {"immediate", 4}}));
  EXPECT_EQ(mix_of(Trace(kGfx9).token(32, 0xD | 0b11'00'00'00'00'00'10'01'10'11 << 8)),
            (Mix{{"immediate", 2}}));
}

TEST(Gfx9Clock, ATimestampDatesTheTokensBetweenItAndThePause) {
  const auto timestamp = [](std::uint64_t clock) { return 1 | (clock & 0xFFFF'FFFF'FFFF) << 16; };
  constexpr std::uint64_t kPause = 0x2FF0;
  constexpr std::uint64_t kOrigin = 0xFFFF'FFFF'0000;  // so that the clock wraps
  Trace trace(kGfx9);
  trace.token(16, kPause).token(64, timestamp(kOrigin + 1020));
  trace.token(16, kPause).start({}).wait(40).token(64, timestamp(kOrigin + 500000)).wait(60).end({});
  EXPECT_THAT(decoded(trace).waves, ElementsAre(Wave{0, 0, 0, 0, 500000, 500100}));
}

TEST(Headers, EveryGfx9PrefixIsRecognisedAndNamesItsEngine) {
  for (std::uint64_t prefix : {0x8011, 0xA011, 0xC011, 0xA000}) {
    const Findings found =
        decoded(Trace::without_header(kGfx9).token(64, prefix | 29ULL << 26 | 1ULL << 32).wave({}, 4));
    EXPECT_EQ(found.summary.generation, kGfx9);
    EXPECT_EQ(found.summary.engine, 29U);
    EXPECT_EQ(found.summary.waves, 1U);
  }
}

TEST(Headers, Gfx9DataWithNoPrefixNeedsItsGpuNamed) {
  const Bytes bytes = Trace::without_header(kGfx9).wave({}, 4).bytes();
  EXPECT_THAT([&] { decoded(bytes); }, ThrowsMessage<std::runtime_error>(HasSubstr("name the GPU")));
  EXPECT_THAT(decoded(bytes, kGfx9).waves, ElementsAre(Wave{0, 0, 0, 0, 0, 4}));
  EXPECT_THAT(decoded(bytes, kGfx9).notices, IsEmpty());
}

TEST(Headers, OtherGenerationsAreRefused) {
  EXPECT_THAT([] { decoded(Trace(kGfx11).bytes(), kGfx9); },
              ThrowsMessage<std::runtime_error>(HasSubstr("a gfx11 trace, but a gfx9 GPU")));
  EXPECT_THAT([] { decoded(Trace::without_header(kGfx12).token(64, 0x291)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("version 5")));
}

TEST(Targets, AreKnownByTheirWholeName) {
  EXPECT_EQ(generation_of("GFX90A:sramecc+:xnack-"), kGfx9);
  EXPECT_EQ(generation_of("gfx1012"), kGfx10);
  EXPECT_EQ(generation_of("gfx11"), kGfx11);
  EXPECT_EQ(generation_of("gfx1201"), kGfx12);
  for (const std::string name : {"gfx1250", "gfx1299", "gfx9000", "gfx110", "gfx803", ""}) {
    EXPECT_THAT([&] { generation_of(name); },
                ThrowsMessage<std::invalid_argument>(HasSubstr('"' + name + '"')));
  }
}

}  // namespace
}  // namespace aqlprof::decode
