// The calls and packets of rocprofiler v1, in its order. Its vendor packets have no barrier bit and no
// fences, so the commands alone have to keep things in order.
#include <gmock/gmock.h>

#include "end_to_end/v1_profile.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using RocprofilerV1 = OnEveryGpu;
using hsa_app::require;

// GRBM_COUNT, and then SQ_WAVES twice, so that a slip by one position shows.
std::vector<V1Profile::Event> look_up_events(const Rig& rig) {
  std::vector<V1Profile::Event> events;
  for (const auto& [block, id] : {std::pair{"GRBM", 0U}, {"SQ", kSqWaves}, {"SQ", kSqWaves}}) {
    hsa_ven_amd_aqlprofile_profile_t question{.agent = rig.gpu.agent()};
    hsa_ven_amd_aqlprofile_id_query_t query{.name = block};
    require(table().hsa_ven_amd_aqlprofile_get_info(&question, HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID, &query));
    EXPECT_EQ(query.instance_count, 1U);
    events.push_back({static_cast<hsa_ven_amd_aqlprofile_block_name_t>(query.id), 0, id});

    uint32_t counters = 0;
    question.events = &events.back();
    require(table().hsa_ven_amd_aqlprofile_get_info(&question, HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_COUNTERS,
                                                    &counters));
    EXPECT_GE(counters, 2U);
  }
  return events;
}

auto counted(uint64_t waves) { return testing::ElementsAre(testing::Gt(0U), waves, waves); }

TEST_F(RocprofilerV1, CountsEachDispatchWithAReadPacket) {
  for (const Rig& rig : rigs) {
    const V1Profile counters(rig, look_up_events(rig));
    const Packet read = counters.read();
    for (const uint32_t waves : {1000, 1, 4097}) {
      rig.queue.submit(counters.start, 0);
      rig.queue.submit(rig.launch(waves), hsa_app::kFences);
      rig.queue.submit(read, 0);
      rig.queue.run(counters.stop, 0);
      EXPECT_THAT(counters.totals(), counted(waves));
    }
  }
}

TEST_F(RocprofilerV1, SerialModeSendsNoReadPacket) {
  // The library reads the variable when it is loaded, so this test starts itself again.
  if (std::getenv("AQLPROFILE_READ_API") == nullptr) {
    const Outcome again =
        run({"env", "AQLPROFILE_READ_API=0", std::filesystem::read_symlink("/proc/self/exe"),
             "--gtest_filter=*.SerialModeSendsNoReadPacket"});
    EXPECT_EQ(again.code, 0) << again.out << again.err;
    EXPECT_THAT(again.out, testing::HasSubstr("[  PASSED  ] 1 test."));
    return;
  }
  for (const Rig& rig : rigs) {
    const V1Profile counters(rig, look_up_events(rig));
    EXPECT_THROW(counters.read(), std::runtime_error);
    for (const uint32_t waves : {1000, 24}) {
      rig.queue.submit(counters.start, 0);
      rig.queue.submit(rig.launch(waves), hsa_app::kFences);
      rig.queue.run(counters.stop, 0);
      EXPECT_THAT(counters.totals(), counted(waves));
    }
  }
}

TEST_F(RocprofilerV1, ConcurrentModeStartsOnceAndReadsRoundEachDispatch) {
  for (const Rig& rig : rigs) {
    const V1Profile whole_run(rig, look_up_events(rig), /*concurrent=*/true);
    rig.queue.submit(whole_run.start, 0);
    rig.queue.run(hsa_barrier_and_packet_t{});

    for (const uint32_t waves : {1000, 24, 333}) {
      const V1Profile counters(rig, whole_run.events, /*concurrent=*/true);
      const Packet before = counters.read();
      const Packet after = counters.read();
      const hsa_app::Signal first_read;
      const hsa_app::Signal dispatched;
      rig.queue.submit(before, 0, first_read);
      rig.queue.submit(hsa_barrier_and_packet_t{.dep_signal = {first_read}}, 0);
      rig.queue.submit(rig.launch(waves), hsa_app::kFences, dispatched);
      rig.queue.submit(hsa_barrier_and_packet_t{.dep_signal = {dispatched}}, 0);
      rig.queue.run(after, 0);
      EXPECT_THAT(counters.totals(), counted(waves));
    }
    run_command(rig, HSA_VEN_AMD_AQLPROFILE_INFO_DISABLE_CMD);
    // rocprofiler leaves the counters running. The tests that follow need them stopped.
    rig.queue.run(whole_run.stop);
  }
}

}  // namespace
}  // namespace aqlprof::test
