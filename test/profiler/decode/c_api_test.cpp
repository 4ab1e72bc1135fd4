#include "aqlprof/decode.h"
#include "aqlprof/targets.h"
#include "profiler/decode/each_generation.h"

namespace aqlprof::decode {
namespace {

struct CApi : testing::Test {
  void TearDown() override { aqlprof_decoder_destroy(decoder); }
  aqlprof_status_t feed(const Bytes& bytes) {
    return aqlprof_decoder_feed(decoder, bytes.data(), bytes.size());
  }

  aqlprof_decoder_t* decoder = nullptr;
};

TEST_F(CApi, DeliversEveryKindOfRecord) {
  Findings found;
  ASSERT_EQ(aqlprof_decoder_create("gfx1201", &decoder), AQLPROF_OK);
  aqlprof_decoder_on_wave(
      decoder,
      [](const aqlprof_wave_t* w, void* to) {
        static_cast<Findings*>(to)->waves.push_back({w->sa, w->cu, w->simd, w->slot, w->start, w->end});
      },
      &found);
  aqlprof_decoder_on_marker(
      decoder,
      [](const aqlprof_marker_t* m, void* to) {
        static_cast<Findings*>(to)->markers.push_back({static_cast<MarkerKind>(m->kind), m->time, m->value,
                                                       m->address, m->size, m->channel, m->from_start != 0});
      },
      &found);
  aqlprof_decoder_on_notice(
      decoder,
      [](const aqlprof_notice_t* n, void* to) {
        static_cast<Findings*>(to)->notices.push_back(
            {static_cast<NoticeKind>(n->kind), n->offset, n->time, n->cause});
      },
      &found);
  aqlprof_decoder_on_occupancy(
      decoder,
      [](std::uint64_t time, std::uint32_t waves, void* to) {
        static_cast<Findings*>(to)->occupancy.emplace_back(time, waves);
      },
      &found);

  Trace trace(Generation::kGfx12);
  trace.signature().pair(3, 9).wait(5).pair(2, 16).pair(3, 0).pair(1, 32).pair(4, 0).pair(0, 6);
  trace.wave({1, 2, 3, 4}, 7).instruction(141).loss().start({});
  ASSERT_EQ(feed(trace.bytes()), AQLPROF_OK);
  const aqlprof_trace_summary_t* summary = nullptr;
  ASSERT_EQ(aqlprof_decoder_finish(decoder, &summary), AQLPROF_OK);

  const Findings expected = decoded(trace);
  EXPECT_THAT(found.waves, ElementsAre(Wave{1, 18, 3, 4, 5, 12}));
  EXPECT_EQ(found.markers, expected.markers);
  EXPECT_EQ(found.notices, expected.notices);
  EXPECT_EQ(found.occupancy, expected.occupancy);
  EXPECT_THAT(*summary, testing::FieldsAre(12, -1, trace.bytes().size(), 12, 1, 0, 1, 1, 7, 1, 1, 11,
                                           testing::NotNull()));
  EXPECT_STREQ(summary->instructions[1].name, "matrix");
  EXPECT_EQ(summary->instructions[1].count, 1U);
}

TEST_F(CApi, NeedsNoCallbacksAndNoGpu) {
  ASSERT_EQ(aqlprof_decoder_create(nullptr, &decoder), AQLPROF_OK);
  EXPECT_EQ(aqlprof_decoder_feed(decoder, nullptr, 0), AQLPROF_OK);
  EXPECT_EQ(feed(Trace(Generation::kGfx9).wave({}, 4).bytes()), AQLPROF_OK);
  EXPECT_EQ(aqlprof_decoder_finish(decoder, nullptr), AQLPROF_OK);
  EXPECT_EQ(feed({0}), AQLPROF_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("has finished"));
}

TEST_F(CApi, KnowsEveryTargetThatTheLibraryTraces) {
  ASSERT_NE(aqlprof_target_at(0), nullptr);
  for (std::size_t i = 0; const aqlprof_target_t* target = aqlprof_target_at(i); ++i) {
    aqlprof_decoder_destroy(decoder);
    EXPECT_EQ(aqlprof_decoder_create(target->name, &decoder), AQLPROF_OK) << aqlprof_last_error();
  }
}

TEST_F(CApi, RefusesBadArguments) {
  EXPECT_EQ(aqlprof_decoder_create("gfx1250", &decoder), AQLPROF_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("gfx1250"));
  EXPECT_EQ(aqlprof_decoder_create(nullptr, nullptr), AQLPROF_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(aqlprof_decoder_on_wave(nullptr, nullptr, nullptr), AQLPROF_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(aqlprof_decoder_finish(nullptr, nullptr), AQLPROF_ERROR_INVALID_ARGUMENT);
  ASSERT_EQ(aqlprof_decoder_create(nullptr, &decoder), AQLPROF_OK);
  EXPECT_EQ(aqlprof_decoder_feed(decoder, nullptr, 1), AQLPROF_ERROR_INVALID_ARGUMENT);
}

TEST_F(CApi, DataThatIsNoTraceEndsTheDecoder) {
  ASSERT_EQ(aqlprof_decoder_create(nullptr, &decoder), AQLPROF_OK);
  EXPECT_EQ(feed(Bytes(64, 'x')), AQLPROF_ERROR);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("no thread-trace header"));
  EXPECT_EQ(aqlprof_decoder_finish(decoder, nullptr), AQLPROF_ERROR_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace aqlprof::decode
