#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/process.h"

namespace aqlprof::metrics {
namespace {

using nlohmann::json;
using test::run_aqlprof;
using testing::HasSubstr;
using Words = std::vector<std::string>;

std::string output_of(const Words& arguments) {
  const test::Outcome outcome = run_aqlprof(arguments);
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  return outcome.out;
}

std::string complaint_of(const Words& arguments) {
  const test::Outcome outcome = run_aqlprof(arguments);
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.out, "");
  return outcome.err;
}

TEST(List, ShowsCountersThenMetrics) {
  EXPECT_EQ(output_of({"list", "--gpu", "gfx1100", "gl2c_hit"}), R"(Counters of gfx1100

GL2C_HIT (requests)
    Hits in the L2 cache.
    = GL2C:42

Metrics of gfx1100

GL2C_HIT_sum (requests)
    Hits in the L2 cache. Summed over the whole GPU.
    = reduce(GL2C_HIT,sum)
)");
}

TEST(List, DescribesBlocksAndNamesThoseThatItCannotOffer) {
  EXPECT_THAT(output_of({"list", "--gpu", "MI300X", "TCC"}),
              HasSubstr("TCC             4         16     128  L2 cache channels\n"));
  EXPECT_THAT(output_of({"list", "--gpu", "gfx1100", "GUS"}), HasSubstr("It can only read 0"));
  EXPECT_THAT(output_of({"list", "--gpu", "gfx90c", "RPB"}), HasSubstr("RPB         Not supported: "));
}

TEST(List, WritesJson) {
  const json listing = json::parse(output_of({"list", "--json", "--gpu", "gfx942", "*q_wave?,CU_NUM"}));
  EXPECT_EQ(listing["format_version"], 1);
  EXPECT_EQ(listing["gpus"][0]["xccs"], 8);
  EXPECT_EQ(listing["counters"], json::parse(R"([{"name": "SQ_WAVES", "block": "SQ", "event": 4,
      "unit": "waves", "description": "Waves launched.", "targets": ["gfx942"]}])"));
  EXPECT_EQ(listing["metrics"][0]["formula"], "simd_count/simd_per_cu");
}

TEST(List, SaysWhenAPatternMatchesNothing) {
  const test::Outcome outcome = run_aqlprof({"list", "--gpu", "gfx90a", "SQ_WAVES", "FECTH_SIZE"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("Waves launched."));
  EXPECT_THAT(outcome.err, HasSubstr("did you mean FETCH_SIZE"));
  EXPECT_THAT(complaint_of({"list", "--gpu", "gfx803"}), HasSubstr("unsupported GPU \"gfx803\""));
}

TEST(Plan, ShowsThePasses) {
  EXPECT_EQ(output_of({"plan", "--gpu", "gfx90a", "sq_waves,GPU_UTIL", "CP_UTIL TCC_HIT[3]"}),
            R"(2 passes on gfx90a, the fewest possible

Pass 1
  GRBM    GRBM_GUI_ACTIVE GRBM_COUNT
  SQ      SQ_WAVES
  TCC     TCC_HIT[3]
  metrics GPU_UTIL

Pass 2
  GRBM    GRBM_GUI_ACTIVE GRBM_CP_BUSY
  metrics CP_UTIL
)");
}

TEST(Plan, TakesPatternsAndGivesCaveats) {
  const test::Outcome outcome = run_aqlprof({"plan", "--gpu", "gfx1103", "GL2C_MC_*REQ", "GL2C_HIT[9]"});
  EXPECT_THAT(outcome.out, HasSubstr("GL2C    GL2C_MC_RDREQ GL2C_MC_WRREQ\n"));
  EXPECT_THAT(outcome.err, HasSubstr("GL2C_HIT[9] cannot count"));
}

TEST(Plan, WritesJson) {
  EXPECT_EQ(json::parse(output_of({"plan", "--json", "--gpu", "gfx90a", "TCC_HIT[3]"})), json::parse(R"({
      "format_version": 1, "target": "gfx90a", "lower_bound": 1, "split": [],
      "passes": [{"gives": ["TCC_HIT[3]"], "counters": [
          {"name": "TCC_HIT[3]", "block": "TCC", "event": 17, "instance": 3, "accumulation": 0}]}]})"));
}

TEST(Plan, SaysWhichMetricsSpanPasses) {
  EXPECT_THAT(output_of({"plan", "--gpu", "gfx942", "EaBandwidth"}),
              HasSubstr("several runs: EaBandwidth\n"));
}

TEST(Plan, RefusesWhatItCannotPlan) {
  EXPECT_THAT(complaint_of({"plan", "--gpu", "gfx90a", "SQ_WAVS"}), HasSubstr("did you mean SQ_WAVES"));
  EXPECT_THAT(complaint_of({"plan", "--gpu", "gfx90a", ","}), HasSubstr("name at least one"));
  EXPECT_EQ(run_aqlprof({"plan", "--gpu", "gfx90a"}).code, 2);
}

Words on_simulated(const std::string& gpus, Words arguments) {
  arguments.insert(arguments.begin(), {"sim", "--gpu", gpus, "--", AQLPROF_COMMAND});
  return arguments;
}

TEST(ListAndPlan, DefaultToThisMachinesGpus) {
  EXPECT_THAT(output_of(on_simulated("gfx1100,gfx1100", {"plan", "SQ_WAVES"})),
              HasSubstr("1 pass on gfx1100"));
  EXPECT_THAT(complaint_of(on_simulated("gfx90a,gfx1100", {"plan", "SQ_WAVES"})), HasSubstr("several kinds"));
  EXPECT_THAT(output_of(on_simulated("gfx90a,gfx1100", {"list", "SQ_INSTS_SALU"})),
              HasSubstr("    = SQ:56  on gfx90a\n    = SQ:58  on gfx1100\n"));
}

TEST(ListAndPlan, WithNoGpuCoverEveryTargetOrAskForOne) {
  const test::Outcome listing =
      test::run({"env", "ROCR_VISIBLE_DEVICES=", AQLPROF_COMMAND, "list", "TCC_EA1_RDREQ"});
  EXPECT_THAT(listing.out, HasSubstr("= TCC:267  on gfx906\n"));
  EXPECT_THAT(listing.err, HasSubstr("covers every target"));
  EXPECT_THAT(test::run({"env", "ROCR_VISIBLE_DEVICES=", AQLPROF_COMMAND, "plan", "SQ_WAVES"}).err,
              HasSubstr("name a target, as in --gpu gfx90a"));
}

TEST(ListAndPlan, TakeExtraDefinitions) {
  const test::TempDir folder;
  const std::string good = folder.write("good.yaml", R"(rocprofiler-sdk:
  counters: [{name: Mine, description: "Two\e\nlines", definitions: [{expression: SQ_WAVES/2}]}])");
  const std::string bad = folder.write("bad.yaml", "\nLoop: {architectures: {gfx90a: {expression: Loop}}}");
  EXPECT_THAT(output_of({"list", "--gpu", "gfx90a", "-E", good, "Mine"}), HasSubstr("Mine\n    Two lines\n"));
  EXPECT_THAT(output_of({"plan", "--gpu", "gfx90a", "-E", good, "Mine"}),
              HasSubstr("SQ_WAVES\n  metrics Mine"));
  EXPECT_EQ(complaint_of({"plan", "--gpu", "gfx90a", "-E", good, "-E", bad, "Mine"}),
            "aqlprof: " + bad + ":2: Loop: the definitions form a cycle: Loop -> Loop\n");
}

}  // namespace
}  // namespace aqlprof::metrics
