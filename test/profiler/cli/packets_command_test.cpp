#include <gmock/gmock.h>

#include "aqlprof/disassemble.h"
#include "aqlprof/targets.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Outcome packets(const std::string& gpu, Words arguments) {
  arguments.insert(arguments.begin(), {"packets", "--gpu", gpu});
  return run_aqlprof(arguments);
}

TEST(Packets, ShowsThreePacketsWithNamesRangesAndSizes) {
  const Outcome shown = packets("gfx942", {"SQ:4", "TCC[3]:17"});
  EXPECT_EQ(shown.code, 0) << shown.err;
  EXPECT_THAT(shown.out,
              AllOf(HasSubstr("gfx942: XCCs 8, engines 32, arrays per engine 1, compute units 304\n"),
                    HasSubstr("results: 40 samples (320 bytes) at 0x100000000\n"),
                    ContainsRegex("\nstart: [0-9]+ dwords.*\nread: [0-9]+ dwords.*\nstop: 11 dwords"),
                    HasSubstr("SQ_PERFCOUNTER0_SELECT = 0xf0ff004 (PERF_SEL=4 "),
                    HasSubstr("TCC_PERFCOUNTER0_SELECT = 0x11 (PERF_SEL=17)"),
                    HasSubstr("(INSTANCE_INDEX=3 "), HasSubstr("XCC 7 runs the next")));
}

TEST(Packets, ANameGivesThePacketsOfItsNumber) {
  EXPECT_EQ(packets("gfx90a", {"sq_waves"}).out, packets("GFX90A", {"SQ:4"}).out);
  EXPECT_THAT(packets("gfx90a", {"sq_waves"}).out, HasSubstr("counters: SQ_WAVES\n"));
}

TEST(Packets, ShowsEachPassOfARequestThatNeedsSeveral) {
  EXPECT_THAT(packets("gfx90a", {"TCC[0]:1,TCC[0]:2,TCC[0]:3,TCC[0]:4,TCC[0]:5"}).out,
              ContainsRegex("pass 1 of 2:.*\nstop.*pass 2 of 2:.*\nstop"));
}

TEST(Packets, APartitionHasItsShareOfTheChip) {
  EXPECT_THAT(packets("gfx942", {"--xccs", "1", "SQ:4"}).out,
              AllOf(HasSubstr("XCCs 1, engines 4, arrays per engine 1, compute units 38\n"),
                    HasSubstr("4 samples"), Not(HasSubstr("PRED_EXEC"))));
}

TEST(Packets, EveryTargetShowsCountersAndATraceWithEveryRegisterNamed) {
  for (size_t i = 0; const aqlprof_target_t* target = aqlprof_target_at(i); ++i) {
    for (const char* request : {"SQ:4", "--att"}) {
      EXPECT_THAT(packets(target->name, {request}).out,
                  AllOf(HasSubstr("\nstop: "), Not(HasSubstr("register 0x")), Not(HasSubstr("unknown"))))
          << target->name;
    }
  }
}

TEST(Packets, TraceOptionsReachThePackets) {
  EXPECT_THAT(packets("gfx90a", {"--att", "--att-target-cu", "7", "--att-buffer-size", "6G", "--att-buffers",
                                 "2", "--att-parameter", "242=0xF0000004"})
                  .out,
              AllOf(HasSubstr("buffer 1: 6442450944 bytes"), HasSubstr("CU_SEL=7"), HasSubstr("PERF_SEL=4 "),
                    ContainsRegex("\nstart: .*\nquery: .*\nswap 0: .*\nswap 1: .*\nstop: ")));
}

TEST(Packets, RefusalsNameTheCauseAndPrintNoPackets) {
  const std::tuple<const char*, Words, const char*> cases[] = {
      {"gfx1299", {"SQ:4"}, "gfx1299"},
      {"gfx90a", {}, "name at least one counter"},
      {"gfx90a", {"SQ_WAVS"}, "SQ_WAVES"},
      {"gfx90a", {"TCC[32]:1"}, "32"},
      {"gfx90a", {"--xccs", "2", "SQ:4"}, "XCC"},
      {"gfx90a", {"--engines", "0", "SQ:4"}, "engine"},
      {"gfx90a", {"--att", "SQ:4"}, "excludes"},
      {"gfx90a", {"--att-buffers", "2"}, "requires --att"},
      {"gfx90a", {"--att", "--att-shader-engine-mask", "0x100"}, "selects no engine"},
      {"gfx90a", {"--att", "--att-buffer-size", "-5"}, "--att-buffer-size: "},
      {"gfx90a", {"--att", "--att-parameter", "9"}, "is not NUMBER=VALUE"},
      {"gfx90a", {"--att", "--att-parameter", "9=1", "--att-parameter", "99=1"}, "parameter 99 is unknown"},
      {"gfx1100", {"--att", "--att-buffer-size", "1G"}, "too large"},
  };
  for (const auto& [gpu, arguments, cause] : cases) {
    const Outcome refused = packets(gpu, arguments);
    EXPECT_NE(refused.code, 0) << cause;
    EXPECT_THAT(refused.err, HasSubstr(cause));
    EXPECT_EQ(refused.out, "");
  }
}

TEST(DisassembleApi, GivesTheSizeAndAsMuchTextAsFits) {
  const uint32_t words[] = {0xC0004600, 0x37};
  const std::string whole = "      0  EVENT_WRITE      THREAD_TRACE_FINISH\n";
  size_t needed = 0;
  ASSERT_EQ(aqlprof_disassemble("gfx90a", words, 2, nullptr, 0, &needed), AQLPROF_OK);
  EXPECT_EQ(needed, whole.size() + 1);
  for (const size_t capacity : {needed, size_t{12}}) {
    std::vector<char> text(capacity);
    ASSERT_EQ(aqlprof_disassemble("gfx90a", words, 2, text.data(), capacity, nullptr), AQLPROF_OK);
    EXPECT_EQ(text.data(), whole.substr(0, capacity - 1));
  }
}

TEST(DisassembleApi, RefusesAnUnknownTargetAndAnOverlongStream) {
  const uint32_t word = 0;
  EXPECT_NE(aqlprof_disassemble("gfx1250", &word, 1, nullptr, 0, nullptr), AQLPROF_OK);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("gfx1250 is not a supported GPU"));
  EXPECT_NE(aqlprof_disassemble("gfx90a", &word, 1 << 20, nullptr, 0, nullptr), AQLPROF_OK);
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("the limit is 1048575"));
}

}  // namespace
}  // namespace aqlprof::test
