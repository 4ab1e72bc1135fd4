#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "profiler/metrics/evaluation.h"

namespace aqlprof::metrics {
namespace {

using testing::ElementsAre;
using testing::SizeIs;
using Names = std::vector<std::string>;

std::vector<Names> passes_for(const std::string& target, const Names& requests) {
  const Catalogue& catalogue = catalogue_of(target);
  const Plan plan = plan_passes(catalogue, catalogue.resolve_all(requests));
  EXPECT_NO_THROW(samples_of(catalogue, plan));
  std::vector<Names> passes;
  for (const Pass& pass : plan.passes) {
    passes.emplace_back();
    for (const Counter& counter : pass.counters) passes.back().push_back(catalogue.name_of(counter));
  }
  return passes;
}

TEST(Planner, FiveTccEventsTakeTwoPasses) {
  EXPECT_THAT(
      passes_for("gfx90a", {"TCC_HIT", "TCC_MISS", "TCC_REQ", "TCC_READ", "TCC_WRITE", "SQ_WAVES"}),
      ElementsAre(Names{"TCC_HIT", "TCC_MISS", "TCC_REQ", "TCC_READ", "SQ_WAVES"}, Names{"TCC_WRITE"}));
}

TEST(Planner, ConstantsTakeNoPass) { EXPECT_THAT(passes_for("gfx90a", {"CU_NUM"}), SizeIs(0)); }

TEST(Planner, AMetricsInputsShareAPass) {
  EXPECT_THAT(passes_for("gfx90a", {"GRBM_CP_BUSY", "GPU_UTIL"}),
              ElementsAre(Names{"GRBM_GUI_ACTIVE", "GRBM_COUNT"}, Names{"GRBM_CP_BUSY"}));
  EXPECT_THAT(passes_for("gfx90a", {"GPU_UTIL", "CP_UTIL"}),
              ElementsAre(Names{"GRBM_GUI_ACTIVE", "GRBM_COUNT"}, Names{"GRBM_GUI_ACTIVE", "GRBM_CP_BUSY"}));
}

TEST(Planner, ARepeatedCounterTakesOneSlot) {
  EXPECT_THAT(passes_for("gfx90a", {"GRBM_COUNT", "GRBM:0", "GRBM_COUNT[0]", "GPU_UTIL", "GPUBusy"}),
              ElementsAre(Names{"GRBM_COUNT", "GRBM_GUI_ACTIVE"}));
  EXPECT_THAT(passes_for("gfx90a", {"TCC_HIT[3]", "TCC_HIT_sum"}), ElementsAre(Names{"TCC_HIT"}));
}

TEST(Planner, InstancesHaveTheirOwnSlots) {
  for (const char* target : {"gfx90a", "gfx1100", "gfx1201"})
    EXPECT_THAT(passes_for(target, {"TA[0]:1", "TA[0]:2", "TA[1]:3", "TA[1]:4"}), SizeIs(1)) << target;
}

TEST(Planner, GivesWideIdsTheSlotsThatCanSelectThem) {
  EXPECT_THAT(passes_for("gfx90a", {"SPI:1", "SPI:2", "SPI:301", "SPI:302", "SPI:303", "SPI:304"}),
              SizeIs(1));
  EXPECT_THAT(passes_for("gfx90a", {"SPI:301", "SPI:302", "SPI:303", "SPI:304", "SPI:305"}), SizeIs(2));
}

TEST(Planner, KnowsTheRulesOfBlocks) {
  EXPECT_THAT(passes_for("gfx90a", {"SQ:4", "SQ_CS:4"}), SizeIs(2));
  EXPECT_THAT(passes_for("gfx1150", {"TCP:1", "TCP:2"}), SizeIs(1));
  EXPECT_THAT(passes_for("gfx1151", {"TCP:1", "TCP:2"}), SizeIs(2));
}

TEST(Planner, AnAccumulatorStaysBesideItsSource) {
  for (const auto& [target, accumulator] : {std::pair("gfx90a", "accumulate(SQ_INST_LEVEL_LDS,LOW_RES)"),
                                            std::pair("gfx1200", "SQ_ACCUM_PREV")}) {
    const auto passes = passes_for(target, {"SQ:11", "SQ:12", "SQ:13", "SQ:14", "SQ:15", "SQ:16", "SQ:17",
                                            "SQ_INST_LEVEL_LDS", "GRBM_COUNT", "SQ_ACCUM_PREV"});
    ASSERT_THAT(passes, ElementsAre(SizeIs(9), SizeIs(1)));
    EXPECT_THAT(Names(passes[0].end() - 2, passes[0].end()), ElementsAre("SQ_INST_LEVEL_LDS", accumulator));
  }
}

TEST(Planner, SplitsOnlyAMetricThatCannotFit) {
  const Catalogue& catalogue = catalogue_of("gfx90a");
  const Plan plan = plan_passes(catalogue, catalogue.resolve_all({"GPU_UTIL", "GRBM:0+GRBM:2+GRBM:3"}));
  EXPECT_THAT(plan.split, ElementsAre(1));
  ASSERT_THAT(plan.passes, SizeIs(2));
  EXPECT_THAT(plan.passes[0].quantities, ElementsAre(0));
  EXPECT_THAT(plan.passes[1].counters, SizeIs(1));
}

TEST(Planner, BeatsTheGreedyChoice) {
  // Largest first gives 4+3, 3+2+2 and 2. Two passes of eight hold them.
  Names requests;
  int id = 10;
  for (const int size : {4, 3, 3, 2, 2, 2}) {
    requests.emplace_back("0");
    for (int i = 0; i < size; ++i) requests.back() += fmt::format("+SQ:{}", id++);
  }
  EXPECT_THAT(passes_for("gfx90a", requests), ElementsAre(SizeIs(8), SizeIs(8)));
}

TEST(Planner, ProvesThatAPlanForAllMetricsIsTheShortest) {
  const Catalogue& catalogue = catalogue_of("gfx1030");
  Names metrics;
  for (const auto& [name, definition] : catalogue.definitions()) {
    if (definition.is_metric()) metrics.push_back(name);
  }
  // Six metrics each need GRBM_GUI_ACTIVE and another of the two GRBM counters.
  const Plan plan = plan_passes(catalogue, catalogue.resolve_all(metrics));
  EXPECT_THAT(plan.passes, SizeIs(6));
  EXPECT_EQ(plan.lower_bound, 6);
}

TEST(Planner, RefusesTooManyCounters) {
  std::vector<Quantity> quantities(1);
  const uint32_t block = catalogue_of("gfx90a").gpu().find_block("SQ")->id;
  for (uint32_t id = 0; id < kMaxCounters; ++id) quantities[0].inputs.push_back({block, id});
  EXPECT_THAT(plan_passes(catalogue_of("gfx90a"), quantities).passes, SizeIs(kMaxCounters / 8));
  quantities[0].inputs.push_back({block, kMaxCounters});
  EXPECT_EQ(error_of([&] { plan_passes(catalogue_of("gfx90a"), quantities); }),
            "8193 counters are more than the limit of 8192");
}

// Asks only the library, and so shares none of the planner's rules.
class BruteForce {
 public:
  BruteForce(const CounterBlocks& gpu, std::span<const Quantity> quantities) : gpu_(gpu) {
    for (const Quantity& quantity : quantities) {
      if (fits(quantity.inputs)) {
        groups_.push_back(quantity.inputs);
      } else {
        for (const Counter& counter : quantity.inputs) groups_.push_back({counter});
      }
    }
  }

