// Queues and turns, one packet at a time, on a GPU that the test drives.
#include <gmock/gmock.h>

#include "profiler/records/name_server.h"
#include "profiler/records/records.h"
#include "profiler/tool/fake_runtime.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Kernel 1 is profiled, and kernel 2 is not.
constexpr uint64_t kProfiled = 1;
constexpr uint64_t kPlain = 2;

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 100'000 && !condition(); ++tries) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return condition();
}

// Such as "barrier+B": the type, and whether the barrier bit is set.
std::vector<std::string> kinds(const std::vector<tool::Packet>& packets) {
  const std::array<std::string, 4> names = {"vendor", "invalid", "dispatch", "barrier"};
  std::vector<std::string> result;
  result.reserve(packets.size());
  for (const auto& packet : packets) {
    result.push_back(names.at(packet.header & 0xff) + (packet.waits_for_earlier() ? "+B" : ""));
  }
  return result;
}

struct Lane : FakeLane {
  explicit Lane(tool::Device& device) : FakeLane(device, false) {}
  bool gets_packets() {
    return eventually([&] { return ring.waiting() > 0; });
  }
};

class Queues : public testing::Test {
 protected:
  Queues() {
    job.records = folder.path();
    job.filter.include = "kernel_1";
    job.gpus = {{.node = 1,
                 .topology = {"gfx90a", 1, 8, 104, 1},
                 .mode = records::Counting{{{{.block = 6, .id = 4}}}}}};
    job.name_server = names.emplace(job.filter).address();
  }

  Lane& add_lane(size_t gpu = 0) {
    if (!context) context.emplace(job, records::Process{});
    while (devices.size() <= gpu) {
      devices.emplace_back(fake_runtime(), *context, hsa_agent_t{}, records::GpuSeen{}, context->job.gpus[0]);
      devices.back().set_up_probes();
    }
    return lanes.emplace_back(devices[gpu]);
  }

  std::vector<records::Dispatch> dispatches() const {
    return records::read_all<records::Dispatch>(folder.path());
  }

  TempDir folder;
  records::Job job;
  std::optional<records::NameServer> names;
  FakeSignal done;
  std::optional<tool::Context> context;
  std::deque<tool::Device> devices;
  std::deque<Lane> lanes;
};

TEST_F(Queues, WrapAProfiledDispatchAsAmdsProfilersDo) {
  Lane& lane = add_lane();
  lane.submit(fake_dispatch(kProfiled));
  const std::vector<tool::Packet> packets = lane.ring.run();
  EXPECT_THAT(kinds(packets),
              ElementsAre("barrier+B", "vendor", "dispatch+B", "vendor+B", "vendor+B", "barrier+B"));
  constexpr int kSystemFences = 0b1010;
  EXPECT_EQ(packets.front().header >> HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, kSystemFences);
  EXPECT_EQ(packets.back().header >> HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, kSystemFences);
}

TEST_F(Queues, LetDispatchesThatAreOnlyTimedOverlap) {
  Lane& one = add_lane();
  Lane& other = add_lane();
  one.submit(fake_dispatch(kPlain));
  one.submit(fake_dispatch(kPlain));
  other.submit(fake_dispatch(kPlain));
  EXPECT_EQ(other.ring.waiting(), 1U);
  EXPECT_THAT(kinds(one.ring.run()), ElementsAre("dispatch", "dispatch"));
}

TEST_F(Queues, KeepAProfiledDispatchApartFromAllOthersInTheirOrder) {
  Lane& before = add_lane();
  Lane& profiled = add_lane();
  Lane& after = add_lane();
  before.submit(fake_dispatch(kPlain));
  profiled.submit(fake_dispatch(kProfiled));
  after.submit(fake_dispatch(kPlain));
  EXPECT_EQ(profiled.ring.waiting() + after.ring.waiting(), 0U);

  before.ring.run();
  ASSERT_TRUE(profiled.gets_packets());
  EXPECT_EQ(after.ring.waiting(), 0U);
  profiled.ring.run();
  EXPECT_TRUE(after.gets_packets());
}

TEST_F(Queues, KeepAllApartIfAsked) {
  job.serialise_all = true;
  Lane& one = add_lane();
  Lane& other = add_lane();
  one.submit(fake_dispatch(kPlain));
  other.submit(fake_dispatch(kPlain));
  EXPECT_EQ(other.ring.waiting(), 0U);
  EXPECT_THAT(kinds(one.ring.run()), ElementsAre("barrier+B", "dispatch+B", "barrier+B"));
  EXPECT_TRUE(other.gets_packets());
}

TEST_F(Queues, OfDifferentGpusDoNotWaitForEachOther) {
  add_lane(0).submit(fake_dispatch(kProfiled));
  add_lane(1).submit(fake_dispatch(kProfiled));
  EXPECT_EQ(lanes[0].ring.waiting(), 6U);
  EXPECT_EQ(lanes[1].ring.waiting(), 6U);
}

