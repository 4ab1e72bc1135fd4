#include <thread>

#include "library/api/harness.h"

namespace aqlprof::test {
namespace {

using namespace hw;

hsa_status_t ignore_sample(aqlprofile_pmc_event_t, uint64_t, uint64_t, void*) { return kOk; }

struct Refusal {
  const char* target;
  std::vector<aqlprofile_pmc_event_t> events;
  hsa_status_t status;
  const char* reason;
};

TEST(Refusals, EventsThatCannotBeCountedSayWhatAndWhy) {
  const std::vector five_tcc(5, event(kTcc, 0, 1));
  const std::vector<Refusal> refusals = {
      {"gfx942", five_tcc, kError,
       "gfx942: block TCC has 4 counters per instance, and 5 events were asked of instance 0"},
      {"gfx942", {event(kTcc, 16, 1)}, kError, "block TCC has 16 instances, and instance 16"},
      {"gfx942", {event(kGl2c, 0, 1)}, kError, "gfx942 has no block GL2C; it has CPC"},
      {"gfx1201", {event(32, 0, 1)}, kError, "gfx1201 has no block UMC"},
      {"gfx942", {event(34, 0, 1)}, kError, "has no block number 34"},
      {"gfx942", {event(0xFFFFFFFF, 0, 1)}, kError, "has no block number 4294967295"},
      {"gfx90a", {event(kSq, 0, 512)}, kError, "ids up to 511, and event 512 is too wide"},
      {"gfx942", {event(kTd, 0, 64)}, kError, "ids up to 63"},
      {"gfx90a",
       {event(kSpi, 0, 1), event(kSpi, 0, 2), event(kSpi, 0, 3), event(kSpi, 0, 4), event(kSpi, 0, 256)},
       kError,
       "counter 4 of block SPI has a select field for event ids up to 255"},
      {"gfx90a",
       {event(kSq, 0, 4), event(kTa, 0, 1), event(kSqCs, 0, 4)},
       kError,
       "SQ and SQ_CS share their registers"},
      {"gfx90a", {event(kTcc, 0, 1, 1)}, kInvalid, "block TCC cannot accumulate"},
      {"gfx1201", {event(kSq, 0, 1, 1)}, kInvalid, "block SQ cannot accumulate"},
      {"gfx90a", {event(kSq, 0, 1, 3)}, kInvalid, "event flags 0x3"},
      {"gfx90a", std::vector(5, event(kSq, 0, 1, 1)), kError, "needs a counter for its source too"},
      {"gfx90a", {}, kError, "has no events"},
      {"gfx90a", std::vector(4097, event(kSpi, 0, 0x1000000)), kError, "the limit is 4096"},
  };
  for (const Refusal& refusal : refusals) {
    const Counters counters(Gpu(refusal.target), refusal.events);
    EXPECT_EQ(counters.status, refusal.status) << refusal.reason;
    EXPECT_THAT(last_error(), HasSubstr(refusal.reason));
    EXPECT_EQ(counters.arena.live, 0);
  }
}

TEST(Refusals, TheWidestIdThatFitsIsValid) {
  const Gpu gpu("gfx90a");
  for (const uint32_t id : {1023, 1024}) {
    const auto wide = event(kTcc, 31, id);
    bool valid = id != 1023;
    EXPECT_EQ(aqlprofile_validate_pmc_event(gpu.registered, &wide, &valid), id == 1023 ? kOk : kError);
    EXPECT_EQ(valid, id == 1023);
  }
}

TEST(Refusals, TargetsAreNeverGuessedFromAPrefix) {
  for (const char* name : {"gfx1299", "gfx1250", "gfx90", "gfx9420", "gfx803", "AMD EPYC 9654", "aie2"}) {
    EXPECT_EQ(Counters(Gpu(name, {1, 4, 2, 64}), {event(kGrbm, 0, 0)}).status, kError);
    EXPECT_THAT(last_error(), HasSubstr(std::string(name) + " is not a supported GPU"));
  }
  EXPECT_EQ(Counters(Gpu("gfx90a:sramecc+:xnack-", {1, 8, 1, 104}), {event(kGrbm, 0, 0)}).status, kOk);
}

TEST(Refusals, ImpossibleTopologiesAreRefusedAtFirstUse) {
  const std::pair<const char*, Topology> impossible[] = {{"gfx942", {0, 32, 1, 304}},
                                                         {"gfx942", {9, 36, 1, 304}},
                                                         {"gfx942", {8, 30, 1, 304}},
                                                         {"gfx942", {8, 0, 1, 304}},
                                                         {"gfx942", {8, 32, 0, 304}},
                                                         {"gfx942", {8, 32, 1, 0}},
                                                         {"gfx90a", {2, 8, 1, 104}},
                                                         {"gfx90a", {1, ~0U, 1, ~0U}},
                                                         {"gfx1100", {1, 6, 2, ~0U}},
                                                         {"gfx1201", {1, 17, 2, 64}},
                                                         {"gfx1100", {1, 1, 2, 4, {{{3, 15}}}}},
                                                         {"gfx1100", {1, 1, 1, 2, {{{0, 3}}}}}};
  for (const auto& [target, topology] : impossible) {
    EXPECT_EQ(Counters(Gpu(target, topology), {event(kSq, 0, 4)}).status, kError);
    EXPECT_THAT(last_error(), HasSubstr("impossible topology"));
  }
}

TEST(Refusals, AFailingCallbackHasEverythingGivenBack) {
  const Gpu gpu("gfx942");
  const auto waves = event(kSq, 0, 4);
  for (int succeeding = 0; succeeding < 2; ++succeeding) {
    Arena arena{.calls_until_failure = succeeding};
    aqlprofile_handle_t handle{99};
    aqlprofile_pmc_aql_packets_t packets;
    EXPECT_EQ(aqlprofile_pmc_create_packets(&handle, &packets, {gpu.registered, &waves, 1}, Arena::allocate,
                                            Arena::release, Arena::copy, &arena),
              Arena::kFailure);
    EXPECT_THAT(last_error(), HasSubstr("allocation callback failed"));
    EXPECT_EQ(arena.live, 0);
    EXPECT_EQ(handle.handle, 0U);
  }
}

TEST(Refusals, AVisitorCanEndTheWalkOrFailIt) {
  const Counters counters(Gpu("gfx942"), {event(kSq, 0, 4)});
  struct Visitor {
    hsa_status_t answer;
    int visits = 0;
  };
  const auto answer = [](aqlprofile_pmc_event_t, uint64_t, uint64_t, void* self) {
    ++static_cast<Visitor*>(self)->visits;
    return static_cast<Visitor*>(self)->answer;
  };
  Visitor ends{HSA_STATUS_INFO_BREAK};
  Visitor fails{HSA_STATUS_ERROR_INVALID_INDEX};
  EXPECT_EQ(aqlprofile_pmc_iterate_data(counters.handle, answer, &ends), kOk);
  EXPECT_EQ(aqlprofile_pmc_iterate_data(counters.handle, answer, &fails), HSA_STATUS_ERROR_INVALID_INDEX);
  EXPECT_EQ(ends.visits + fails.visits, 2);
}

TEST(Refusals, AVisitorMayDeleteTheHandle) {
  Counters counters(Gpu("gfx90a"), {event(kSq, 0, 4)});
  const auto drop = [](aqlprofile_pmc_event_t, uint64_t, uint64_t, void* self) {
    aqlprofile_pmc_delete_packets(static_cast<Counters*>(self)->handle);
    return static_cast<Counters*>(self)->arena.live == 2 ? kOk : kError;
  };
  EXPECT_EQ(aqlprofile_pmc_iterate_data(counters.handle, drop, &counters), kOk);
  EXPECT_EQ(counters.arena.live, 0);
}

TEST(Refusals, StaleHandlesAreRecognised) {
  const Gpu gpu("gfx90a");
  const aqlprofile_handle_t deleted = Counters(gpu, {event(kSq, 0, 4)}).handle;
  const Counters later(gpu, {event(kSq, 0, 4)});
  for (const aqlprofile_handle_t stale : {deleted, {0}, {UINT64_MAX}}) {
    aqlprofile_pmc_delete_packets(stale);
    aqlprofile_att_delete_packets(stale);
    EXPECT_EQ(aqlprofile_pmc_iterate_data(stale, ignore_sample, nullptr), kInvalid);
  }
  EXPECT_EQ(later.arena.live, 2);
  EXPECT_EQ(aqlprofile_att_iterate_data(
                later.handle, [](uint32_t, void*, uint64_t, void*) { return kOk; }, nullptr),
            kInvalid);

  std::string place;
  EXPECT_EQ(aqlprofile_iterate_event_coord({UINT64_MAX}, event(kSq, 0, 4), 0, append_coordinate, &place),
            kInvalid);
  EXPECT_THAT(last_error(), HasSubstr("never registered"));
  EXPECT_EQ(aqlprofile_iterate_event_coord(gpu.registered, event(kSq, 0, 4), 8, append_coordinate, &place),
            kInvalid);
}

TEST(Refusals, NullPointersGetAStatus) {
  const Gpu gpu("gfx90a");
  Counters counters(gpu, {event(kSq, 0, 4)});
  const auto waves = event(kSq, 0, 4);
  const aqlprofile_pmc_profile_t profile{gpu.registered, &waves, 1};
  const aqlprofile_pmc_profile_t no_events{gpu.registered, nullptr, 1};
  const aqlprofile_agent_info_t nameless{};
  hsa_ven_amd_aqlprofile_id_query_t query{};
  aqlprofile_agent_handle_t agent;
  aqlprofile_handle_t handle;
  bool valid = false;
  auto* const packets = &counters.packets;
  const auto [allocate, release, copy] = std::tuple(&Arena::allocate, &Arena::release, &Arena::copy);
  const hsa_status_t statuses[] = {
      aqlprofile_get_version(nullptr),
      aqlprofile_register_agent(nullptr, &nameless),
      aqlprofile_register_agent(&agent, nullptr),
      aqlprofile_register_agent(&agent, &nameless),
      aqlprofile_register_agent_info(&agent, &nameless, AQLPROFILE_AGENT_VERSION_LAST),
      aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, nullptr),
      aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, &query),
      aqlprofile_get_pmc_info(&no_events, AQLPROFILE_INFO_BLOCK_COUNTERS, &query),
      aqlprofile_validate_pmc_event(gpu.registered, nullptr, &valid),
      aqlprofile_validate_pmc_event(gpu.registered, &waves, nullptr),
      aqlprofile_pmc_create_packets(nullptr, packets, profile, allocate, release, copy, nullptr),
      aqlprofile_pmc_create_packets(&handle, nullptr, profile, allocate, release, copy, nullptr),
      aqlprofile_pmc_create_packets(&handle, packets, no_events, allocate, release, copy, nullptr),
      aqlprofile_pmc_create_packets(&handle, packets, profile, nullptr, release, copy, nullptr),
      aqlprofile_pmc_create_packets(&handle, packets, profile, allocate, nullptr, copy, nullptr),
      aqlprofile_pmc_create_packets(&handle, packets, profile, allocate, release, nullptr, nullptr),
      aqlprofile_pmc_iterate_data(counters.handle, nullptr, nullptr),
      aqlprofile_pmc_get_values(counters.handle, nullptr, nullptr),
      aqlprofile_iterate_event_ids(nullptr, nullptr),
      aqlprofile_iterate_event_coord(gpu.registered, waves, 0, nullptr, nullptr),
      aqlprofile_att_create_packets(&handle, nullptr, {gpu.agent}, allocate, release, copy, nullptr),
      aqlprofile_att_codeobj_marker(nullptr, &handle, {.agent = gpu.agent}, allocate, release, nullptr),
      aqlprofile_att_update_buffer_status(nullptr, counters.handle, 0, 0),
      hsa_ven_amd_aqlprofile_error_string(nullptr),
      hsa_ven_amd_aqlprofile_validate_event(gpu.agent, nullptr, &valid),
      hsa_ven_amd_aqlprofile_start(nullptr, nullptr),
      hsa_ven_amd_aqlprofile_stop(nullptr, nullptr),
      hsa_ven_amd_aqlprofile_read(nullptr, nullptr),
      hsa_ven_amd_aqlprofile_iterate_data(nullptr, nullptr, nullptr),
      hsa_ven_amd_aqlprofile_iterate_event_ids(nullptr),
      hsa_ven_amd_aqlprofile_att_marker(nullptr, nullptr, 0, HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_0),
  };
  EXPECT_THAT(statuses, testing::Each(kInvalid));
  EXPECT_EQ(aqlprofile_get_pmc_info(nullptr, AQLPROFILE_INFO_BLOCK_ID, &query), kError);
  EXPECT_EQ(hsa_ven_amd_aqlprofile_get_info(nullptr, HSA_VEN_AMD_AQLPROFILE_INFO_BLOCK_ID, &query), kError);
}

TEST(Refusals, EachThreadHasItsOwnErrorString) {
  aqlprofile_get_version(nullptr);
  std::thread([] {
    EXPECT_EQ(last_error(), "");
    aqlprofile_iterate_event_ids(nullptr, nullptr);
    EXPECT_EQ(last_error(), "the callback is null");
  }).join();
  EXPECT_EQ(last_error(), "the version is null");
}

}  // namespace
}  // namespace aqlprof::test