  bool fits(const std::vector<Counter>& counters) const {
    std::set<Event> events;
    for (const Counter& counter : counters) {
      for (const Event& event : gpu_.events(counter)) events.insert(event);
    }
    return error_of([&] { gpu_.samples(std::vector(events.begin(), events.end())); }) == "no error";
  }

  bool is_small() const { return groups_.size() <= 7; }

  // Over every way to cut the groups into passes.
  size_t fewest_passes() const {
    std::vector<size_t> fewest(size_t{1} << groups_.size(), groups_.size());
    fewest[0] = 0;
    for (size_t set = 1; set < fewest.size(); ++set) {
      for (size_t part = (set - 1) & set; part != 0; part = (part - 1) & set) {
        fewest[set] = std::min(fewest[set], fewest[part] + fewest[set ^ part]);
      }
      if (fewest[set & (set - 1)] <= 1 && fits(counters_of(set))) fewest[set] = 1;
    }
    return fewest.back();
  }

 private:
  std::vector<Counter> counters_of(size_t set) const {
    std::vector<Counter> counters;
    for (size_t i = 0; i < groups_.size(); ++i) {
      if ((set >> i & 1) != 0) counters.insert(counters.end(), groups_[i].begin(), groups_[i].end());
    }
    return counters;
  }

