// The model's event ids and the catalogue's come from different sources, and have to agree.
#include <gmock/gmock.h>

#include <cctype>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "aqlprof/metrics.h"
#include "simulator/gpu/client.h"
#include "simulator/launch/provenance.h"
#include "simulator/model/events.h"

namespace aqlprof::sim::model {
namespace {

// AMD's tools, its headers and its generations spell some events differently.
std::string usual_name(std::string name) {
  for (const auto& [from, to] : std::initializer_list<std::pair<std::string, std::string>>{
           {"_EA0_", "_EA_"},
           {"SQC_LDS", "SQ_LDS"},
           {"GL2CC", "GL2C"},
           {"GL1_PENDING_STALL", "PENDING_STALL_CYCLES"},
           {"WRITE_ATOMIC_32B", "ATOMIC_DRAM_32B"},
           {"_MC_", "_EA_"},
           {"_LOAD_WAVEFRONTS", "_READ_WAVEFRONTS"},
           {"_STORE_WAVEFRONTS", "_WRITE_WAVEFRONTS"}}) {
    if (const size_t at = name.find(from); at != std::string::npos) name.replace(at, from.size(), to);
  }
  return name;
}

class Catalogued : public testing::TestWithParam<std::string> {
 protected:
  Catalogued() {
    aqlprof_catalogue_create(GetParam().c_str(), nullptr, nullptr, 0, &catalogue_);
    for (size_t index = 0; const auto* found = aqlprof_catalogue_at(catalogue_, index); ++index) {
      (found->formula != nullptr ? metrics : counters)[found->name] = found;
    }
  }
  ~Catalogued() override { aqlprof_catalogue_destroy(catalogue_); }

  const gpu::Target& target = gpu::find_target(GetParam());
  std::map<std::string, const aqlprof_definition_t*> counters;
  std::map<std::string, const aqlprof_definition_t*> metrics;

 private:
  aqlprof_catalogue_t* catalogue_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Targets, Catalogued, testing::ValuesIn(gpu::supported_targets()));

TEST_P(Catalogued, CountersMeanWhatTheModelCountsUnderTheirIds) {
  ASSERT_FALSE(counters.empty());
  for (const auto& [name, counter] : counters) {
    const Event* event = find_event(target, counter->block, counter->event);
    if (event == nullptr) continue;
    EXPECT_EQ(usual_name(std::string(event->name)), usual_name(name)) << "event " << counter->event;
  }
}

TEST_P(Catalogued, MetricsUseOnlyCountersThatAreModelled) {
  ASSERT_FALSE(metrics.empty());
  std::set<std::string> missing;
  for (const auto& [name, metric] : metrics) {
    // These only add one counter up, and are modelled if it is.
    if (counters.contains(name.substr(0, name.rfind('_')))) continue;
    std::string word;
    for (const char c : std::string(metric->formula) + ' ') {
      if (std::isalnum(c) != 0 || c == '_') {
        word += c;
        continue;
      }
      const auto counter = counters.find(std::exchange(word, ""));
      if (counter == counters.end()) continue;
      const Provenance provenance =
          provenance_of(GetParam(), counter->second->block, counter->second->event, true);
      if (provenance >= Provenance::kNotModelled) missing.insert(counter->first);
    }
  }
  for (const std::string& name : missing) ADD_FAILURE() << name << " is not modelled";
}

TEST(Events, ShareNoIdWithinABlock) {
  for (int design = 0; design <= static_cast<int>(gpu::Design::kRdna4); ++design) {
    std::set<std::pair<std::string_view, uint32_t>> seen;
    for (const Event& event : all_events()) {
      const auto id = event.id_on(static_cast<gpu::Design>(design));
      EXPECT_TRUE(!id || seen.emplace(event.block(), *id).second) << event.name << ", design " << design;
    }
  }
}

TEST(Events, HaveAnIdForEachDesignOrOneForAll) {
  for (const Event& event : all_events()) {
    EXPECT_TRUE(event.gfx9_ids.size() <= 1 || event.gfx9_ids.size() == 6) << event.name;
    EXPECT_TRUE(event.rdna_ids.size() <= 1 || event.rdna_ids.size() == 4) << event.name;
  }
}

TEST(Provenance, TellsCountsFromEstimatesAndPatterns) {
  constexpr uint32_t kWaves = 4, kValuInstructions = 26, kL2Hits = 17, kUnknown = 500;
  EXPECT_EQ(provenance_of("gfx90a", "SQ", kWaves, false), Provenance::kCounted);
  EXPECT_EQ(provenance_of("gfx90a", "SQ", kValuInstructions, false), Provenance::kPattern);
  EXPECT_EQ(provenance_of("gfx90a", "SQ", kValuInstructions, true), Provenance::kCounted);
  EXPECT_EQ(provenance_of("gfx90a", "TCC", kL2Hits, true), Provenance::kEstimated);
  EXPECT_EQ(provenance_of("gfx90a", "SQ", kUnknown, true), Provenance::kNotModelled);
  EXPECT_EQ(provenance_of("gfx803", "SQ", kWaves, true), Provenance::kNotModelled);
}

}  // namespace
}  // namespace aqlprof::sim::model
