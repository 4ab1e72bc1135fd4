// The library's side of the driver's request, against a driver that the tests control.
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>

#include "library/api/harness.h"

namespace aqlprof::test {
namespace {

constexpr uint32_t kXccs = 2;
constexpr size_t kSampleBytes = 320;

struct FakeDriver {
  bool offers_streams = true, writes_headers = true;
  std::atomic<bool> fails = false;
  bool acquired = false;
  std::byte* buffer = nullptr;
  size_t part_bytes = 0;
  std::array<std::deque<uint64_t>, kXccs> rings;  // the timestamps of samples
  std::array<bool, kXccs> lost{};

  void finish_buffer() {
    for (uint32_t xcc = 0; xcc < kXccs; ++xcc) {
      std::byte* part = buffer + xcc * part_bytes;
      uint32_t bytes = 0;
      for (; !rings[xcc].empty() && 32 + bytes < part_bytes; bytes += kSampleBytes, rings[xcc].pop_front()) {
        std::memcpy(part + 32 + bytes, &rings[xcc].front(), sizeof(uint64_t));
      }
      const uint32_t header[] = {4, bytes, std::exchange(lost[xcc], false)};
      std::memcpy(part, header, sizeof header);
    }
  }
};

std::mutex driver_lock;
FakeDriver* driver;

struct Drained : testing::Test {
  Drained() { driver = &fake; }

  void produce(uint32_t xcc, uint64_t samples, bool lost = false) {
    const std::lock_guard hold(driver_lock);
    while (samples-- > 0) {
      fake.rings[xcc].push_back(++produced);
      sent[xcc].push_back(produced);
    }
    fake.lost[xcc] = lost;
  }

  void keep(size_t xcc, const void* data, size_t size) {
    EXPECT_EQ(size % kSampleBytes, 0U);
    for (size_t at = 0; at < size; at += kSampleBytes) {
      std::memcpy(&received[xcc].emplace_back(), static_cast<const std::byte*>(data) + at, sizeof(uint64_t));
    }
    ++deliveries;
  }

  hsa_status_t start() {
    const auto receive = [](size_t xcc, void* data, size_t size, int flags, void* self) {
      auto& test = *static_cast<Drained*>(self);
      test.flags[xcc] |= flags;
      if (test.inside_callback) test.inside_callback();
      test.keep(xcc, data, size);
    };
    return aqlprofile_spm_start(stream.handle, receive, this);
  }