  const CounterBlocks& gpu_;
  std::vector<std::vector<Counter>> groups_;
};

Names random_requests(std::mt19937& random) {
  const std::vector<Names> pools = {
      {"GRBM:{}", "CPC:{}"},
      {"GDS:{}", "GDS:1{}"},
      {"TCA:{}", "TCA[0]:{}", "TCA[1]:{}"},
      {"SQ:1{}", "SQ:2{}", "accumulate(SQ:1{},LOW_RES)", "accumulate(SQ:1{},HIGH_RES)"},
      {"SQ:1{}", "SQ:2{}", "SQ:3{}", "SQ_CS:{}", "CPF:{}"}};
  const Names& pool = pools[random() % pools.size()];
  Names requests(3 + random() % 4, "0");
  for (std::string& request : requests) {
    for (size_t terms = 1 + random() % pool.size() + random() % 2; terms > 0; --terms) {
      const std::string& pattern = pool[random() % pool.size()];
      request += "+reduce(" + fmt::format(fmt::runtime(pattern), random() % 5) + ",sum)";
    }
  }
  return requests;
}

TEST(Planner, KeepsItsPromisesInAsFewPassesAsBruteForce) {
  const Catalogue catalogue({"gfx900", 1, 1, 4, 1});
  std::mt19937 random(1);
  for (int checked = 0; checked < 150;) {
    const Names requests = random_requests(random);
    SCOPED_TRACE(fmt::format("{}", fmt::join(requests, " ")));
    const auto quantities = catalogue.resolve_all(requests);
    const BruteForce brute_force(catalogue.gpu(), quantities);
    if (!brute_force.is_small()) continue;
    ++checked;
    const Plan plan = plan_passes(catalogue, quantities);
    ASSERT_EQ(plan.passes.size(), brute_force.fewest_passes());
    EXPECT_EQ(plan.lower_bound, plan.passes.size());

    std::vector<size_t> pass_of(quantities.size(), plan.passes.size());
    for (size_t pass = 0; pass < plan.passes.size(); ++pass) {
      const std::vector<Event>& events = plan.passes[pass].events;
      EXPECT_THAT(std::set(events.begin(), events.end()), SizeIs(events.size()));
      for (const size_t index : plan.passes[pass].quantities) pass_of[index] = pass;
    }
    // Samples read 1 in one pass and 0 in the others, so a sum shows where its inputs came from.
    const std::vector<Sample> layout = samples_of(catalogue, plan);
    const Evaluator whole = evaluated(quantities, layout, [](const Sample&) { return 1; });
    for (size_t i = 0; i < quantities.size(); ++i) {
      ASSERT_GT(whole.total(i), 0);
      const bool fits = brute_force.fits(quantities[i].inputs);
      EXPECT_EQ(std::count(plan.split.begin(), plan.split.end(), i), fits ? 0 : 1);
      const auto in_its_pass = [&](const Sample& sample) { return sample.pass == pass_of[i] ? 1 : 0; };
      EXPECT_EQ(evaluated(quantities, layout, in_its_pass).total(i), fits ? whole.total(i) : 0);
    }
  }
}

TEST(Planner, UsesOnePassExactlyWhereTheLibraryAcceptsOne) {
  std::mt19937 random(2);
  for (const char* target : {"gfx906", "gfx942", "gfx1030", "gfx1100", "gfx1170", "gfx1201"}) {
    const Catalogue& catalogue = catalogue_of(target);
    for (const Block& block : catalogue.gpu().blocks()) {
      for (int round = 0; round < 6 && block.instances > 0; ++round) {
        Names requests;
        for (uint32_t id = 2; id < 2 + block.slots + round % 3; ++id) {
          const uint32_t instance = random() % 3;
          requests.push_back(instance < std::min(block.instances, 2U)
                                 ? fmt::format("{}[{}]:{}", block.name, instance, id)
                                 : fmt::format("{}:{}", block.name, id));
        }
        SCOPED_TRACE(fmt::format("{}: {}", target, fmt::join(requests, " ")));
        const auto quantities = catalogue.resolve_all(requests);
        std::vector<Counter> counters;
        counters.reserve(quantities.size());
        for (const Quantity& quantity : quantities) counters.push_back(quantity.inputs.at(0));
        EXPECT_EQ(passes_for(target, requests).size() == 1, BruteForce(catalogue.gpu(), {}).fits(counters));
      }
    }
  }
}

uint32_t widest_event(const Catalogue& catalogue, const Block& block) {
  uint32_t id = 1023;
  const auto resolve = [&] { catalogue.resolve(fmt::format("{}[0]:{}", block.name, id)); };
  while (id > 0 && error_of(resolve) != "no error") id /= 2;
  return id;
}

TEST(Planner, TheLibraryAcceptsEveryBlockFilledWithItsWidestEvents) {
  for (const std::string& target : supported_targets()) {
    const Catalogue& catalogue = catalogue_of(target);
    Names requests;
    for (const Block& block : catalogue.gpu().blocks()) {
      if (block.instances == 0) continue;
      const uint32_t widest = widest_event(catalogue, block);
      for (uint32_t i = 0; i < block.slots; ++i)
        requests.push_back(fmt::format("{}[0]:{}", block.name, widest - i));
    }
    const Plan plan = plan_passes(catalogue, catalogue.resolve_all(requests));
    EXPECT_EQ(error_of([&] { samples_of(catalogue, plan); }), "no error");
  }
}

}  // namespace
}  // namespace aqlprof::metrics
