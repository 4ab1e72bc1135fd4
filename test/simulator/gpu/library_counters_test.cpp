// The library's counter packets, run on the simulated GPU.
#include <algorithm>
#include <set>
#include <tuple>

#include "simulator/gpu/audit.h"
#include "simulator/gpu/property.h"

namespace aqlprof::sim::gpu {
namespace {

// The id of all ones that is the widest to validate. A select field that is too narrow would cut it.
uint32_t widest_event(const Audit& audit, const Offer& block) {
  uint32_t event = 1;
  while (event < 0xFFFF && audit.validates({block, 0, 2 * event + 1})) event = 2 * event + 1;
  return event;
}

// Asks for an event in every counter of every instance: SQ_WAVES among them, and others for each neighbour.
void fill_block(const Audit& audit, const Offer& block, std::vector<Request>& requests) {
  const uint32_t widest = widest_event(audit, block);
  for (uint32_t instance = 0; instance < block.instances; ++instance) {
    for (uint32_t counter = 0; counter < block.counters; ++counter) {
      requests.push_back({block, instance, counter == 0 ? widest : 3 + counter + 8 * (instance % 4)});
    }
  }
}

// Each XCC's reads are too long for one PRED_EXEC.
TEST(AllBlocksAtOnce, CountOnALargeChip) {
  Audit audit(uniform("gfx942", 2, 8, 1, 0xFFFF));
  ASSERT_EQ(std::ranges::count(audit.offers(), "RPB", &Offer::name), 1) << "the I/O dies are left out";
  std::vector<Request> requests;
  for (const Offer& block : audit.offers()) {
    if (block.name != "SQ_CS") fill_block(audit, block, requests);
  }
  const Verdict verdict = audit.through_v2(requests, 1234);
  EXPECT_FALSE(verdict.refused) << verdict.reason;
  EXPECT_EQ(verdict.mistakes, "");
}

class EveryBlock : public testing::TestWithParam<std::string> {};

TEST_P(EveryBlock, CountsInEveryCounterOfEveryInstance) {
  Audit audit(typical(GetParam()));
  EXPECT_GE(audit.offers().size(), 12);
  for (const Offer& block : audit.offers()) {
    std::vector<Request> requests;
    fill_block(audit, block, requests);
    if (block.name == "GCR") requests.push_back({audit.offer("GRBM"), 0, 2});  // to start it on gfx11
    const Verdict verdict = audit.through_v2(requests, 1234);
    EXPECT_FALSE(verdict.refused) << verdict.reason;
    EXPECT_EQ(verdict.mistakes, "");
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, EveryBlock, testing::ValuesIn(supported_targets()),
                         [](const auto& info) { return info.param; });

// A few blocks with several events each, so that counters fill up. A few requests cannot be met.
std::vector<Request> pick_requests(const Audit& audit, bool accumulation) {
  std::vector<Request> requests;
  std::set<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>> seen;
  const std::vector<Offer>& offers = audit.offers();
  for (uint32_t blocks = pick(1, 5); blocks > 0; --blocks) {
    const Offer& block = pick(0, 4) == 4 ? audit.offer("SQ") : offers[pick(0, offers.size() - 1)];
    for (uint32_t events = pick(1, std::min(block.counters, 4U)); events > 0; --events) {
      Request request{block, pick(0, block.instances - 1), pick(0, pick(0, 40) == 40 ? 1100 : 12)};
      if (accumulation && block.name == "SQ" && pick(0, 3) == 3) request.accumulation = pick(1, 2);
      if (audit.accumulates(block, request.event)) continue;
      if (!seen.insert({block.id, request.instance, request.event, request.accumulation}).second) continue;
      requests.push_back(request);
      RC_LOG() << request << " ";
    }
  }
  RC_PRE(!requests.empty());
  return requests;
}

struct Tally {
  void judge(const Verdict& verdict) {
    RC_ASSERT(verdict.mistakes == "");
    RC_ASSERT(!verdict.refused || !verdict.reason.empty());
    ++(verdict.refused ? refused : accepted);
  }

  int accepted = 0;
  int refused = 0;
};

TEST(AnyRequest, IsRefusedWithAReasonOrCountedRightlyByV2) {
  Tally tally;
  check_property([&] {
    Audit audit(pick_chip(true));
    tally.judge(audit.through_v2(pick_requests(audit, true), pick(1, 5000)));
  });
  EXPECT_GT(tally.accepted, 2 * tally.refused);
}

TEST(AnyRequest, IsRefusedWithAReasonOrCountedRightlyByV1) {
  Tally tally;
  check_property([&] {
    Audit audit(pick_chip(false));
    tally.judge(audit.through_v1(pick_requests(audit, false), pick(1, 5000)));
  });
  EXPECT_GT(tally.accepted, 2 * tally.refused);
}

}  // namespace
}  // namespace aqlprof::sim::gpu