  FakeDriver fake;
  uint64_t produced = 0;
  std::array<std::vector<uint64_t>, kXccs> sent, received;
  std::array<int, kXccs> flags{};
  std::atomic<int> deliveries = 0;
  std::function<void()> inside_callback;
  const Gpu gpu{"gfx942", {kXccs, 8, 1, 76}};
  // Room for 7 samples at a time.
  Streamed stream{gpu, {event(hw::kSq, 0, 4)}, {{AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE, 10000}}};
};

TEST_F(Drained, EverySampleArrivesOnceAndInOrderRunAfterRun) {
  for (int run = 0; run < 3; ++run) {
    ASSERT_EQ(start(), kOk) << last_error();
    EXPECT_EQ(start(), kError);
    produce(0, 500);
    produce(1, 3);
    EXPECT_EQ(aqlprofile_spm_stop(stream.handle), kOk);
    EXPECT_FALSE(fake.acquired);
    EXPECT_EQ(received, sent);
  }
  EXPECT_THAT(flags, ElementsAre(0, 0));
  EXPECT_EQ(aqlprofile_spm_stop(stream.handle), kOk);
}

TEST_F(Drained, SamplesArriveWhileTheStreamRunsAndDeletingItStopsIt) {
  ASSERT_EQ(start(), kOk);
  produce(1, 1);
  while (deliveries == 0) std::this_thread::yield();
  produce(0, 20);
  aqlprofile_spm_delete_packets(stream.handle);
  EXPECT_EQ(received, sent);
  EXPECT_FALSE(fake.acquired);
  EXPECT_EQ(stream.arena.live, 0);
  EXPECT_EQ(start(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_EQ(aqlprofile_spm_stop(stream.handle), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

TEST_F(Drained, ALossIsReportedForItsXccEvenWithNoSamples) {
  ASSERT_EQ(start(), kOk);
  produce(1, 0, true);
  EXPECT_EQ(aqlprofile_spm_stop(stream.handle), kOk);
  EXPECT_THAT(flags, ElementsAre(0, 1));
}

TEST_F(Drained, ADriverThatFailsOnTheWayIsALossAndAnError) {
  ASSERT_EQ(start(), kOk);
  fake.fails = true;
  EXPECT_EQ(aqlprofile_spm_stop(stream.handle), kError);
  EXPECT_THAT(last_error(), HasSubstr("refused a buffer"));
  EXPECT_THAT(flags, ElementsAre(1, 1));
  EXPECT_FALSE(fake.acquired);
}

TEST_F(Drained, ADriverThatCannotStreamIsNamedAtTheStart) {
  fake.writes_headers = false;
  EXPECT_EQ(start(), kError);
  EXPECT_THAT(last_error(), HasSubstr("too old"));
  EXPECT_FALSE(fake.acquired);
  fake.offers_streams = false;
  EXPECT_EQ(start(), kError);
  EXPECT_THAT(last_error(), HasSubstr("AMD's packaged amdgpu"));
}

TEST_F(Drained, TheCallbackCannotEndItsOwnStream) {
  inside_callback = [&] {
    EXPECT_EQ(aqlprofile_spm_stop(stream.handle), kInvalid);
    aqlprofile_spm_delete_packets(stream.handle);
  };
  ASSERT_EQ(start(), kOk);
  produce(0, 1);
  EXPECT_EQ(aqlprofile_spm_stop(stream.handle), kOk);
  EXPECT_EQ(deliveries, 1);
  EXPECT_EQ(stream.arena.live, 2);
}

struct OlderApi : Drained {
  OlderApi() {
    unsetenv("ROCP_SPM_KFD_MODE");
    unsetenv("AQLPROFILE_SPM_SAMPLE_RATE");
  }

  Lines build() {
    Packet packet{};
    if (hsa_ven_amd_aqlprofile_start(&profile, &packet) != kOk) return {last_error()};
    return gpu.lines(packet);
  }

  hsa_status_t iterate(Drained* user) const {
    const auto receive = [](hsa_ven_amd_aqlprofile_info_type_t, hsa_ven_amd_aqlprofile_info_data_t* data,
                            void* self) {
      static_cast<Drained*>(self)->keep(data->sample_id, data->trace_data.ptr, data->trace_data.size);
      return kOk;
    };
    return hsa_ven_amd_aqlprofile_iterate_data(&profile, receive, user);
  }

  hsa_ven_amd_aqlprofile_event_t waves{HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ, 0, 4};
  hsa_ven_amd_aqlprofile_parameter_t rate{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SAMPLE_RATE, 8192};
  std::vector<uint64_t> commands = std::vector<uint64_t>(1024), output = std::vector<uint64_t>(2000, 7);
  hsa_ven_amd_aqlprofile_profile_t profile{gpu.agent,
                                           HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE,
                                           &waves,
                                           1,
                                           &rate,
                                           1,
                                           {output.data(), 16000},
                                           {commands.data(), 8192}};
};

TEST_F(OlderApi, BuildsTheSamePacketsAndLeavesTheOutputToTheCaller) {
  EXPECT_EQ(build(), gpu.lines(stream.packets.start_packet));
  EXPECT_THAT(output, testing::Each(7U));
  EXPECT_EQ(iterate(this), kOk);
  EXPECT_EQ(received[0].size(), 16000 / kSampleBytes);
  EXPECT_FALSE(fake.acquired);

  profile.parameter_count = 0;
  EXPECT_THAT(build(), Contains("RLC_SPM_PERFMON_CNTL = 0x2713000"));
  setenv("AQLPROFILE_SPM_SAMPLE_RATE", "1000", 1);
  EXPECT_THAT(build(), Contains("RLC_SPM_PERFMON_CNTL = 0x3e83000"));
  setenv("AQLPROFILE_SPM_SAMPLE_RATE", "fast", 1);
  EXPECT_THAT(build(), ElementsAre(HasSubstr("not a number")));
}

TEST_F(OlderApi, DrainsTheStreamInTheDriversMode) {
  setenv("ROCP_SPM_KFD_MODE", "1", 1);
  ASSERT_GT(build().size(), 1U);
  EXPECT_EQ(std::memcmp(output.data(), stream.descriptor.data, stream.descriptor.size), 0);
  for (const bool lost : {false, true}) {
    ASSERT_EQ(iterate(this), kOk) << last_error();
    EXPECT_EQ(iterate(this), kError);
    produce(1, 100, lost);
    EXPECT_EQ(iterate(nullptr), lost ? kOutOfResources : kOk);
    EXPECT_EQ(received, sent);
    EXPECT_FALSE(fake.acquired);
  }
}

}  // namespace
}  // namespace aqlprof::test

#pragma GCC visibility push(default)
// Newer headers declare the real ones.
hsa_status_t fake_acquire(hsa_agent_t agent) __asm__("hsa_amd_spm_acquire");
hsa_status_t fake_release(hsa_agent_t agent) __asm__("hsa_amd_spm_release");
hsa_status_t fake_swap(hsa_agent_t agent, size_t bytes, uint32_t* timeout, uint32_t* copied, void* next,
                       bool* lost) __asm__("hsa_amd_spm_set_dest_buffer");
#pragma GCC visibility pop

using aqlprof::test::driver;

hsa_status_t fake_acquire(hsa_agent_t /*agent*/) {
  driver->buffer = nullptr;
  return driver->offers_streams && !std::exchange(driver->acquired, true) ? HSA_STATUS_SUCCESS
                                                                          : HSA_STATUS_ERROR;
}

hsa_status_t fake_release(hsa_agent_t /*agent*/) {
  driver->acquired = false;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t fake_swap(hsa_agent_t /*agent*/, size_t bytes, uint32_t* /*timeout*/, uint32_t* /*copied*/,
                       void* next, bool* /*lost*/) {
  const std::lock_guard hold(aqlprof::test::driver_lock);
  if (!driver->acquired || driver->fails) return HSA_STATUS_ERROR;
  if (driver->buffer != nullptr && driver->writes_headers) driver->finish_buffer();
  driver->buffer = static_cast<std::byte*>(next);
  driver->part_bytes = bytes / aqlprof::test::kXccs / 32 * 32;
  return HSA_STATUS_SUCCESS;
}
