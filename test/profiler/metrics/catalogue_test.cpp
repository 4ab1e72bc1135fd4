#include <gmock/gmock.h>

#include "profiler/metrics/evaluation.h"
#include "profiler/metrics/library_event.h"

namespace aqlprof::metrics {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct EachTarget : testing::TestWithParam<std::string> {
  const Catalogue& catalogue = catalogue_of(GetParam());
};

TEST_P(EachTarget, HasTheNamesThatEveryoneAsksFor) {
  for (const char* name : {"SQ_WAVES", "GRBM_COUNT", "GPU_UTIL", "FETCH_SIZE", "L2CacheHit", "CU_NUM"}) {
    EXPECT_NE(catalogue.find(name), nullptr) << name;
  }
}

TEST_P(EachTarget, TheLibraryValidatesEveryCounter) {
  const CounterBlocks& gpu = catalogue.gpu();
  for (const auto& [name, definition] : catalogue.definitions()) {
    if (definition.is_metric()) continue;
    const Block* block = gpu.find_block(definition.block);
    ASSERT_NE(block, nullptr) << name;
    for (const Event& event : gpu.events({block->id, definition.event})) {
      const aqlprofile_pmc_event_t asked = library_event(event);
      bool valid = false;
      aqlprofile_validate_pmc_event({gpu.agent()}, &asked, &valid);
      ASSERT_TRUE(valid) << name;
    }
  }
}

TEST_P(EachTarget, EveryMetricIsDescribedAndHasAValue) {
  std::vector<std::string> names;
  for (const auto& [name, definition] : catalogue.definitions()) {
    if (!definition.is_metric()) continue;
    EXPECT_NE(definition.unit, "") << name;
    EXPECT_THAT(definition.description, testing::EndsWith(".")) << name;
    names.push_back(name);
  }
  const std::vector<Quantity> quantities = catalogue.resolve_all(names);
  ASSERT_EQ(quantities.size(), names.size());
  const Evaluator busy = evaluated(catalogue, quantities, [](const Sample& s) { return 1000 + s.event.id; });
  for (size_t i = 0; i < names.size(); ++i) EXPECT_FALSE(is_undefined(busy.total(i))) << names[i];
}

TEST_P(EachTarget, KnowsItsSize) {
  const auto quantities = catalogue.resolve_all({"CU_NUM", "SE_NUM"});
  const Evaluator sizes = evaluated(catalogue, quantities, [](const Sample&) { return 0; });
  EXPECT_EQ(sizes.total(0), typical_topology(GetParam()).cu_count);
  EXPECT_EQ(sizes.total(1), typical_topology(GetParam()).se_count);
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EachTarget, testing::ValuesIn(supported_targets()),
                         [](const auto& info) { return info.param; });

double metric_value(const std::string& target, const std::string& metric,
                    const std::map<std::string, uint64_t>& each_sample) {
  const Catalogue& catalogue = catalogue_of(target);
  const auto reading = [&](const Sample& sample) { return each_sample.at(catalogue.name_of(sample.event)); };
  return evaluated(catalogue, catalogue.resolve_all({metric}), reading).total(0);
}

TEST(Catalogue, MetricsGiveValuesWorkedOutOnPaper) {
  // 32 channels each read 16 times 32 bytes and 8 times 64.
  EXPECT_EQ(metric_value("gfx90a", "FETCH_SIZE", {{"TCC_EA_RDREQ", 24}, {"TCC_EA_RDREQ_32B", 16}}), 32);
  // 8 XCCs of 16 channels each write 16 times 32 bytes and 8 times 64.
  EXPECT_EQ(metric_value("gfx942", "WRITE_SIZE", {{"TCC_EA0_WRREQ", 24}, {"TCC_EA0_WRREQ_64B", 8}}), 128);
  EXPECT_EQ(metric_value("gfx1100", "L2CacheHit", {{"GL2C_HIT", 3}, {"GL2C_MISS", 1}}), 75);
  const std::map<std::string, uint64_t> sized = {{"TCC_EA0_RDREQ_32B", 2},  {"TCC_EA0_RDREQ_64B", 3},
                                                 {"TCC_EA0_RDREQ_128B", 6}, {"GL2C_EA_RDREQ_32B", 2},
                                                 {"GL2C_EA_RDREQ_64B", 1},  {"GL2C_EA_RDREQ_96B", 8},
                                                 {"GL2C_EA_RDREQ_128B", 1}, {"GL2C_EA_RDREQ_256B", 3}};
  // Each channel reads 1 KiB, and there are as many as the chip really has.
  EXPECT_EQ(metric_value("gfx950", "FETCH_SIZE", sized), 128);
  EXPECT_EQ(metric_value("gfx1201", "FETCH_SIZE", sized), 32);
  EXPECT_EQ(metric_value("gfx1100", "FETCH_SIZE", sized), 24);
  EXPECT_EQ(metric_value("gfx1103", "FETCH_SIZE", sized), 4);
  // 128 channels each read 128 bytes once and 64 twice, in 128 cycles.
  EXPECT_EQ(metric_value("gfx942", "BANDWIDTH_EA",
                         {{"TCC_EA0_RDREQ", 3},
                          {"TCC_BUBBLE", 1},
                          {"TCC_EA0_WRREQ", 0},
                          {"TCC_EA0_WRREQ_64B", 0},
                          {"GRBM_GUI_ACTIVE", 128}}),
            256);
  // 8 engines keep 13 CUs' 32 slots half full for 100 cycles, which are counted in fours.
  EXPECT_EQ(
      metric_value("gfx90a", "CU_OCCUPANCY", {{"SQ_WAVE_CYCLES", 13 * 16 * 25}, {"GRBM_GUI_ACTIVE", 100}}),
      0.5);
  // 8 engines of 13 CUs, with 5 waves on each CU for 100 cycles.
  EXPECT_EQ(metric_value("gfx90a", "MeanOccupancyPerCU",
                         {{"accumulate(SQ_LEVEL_WAVES,HIGH_RES)", 13 * 5 * 100},
                          {"SQ_LEVEL_WAVES", 1},
                          {"GRBM_GUI_ACTIVE", 100}}),
            5);
}

TEST(Catalogue, RelativesLendTheirIds) {
  EXPECT_EQ(catalogue_of("gfx90c").find("TCC_HIT")->event, 20);
  EXPECT_EQ(catalogue_of("gfx1012").find("GL2C_HIT")->event, 34);
  EXPECT_EQ(catalogue_of("gfx1036").find("GL2C_HIT")->event, 42);
  EXPECT_EQ(catalogue_of("gfx1151").find("SQ_INSTS_VALU")->event, 62);
}

TEST(Catalogue, SaysWhenACounterCannotCount) {
  const auto caveat_of = [](const char* target, const char* request) {
    const Quantity quantity = catalogue_of(target).resolve(request);
    return std::to_string(quantity.inputs.size()) + " " +
           (quantity.caveats.empty() ? "" : quantity.caveats[0]);
  };
  EXPECT_EQ(caveat_of("gfx1103", "GL2C_HIT[3]"), "1 ");
  EXPECT_EQ(caveat_of("gfx1103", "GL2C_HIT[4]"),
            "0 GL2C_HIT[4] cannot count, and has no value: the last instance of GL2C on this gfx1103 is 3");
  EXPECT_EQ(caveat_of("gfx1103", "GUS:1"), "0 GUS:1 cannot count, and has no value: gfx1103 has no GUS");
  EXPECT_THAT(caveat_of("gfx1100", "GUS:1"), HasSubstr("1 GUS:1 uses block GUS, which can only read 0"));
}

TEST(Catalogue, IgnoresSavedSamplesOfInstancesThatDoNotExist) {
  const CounterBlocks& gpu = catalogue_of("gfx1103").gpu();
  std::vector<Event> events;
  for (uint32_t instance = 0; instance < 32; ++instance)
    events.push_back({gpu.find_block("GL2C")->id, instance, 42});
  const auto quantities = catalogue_of("gfx1103").resolve_all({"GL2C_HIT"});
  EXPECT_EQ(evaluated(quantities, gpu.samples(events), [](const Sample&) { return 1; }).total(0), 4);
}

// The least, the mean and the sum of a counter that reads 6 wherever `is_active`, and 0 elsewhere.
template <class IsActive>
std::vector<double> spread_of(const Topology& topology, const std::string& counter, IsActive is_active) {
  const Catalogue catalogue(topology);
  const Evaluator evaluator =
      evaluated(catalogue, catalogue.resolve_all({counter + "_min", counter + "_avr", counter}),
                [&](const Sample& sample) { return is_active(sample.place) ? 6 : 0; });
  return {evaluator.total(0), evaluator.total(1), evaluator.total(2)};
}

TEST(FusedOffUnits, AreLeftOutOfMinimaAndMeans) {
  const std::vector<uint32_t> masks = {0x3FFC, 0x0FFF};
  const auto in_mask = [&](const Coordinates& at) {
    return (masks[at[kShaderEngine]] >> at[kInstance] & 1) != 0;
  };
  EXPECT_THAT(spread_of({"gfx90a", 1, 2, 24, 1, {}, masks}, "TA_TA_BUSY", in_mask), ElementsAre(6, 6, 144));

  // With no masks, their number is still known.
  const auto all_but_two = [](const Coordinates& at) {
    return at[kInstance] < 10 && (at[kInstance] != at[kXcc] || at[kShaderEngine] > 1);
  };
  EXPECT_THAT(spread_of(typical_topology("MI300X"), "TCP_GATE_EN1", all_but_two), ElementsAre(6, 6, 6 * 304));

  const auto outer_wgps = [](const Coordinates& at) { return at[kWgp] != 1 || at[kShaderArray] == 1; };
  EXPECT_THAT(spread_of({"gfx1201", 1, 1, 10, 2, {}, {0x33, 0x3F}}, "SQ_WAVES", outer_wgps),
              ElementsAre(6, 6, 30));
}

TEST(FusedOffUnits, DoNotHideAnIdleOne) {
  const auto first_twelve = [](const Coordinates& at) { return at[kInstance] < 12; };
  EXPECT_THAT(spread_of({"gfx90a", 1, 1, 13, 1}, "TA_TA_BUSY", first_twelve), ElementsAre(0, 72.0 / 13, 72));
}

std::vector<std::string> resolved_names(const std::vector<std::string>& requests) {
  std::vector<std::string> names;
  for (const Quantity& quantity : catalogue_of("gfx90a").resolve_all(requests))
    names.push_back(quantity.name);
  return names;
}

std::string refusal_of(const std::string& request, const std::string& target = "gfx90a") {
  return error_of([&] { catalogue_of(target).resolve(request); });
}

TEST(Names, TakeAnyLetterCaseAndDropRepeats) {
  EXPECT_THAT(resolved_names({"sq_waves", "SQ_WAVES", "tcc_hit[ 3 ]", "sq:0x4", "Tcc[1]:17", "l2cachehit"}),
              ElementsAre("SQ_WAVES", "TCC_HIT[3]", "SQ:4", "TCC[1]:17", "L2CacheHit"));
}

TEST(Names, ThatDifferOnlyInCaseMustBeExact) {
  EXPECT_THAT(resolved_names({"LdsBankConflict", "LDSBankConflict"}), testing::SizeIs(2));
  EXPECT_THAT(refusal_of("ldsbankconflict"), HasSubstr("could be LDSBankConflict or LdsBankConflict"));
}

TEST(Names, AreSplitOutsideBrackets) {
  EXPECT_THAT(split_requests({"A,B\tC", " ,", "reduce(D, sum, [E,F]),G\r\n"}),
              ElementsAre("A", "B", "C", "reduce(D, sum, [E,F])", "G"));
  EXPECT_THAT(split_requests({" A / B  C -1 D "}), ElementsAre("A / B", "C -1", "D"));
}

TEST(Names, MayBeSpeltAsRocprofComputeDoes) {
  const std::tuple<const char*, const char*, const char*> rows[] = {
      {"gfx942", "TCC_EA_RDREQ", "TCC_EA0_RDREQ"},
      {"gfx942", "TCC_EA_WRREQ_64B_sum", "TCC_EA0_WRREQ_64B"},
      {"gfx908", "TCC_EA0_RDREQ[3]", "TCC_EA_RDREQ[3]"},
      {"gfx1151", "CPC_STAT_BUSY", "CPC_CPC_STAT_BUSY"},
      {"gfx90a", "SQ_INSTS_VALU_sum", "SQ_INSTS_VALU"},
      {"gfx942", "SQ_LEVEL_WAVES_ACCUM", "accumulate(SQ_LEVEL_WAVES,HIGH_RES)"}};
  for (const auto& [target, written, ours] : rows) {
    const Quantity quantity = catalogue_of(target).resolve(written);
    EXPECT_EQ(quantity.name, written);
    EXPECT_EQ(quantity.inputs, catalogue_of(target).resolve(ours).inputs) << written;
  }
}

TEST(Names, MayBeGivenToFormulas) {
  EXPECT_THAT(split_requests({"A = B / C  D=E >= 1 F"}), ElementsAre("A = B / C", "D=E >= 1", "F"));
  EXPECT_THAT(resolved_names({"PerWave = SQ_INSTS / SQ_WAVES", "SQ_WAVES==1"}),
              ElementsAre("PerWave", "SQ_WAVES==1"));
  EXPECT_THAT(refusal_of("SQ_WAVES=SQ_INSTS"), HasSubstr("SQ_WAVES is already the name"));
  EXPECT_EQ(error_of([] { resolved_names({"A=SQ_WAVES", "A=SQ_INSTS"}); }), "A names two different formulas");
}

TEST(Names, MayBePatterns) {
  const Catalogue& catalogue = catalogue_of("gfx90a");
  EXPECT_THAT(catalogue.expand("sq_insts_valu_fma_f??"),
              ElementsAre("SQ_INSTS_VALU_FMA_F16", "SQ_INSTS_VALU_FMA_F32", "SQ_INSTS_VALU_FMA_F64"));
  EXPECT_THAT(catalogue.expand("TCA_* SQ_WAVES"), ElementsAre("TCA_BUSY", "TCA_CYCLE", "SQ_WAVES"));
  EXPECT_THAT(catalogue.expand("TCA_*_sum"), ElementsAre("TCA_BUSY_sum", "TCA_CYCLE_sum"));
  EXPECT_THAT(catalogue.expand("SQ_WAVES*CU_NUM"), ElementsAre("SQ_WAVES*CU_NUM"));
  EXPECT_EQ(error_of([&] { catalogue.expand("GL2C_*"); }), "nothing on gfx90a matches \"GL2C_*\"");
  EXPECT_THAT(error_of([&] { catalogue.expand("SQ_WAVS * 2"); }), HasSubstr("did you mean SQ_WAVES"));
}

TEST(Names, MisspeltGetTheNearest) {
  EXPECT_THAT(refusal_of("SQ_WAVE"), HasSubstr("\"SQ_WAVE\" on gfx90a; did you mean SQ_WAVES, "));
  EXPECT_THAT(refusal_of("FECTH_SIZE"), HasSubstr("did you mean FETCH_SIZE"));
  EXPECT_THAT(refusal_of("occupancy"), HasSubstr("OccupancyPercent"));
  EXPECT_EQ(refusal_of("zzzzzz"), "unknown counter or metric \"zzzzzz\" on gfx90a");
}

TEST(Names, OfOtherTargetsSayWhich) {
  EXPECT_THAT(refusal_of("TCC_EA1_RDREQ", "gfx1100"), HasSubstr("(it exists on gfx906)"));
}

TEST(Names, OfWhatTheGpuLacksAreRefused) {
  EXPECT_THAT(refusal_of("TCC_HIT[32]"), HasSubstr("the last instance of TCC on this gfx90a is 31"));
  EXPECT_THAT(refusal_of("GL2C:1"), HasSubstr("gfx90a has no block \"GL2C\""));
  EXPECT_THAT(refusal_of("GRBM:64"), HasSubstr("event 64 is too wide"));
  EXPECT_THAT(refusal_of("FETCH_SIZE[0]"), HasSubstr("FETCH_SIZE is not a raw counter"));
  EXPECT_THAT(refusal_of("4"), HasSubstr("write a raw event as BLOCK:ID"));
  EXPECT_THAT(refusal_of("accumulate(TCC_HIT,LOW_RES)"),
              HasSubstr("cannot accumulate counters of block TCC"));
  EXPECT_THAT(refusal_of("accumulate(SQ_WAVES,LOW_RES)", "gfx1200"), HasSubstr("gfx1200 cannot accumulate"));
}

TEST(Names, ThatOnlyThisGpuLacksCanBeSetAside) {
  std::vector<Catalogue::Refusal> unknown;
  EXPECT_EQ(catalogue_of("gfx1100").resolve_all({"TCC_HIT", "SQ_WAVES"}, &unknown).size(), 1);
  ASSERT_EQ(unknown.size(), 1);
  EXPECT_EQ(unknown[0].request, "TCC_HIT");
  EXPECT_THROW(catalogue_of("gfx1100").resolve_all({"SQ_WAVES+"}, &unknown), std::runtime_error);
}

TEST(Names, HaveALimit) {
  EXPECT_THAT(resolved_names(std::vector<std::string>(kMaxRequests, "CU_NUM")), ElementsAre("CU_NUM"));
  EXPECT_EQ(error_of([] { resolved_names(std::vector<std::string>(kMaxRequests + 1, "CU_NUM")); }),
            "4097 names are more than the limit of 4096");
}

TEST(Names, EachAccumulatorKeepsItsOwnSource) {
  const auto names =
      resolved_names({"SQ_LEVEL_WAVES", "SQ_ACCUM_PREV_HIRES", "SQ_IFETCH_LEVEL", "SQ_ACCUM_PREV_HIRES"});
  EXPECT_THAT(names, ElementsAre("SQ_LEVEL_WAVES", "SQ_ACCUM_PREV_HIRES", "SQ_IFETCH_LEVEL",
                                 "accumulate(SQ_IFETCH_LEVEL,HIGH_RES)"));
  EXPECT_EQ(resolved_names(names), names);
}

TEST(Names, StayTextInMessages) {
  EXPECT_THAT(refusal_of("A\x1b[2J\n"), testing::Not(testing::ContainsRegex("[\x1b\n]")));
  EXPECT_LT(refusal_of(repeated("?", 10000)).size(), 400);
}

TEST(Topology, ComesFromAProductsName) {
  const auto size_of = [](const char* name) {
    const Topology topology = CounterBlocks(typical_topology(name)).topology();
    return topology.target + " " + std::to_string(topology.cu_count);
  };
  EXPECT_EQ(size_of("MI300X"), "gfx942 304");
  EXPECT_EQ(size_of("AMD Instinct mi300a"), "gfx942 228");
  EXPECT_EQ(size_of("rx7900xtx"), "gfx1100 96");
  EXPECT_EQ(size_of("Radeon RX 7900-XT"), "gfx1100 84");
  EXPECT_EQ(size_of("R9700"), "gfx1201 64");
  EXPECT_THAT(error_of([] { typical_topology("Radeon"); }), HasSubstr("unsupported GPU \"Radeon\""));
}

TEST(Topology, MustBeOneThatTheLibraryAccepts) {
  EXPECT_EQ(typical_topology("GFX90A:xnack-").target, "gfx90a");
  EXPECT_THAT(error_of([] { typical_topology("gfx803"); }), HasSubstr("the supported ones are gfx900 "));
  EXPECT_THAT(error_of([] { CounterBlocks({"gfx90a", 1, 0, 104, 1}); }), HasSubstr("impossible topology"));
}

}  // namespace
}  // namespace aqlprof::metrics