TEST_F(Queues, TakeNoTurnBehindABarrier) {
  Lane& blocked = add_lane();
  Lane& free = add_lane();
  blocked.submit(tool::fence());
  blocked.submit(fake_dispatch(kProfiled));
  free.submit(fake_dispatch(kProfiled, done.handle()));
  EXPECT_EQ(free.ring.run().size(), 6U);
  ASSERT_TRUE(eventually([&] { return done.fired(); }));

  EXPECT_THAT(kinds(blocked.ring.run()), ElementsAre("barrier+B", "barrier+B"));
  EXPECT_TRUE(blocked.gets_packets());
}

TEST_F(Queues, RecordADispatchBeforeItsEndCanBeSeen) {
  Lane& lane = add_lane();
  lane.submit(fake_dispatch(kPlain, done.handle()));
  lane.submit(tool::fence());
  EXPECT_EQ(lane.read_index(), 1U);
  EXPECT_THAT(kinds(lane.ring.run()), ElementsAre("dispatch"));

  ASSERT_TRUE(lane.gets_packets());
  EXPECT_TRUE(done.fired());
  EXPECT_EQ(done.raw().end_ts - done.raw().start_ts, 2000U);
  ASSERT_EQ(dispatches().size(), 1U);
  EXPECT_EQ(dispatches()[0].start, 10'000U);
  EXPECT_EQ(dispatches()[0].end, 30'000U);
}

TEST_F(Queues, NeverFillTheRingNorBlockTheApplication) {
  Lane& lane = add_lane();
  constexpr uint64_t kEach = 2 * tool::HardwareQueue::kSlots;
  for (uint64_t i = 0; i < kEach; ++i) lane.submit(tool::fence());
  for (uint64_t i = 0; i < kEach; ++i) lane.submit(fake_dispatch(kProfiled));
  EXPECT_LT(lane.read_index(), 100U);

  EXPECT_TRUE(eventually([&] {
    lane.ring.run();
    return dispatches().size() == kEach;
  }));
  EXPECT_EQ(lane.read_index(), 2 * kEach);
}

TEST_F(Queues, GiveUpTheirTurnWhenStopped) {
  Lane& stuck = add_lane();
  Lane& next = add_lane();
  stuck.submit(fake_dispatch(kProfiled));
  next.submit(fake_dispatch(kProfiled));
  stuck.queue.stop();
  EXPECT_EQ(next.ring.waiting(), 6U);
}

TEST_F(Queues, StopTheProfileOfAKernelThatTheyAbandon) {
  Lane& lane = add_lane();
  lane.submit(fake_dispatch(kProfiled));
  const std::vector<tool::Packet> started = lane.ring.run(3);
  const uint64_t before = spare_ring().read;
  lane.queue.stop();
  ASSERT_EQ(spare_ring().read - before, 3U);
  EXPECT_EQ(spare_ring().slots[before + 1].body, lane.ring.slots[4].body);
}

TEST_F(Queues, AreLandedByAThreadThatWaits) {
  Lane& lane = add_lane();
  for (int i = 0; i < 50; ++i) {
    lane.submit(fake_dispatch(kProfiled, done.handle()));
    lane.ring.run();
    lane.queue.help({done.handle()});
    done.wait_and_rearm();
    ASSERT_EQ(dispatches().size(), i + 1U);
  }
  // With no help, the dozing watcher takes over.
  lane.submit(fake_dispatch(kProfiled, done.handle()));
  lane.ring.run();
  EXPECT_TRUE(eventually([&] { return done.fired(); }));
}

TEST_F(Queues, NameAKernelThatStalls) {
  job.stall_seconds = 0.001;
  Lane& stuck = add_lane();
  Lane& waiting = add_lane();
  stuck.submit(fake_dispatch(kPlain));
  waiting.submit(fake_dispatch(kProfiled));
  ASSERT_TRUE(eventually([&] { return !records::read_all<records::Notice>(folder.path()).empty(); }));
  EXPECT_THAT(records::read_all<records::Notice>(folder.path())[0].text,
              HasSubstr("kernel kernel_2 (dispatch 1) has held agent 1 for 0.001 s, with 1 other queue(s)"));
}

TEST_F(Queues, OnlyTimeDispatchesIfTheLibraryRefuses) {
  job.gpus[0].topology.target = "gfx1299";
  Lane& lane = add_lane();
  lane.submit(fake_dispatch(kProfiled));
  EXPECT_THAT(kinds(lane.ring.run()), ElementsAre("dispatch"));
  EXPECT_THAT(records::tally_records(folder.path()).errors, ElementsAre(HasSubstr("gfx1299")));
}

}  // namespace
}  // namespace aqlprof::test
