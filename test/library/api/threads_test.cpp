#include <atomic>
#include <barrier>
#include <thread>

#include "library/api/harness.h"

namespace aqlprof::test {
namespace {

TEST(Threads, SixteenShareTwoGpusAndEachOthersHandles) {
  constexpr int kThreads = 16;
  std::barrier together(kThreads);
  std::atomic<uint64_t> latest = 0;
  // Another thread may free these buffers, after their arena has gone.
  const auto release = [](void* memory, void*) { std::free(memory); };
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int number = 0; number < kThreads; ++number) {
    threads.emplace_back([&, number] {
      together.arrive_and_wait();
      const bool instinct = number % 2 == 0;
      const Gpu gpu(instinct ? "gfx942" : "gfx1100");
      const auto waves = event(hw::kSq, 0, 4);
      for (int round = 0; round < 40; ++round) {
        const Counters own(gpu, {waves});
        gpu.run(own.packets.read_packet,
                [&](const RegisterRead& read) { return read.name.ends_with("_LO") ? number : 0; });
        uint64_t total = 0;
        for (const Sample& sample : own.samples()) total += sample.value;
        EXPECT_EQ(total, (instinct ? 32U : 48U) * number);

        Arena arena;
        aqlprofile_handle_t shared;
        aqlprofile_pmc_aql_packets_t packets;
        EXPECT_EQ(aqlprofile_pmc_create_packets(&shared, &packets, {gpu.registered, &waves, 1},
                                                Arena::allocate, release, Arena::copy, &arena),
                  kOk);
        aqlprofile_pmc_delete_packets({latest.exchange(shared.handle)});
        EXPECT_THAT(aqlprofile_pmc_iterate_data(
                        {latest}, [](auto...) { return kOk; }, nullptr),
                    testing::AnyOf(kOk, kInvalid));

        const hsa_ven_amd_aqlprofile_event_t absent{HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ,
                                                    uint32_t(number + 1), 4};
        bool valid = true;
        EXPECT_EQ(hsa_ven_amd_aqlprofile_validate_event(gpu.agent, &absent, &valid), kOk);
        EXPECT_THAT(last_error(), HasSubstr("instance " + std::to_string(number + 1) + " was"));

        aqlprofile_att_control_aql_packets_t control;
        EXPECT_EQ(aqlprofile_att_create_packets(&shared, &control, {gpu.agent}, Arena::allocate, release,
                                                Arena::copy, &arena),
                  kOk);
        aqlprofile_att_delete_packets(shared);
      }
    });
  }
  threads.clear();
  aqlprofile_pmc_delete_packets({latest});
}

}  // namespace
}  // namespace aqlprof::test
