#include <random>

#include "profiler/decode/each_generation.h"

namespace aqlprof::decode {
namespace {

auto is_notice(NoticeKind kind, std::uint64_t offset, const std::string& cause) {
  return testing::FieldsAre(kind, offset, testing::_, HasSubstr(cause));
}

struct Damage : EachGeneration {};
INSTANTIATE_TEST_SUITE_P(, Damage, testing::ValuesIn(kGenerations), testing::PrintToStringParamName());

TEST_P(Damage, LostDataIsNoticedAndDecodingGoesOn) {
  const std::size_t offset = trace.start({}).wait(8).offset();
  const Findings found = decoded(trace.loss().end({}));
  EXPECT_THAT(found.notices, ElementsAre(is_notice(NoticeKind::kLostData, offset, "dropped")));
  EXPECT_EQ(found.summary.waves, 1U);
}

TEST_P(Damage, ACutTokenGivesItsOffsetAndTheWavesBefore) {
  const std::size_t offset = trace.wave({}, 8).offset();
  Bytes bytes = trace.write(0, 0).bytes();
  bytes.resize(offset + 3);
  const Findings found = decoded(bytes);
  EXPECT_THAT(found.notices, ElementsAre(is_notice(NoticeKind::kTruncated, offset, "inside a token")));
  EXPECT_EQ(found.summary.waves, 1U);
}

TEST_P(Damage, EveryCutIsNoticedWhileAWaveRuns) {
  const std::size_t started = trace.start({}).offset();
  const std::size_t ending = trace.wait(40000).signature().signature().offset();
  const Bytes bytes = trace.end({}).bytes();
  for (std::size_t size = started; size <= ending; ++size) {
    const Findings found = decoded(std::span(bytes).first(size));
    ASSERT_EQ(found.notices.size(), 1U) << size;
    EXPECT_EQ(found.notices[0].kind, NoticeKind::kTruncated);
    EXPECT_LE(found.notices[0].offset, size);
    EXPECT_EQ(found.summary.waves_without_end, 1U);
  }
}

TEST_P(Damage, AGpuMayStopInsideAToken) {
  const std::size_t block_end = trace.bytes().size() + 32;
  while (trace.offset() < block_end - 2) trace.token(16, 0);
  EXPECT_THAT(decoded(std::span<const std::uint8_t>(trace.write(0, 0).bytes()).first(block_end)).notices,
              IsEmpty());
}

TEST_P(Damage, TooLittleDataIsTruncated) {
  const Bytes bytes = trace.bytes();
  EXPECT_THAT(decoded(std::span(bytes).first(0)).notices,
              ElementsAre(is_notice(NoticeKind::kTruncated, 0, "no data")));
  EXPECT_THAT(decoded(std::span(bytes).first(5)).notices,
              ElementsAre(is_notice(NoticeKind::kTruncated, 5, "header")));
}

TEST_P(Damage, NoiseIsOneNoticeAndInventsNothing) {
  const std::size_t offset = trace.wave({.cu = 1}, 8).start({.cu = 2}).offset();
  trace.impossible_token();
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; ++i) trace.token(64, random());
  for (int i = 0; i < 200; ++i) trace.wave({.cu = 3}, 20);
  const Findings found = decoded(trace.end({.cu = 2}));

  EXPECT_THAT(found.notices, ElementsAre(is_notice(NoticeKind::kCorrupt, offset, "")));
  ASSERT_GT(found.waves.size(), 100U);
  EXPECT_EQ(found.waves[0], (Wave{0, 1, 0, 0, 0, 8}));
  for (const Wave& wave : std::span(found.waves).subspan(1))
    EXPECT_EQ(wave, (Wave{0, 3, 0, 0, wave.start, wave.start + 20}));
  EXPECT_THAT(found.summary.instructions, testing::Each(0));
  EXPECT_EQ(found.summary.waves_without_end, 1U);
}

TEST(Corruption, HasItsCauseNamed) {
  const std::pair<Trace, std::string> rows[] = {
      {Trace(Generation::kGfx9).start({.slot = 10}), "slot"},
      {Trace(Generation::kGfx9).end({.slot = 15}), "slot"},
      {Trace(Generation::kGfx9).token(64, 0x21), "reserved bits"},
      {Trace(Generation::kGfx11).token(8, 0x41), "no token"},
      {Trace(Generation::kGfx11).token(64, 0x211), "another generation"},
      {Trace(Generation::kGfx12).token(8, 0x26), "no token"},
      {Trace(Generation::kGfx12).wait(1ULL << 51), "clock"}};
  for (const auto& [trace, cause] : rows) {
    EXPECT_THAT(decoded(trace).notices, ElementsAre(is_notice(NoticeKind::kCorrupt, 8, cause)));
  }
}

TEST(Corruption, AMissingHeaderCostsOnlyTheFirstWaves) {
  Trace trace = Trace::without_header(Generation::kGfx11);
  for (int i = 0; i < 200; ++i) trace.wave({}, 20);
  const Findings found = decoded(trace.bytes(), Generation::kGfx11);
  EXPECT_THAT(found.notices, ElementsAre(is_notice(NoticeKind::kCorrupt, 0, "header")));
  EXPECT_GT(found.summary.waves, 100U);
}

}  // namespace
}  // namespace aqlprof::decode
