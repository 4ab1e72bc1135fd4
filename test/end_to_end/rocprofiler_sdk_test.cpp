// The calls and packets of rocprofiler-sdk, in its order.
#include <gmock/gmock.h>

#include <set>

#include "end_to_end/v2_counters.h"
#include "simulator/machine/variables.h"

namespace aqlprof::test {
namespace {

using RocprofilerSdk = OnEveryGpu;

const char* level_2_cache(const Rig& rig) { return rig.generation() == 9 ? "TCC" : "GL2C"; }

std::set<std::string> dimension_names() {
  std::set<std::string> names;
  const auto keep = [](int, const char* name, void* all) {
    static_cast<std::set<std::string>*>(all)->insert(name);
    return HSA_STATUS_SUCCESS;
  };
  hsa_app::require(aqlprofile_iterate_event_ids(keep, &names));
  return names;
}

void count_dispatch(const Rig& rig, const V2Counters& counters, uint32_t waves) {
  const hsa_app::Signal applications;
  const hsa_app::Signal stopped;
  rig.queue.submit(hsa_barrier_and_packet_t{}, hsa_app::kBarrier);
  rig.queue.submit(counters.packets.start_packet, 0);
  rig.queue.submit(rig.launch(waves));
  rig.queue.submit(hsa_barrier_and_packet_t{}, hsa_app::kBarrier, applications);
  rig.queue.submit(counters.packets.read_packet, hsa_app::kBarrier);
  rig.queue.submit(counters.packets.stop_packet, hsa_app::kBarrier, stopped);
  rig.queue.run(hsa_barrier_and_packet_t{.dep_signal = {stopped}}, hsa_app::kBarrier);
}

TEST_F(RocprofilerSdk, CountsEachDispatchOnEveryEngine) {
  // The SDK registers every node, the CPUs too, and goes on whatever the answer.
  aqlprofile_agent_handle_t cpu{};
  const aqlprofile_agent_info_t no_gpu{.agent_gfxip = ""};
  aqlprofile_register_agent(&cpu, &no_gpu);

  for (Rig& rig : rigs) {
    const aqlprofile_agent_handle_t agent = register_gpu(rig);
    std::vector<aqlprofile_pmc_event_t> events = events_of(agent, level_2_cache(rig), 3);
    events.push_back(events_of(agent, "SQ", kSqWaves).at(0));
    const std::set<std::string> dimensions = dimension_names();
    run_command(rig, HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD);
    const V2Counters counters(rig, agent, events);

    for (const uint32_t waves : {1, 37, 20000}) {
      count_dispatch(rig, counters, waves);
      EXPECT_EQ(counters.waves(), waves);
    }
    EXPECT_THAT(counters.waves_by_engine(), testing::SizeIs(rig.engines()));
    EXPECT_THAT(counters.waves_by_engine(), testing::Each(testing::Pair(testing::_, testing::Gt(0U))));
    for (const Sample& sample : counters.samples()) {
      for (const auto& [name, coordinate] : sample.place) EXPECT_THAT(dimensions, testing::Contains(name));
    }
  }
}

TEST_F(RocprofilerSdk, CountsTheWholeDeviceFromAQueueOfItsOwn) {
  for (Rig& rig : rigs) {
    const aqlprofile_agent_handle_t agent = register_gpu(rig);
    const V2Counters counters(rig, agent, events_of(agent, "SQ", kSqWaves));
    const hsa_app::Queue sampler(rig.gpu);
    run_command(rig, HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD);
    sampler.run(counters.packets.start_packet);
    uint64_t launched = 0;
    for (const uint32_t waves : {100, 7, 5000}) {
      rig.queue.run(rig.launch(waves));
      sampler.submit(counters.packets.read_packet);
      sampler.run(hsa_barrier_and_packet_t{});
      EXPECT_EQ(counters.waves(), launched += waves);
    }
    sampler.run(counters.packets.stop_packet);
  }
}

TEST_F(RocprofilerSdk, CountsOnAllGpusAtOnce) {
  std::list<V2Counters> all;
  uint32_t waves = 100;
  for (Rig& rig : rigs) {
    const aqlprofile_agent_handle_t agent = register_gpu(rig);
    rig.queue.run(all.emplace_back(rig, agent, events_of(agent, "SQ", kSqWaves)).packets.start_packet);
  }
  for (const Rig& rig : rigs) rig.queue.submit(rig.launch(++waves));

  waves = 100;
  auto counters = all.begin();
  for (const Rig& rig : rigs) {
    rig.queue.submit(counters->packets.read_packet);
    rig.queue.run(counters->packets.stop_packet);
    EXPECT_EQ(counters++->waves(), ++waves);
  }
}

// A simulated counter's value spells out where it was counted (docs/simulator-model.md).
TEST_F(RocprofilerSdk, CoordinatesNameThePlaceThatCounted) {
  if (!sim::on_simulator()) GTEST_SKIP() << "only simulated counters say where they are";
  constexpr uint32_t kEvent = 3;
  for (Rig& rig : rigs) {
    const aqlprofile_agent_handle_t agent = register_gpu(rig);
    for (const char* block : {"SQ", "SPI", "TA", level_2_cache(rig)}) {
      const V2Counters counters(rig, agent, events_of(agent, block, kEvent));
      count_dispatch(rig, counters, 1);
      size_t present = 0;
      for (Sample& sample : counters.samples()) {
        if (sample.value == 0) continue;
        auto& at = sample.place;
        const uint32_t place =
            at["XCD"] << 16 | at["SE"] << 12 | at["SA"] << 8 | (at["INSTANCE"] + 4 * at["WGP"]);
        EXPECT_EQ(static_cast<uint32_t>(sample.value), (kEvent << 20 | place) + 1) << block;
        ++present;
      }
      EXPECT_GT(present, 0U) << block;
    }
  }
}

}  // namespace
}  // namespace aqlprof::test
