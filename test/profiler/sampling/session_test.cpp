// Runs on two simulated GPUs, under the real runtime.
#include "aqlprof/session.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>

#include "hsa_app.h"

namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::vector<const char*> kTwoPasses = {"SQ_WAVES", "TCC_HIT",  "TCC_MISS",
                                             "TCC_REQ",  "TCC_READ", "TCC_WRITE"};

// The sentence, or "OK".
std::string said(aqlprof_status_t status) { return status == AQLPROF_OK ? "OK" : aqlprof_last_error(); }

struct Counted {
  explicit Counted(const std::vector<const char*>& names, size_t index = 0) : gpu(index) {
    EXPECT_EQ(said(aqlprof_session_create(gpu.agent(), names.data(), names.size(), &session)), "OK");
  }
  ~Counted() { aqlprof_session_destroy(session); }

  void launch(uint32_t waves) const { queue.run(kernel.dispatch(waves * gpu.wave_size(), gpu.wave_size())); }

  void region(uint32_t waves, size_t pass = 0) const {
    EXPECT_EQ(said(aqlprof_session_begin(session, pass)), "OK");
    launch(waves);
    launch(1);
    EXPECT_EQ(said(aqlprof_session_end(session)), "OK");
  }

  double total(const char* name) const {
    double value = 0;
    aqlprof_session_total(session, name, &value);
    return value;
  }

  hsa_app::Runtime runtime;
  hsa_app::Gpu gpu;
  hsa_app::Kernel kernel{gpu, KERNEL_DIR, "spin"};
  hsa_app::Queue queue{gpu};
  aqlprof_session_t* session = nullptr;
};

// So that the runtime does not start again for each test.
class Session : public ::testing::Test {
 protected:
  static void SetUpTestSuite() { hsa_init(); }
  static void TearDownTestSuite() { hsa_shut_down(); }
  void SetUp() override { ASSERT_EQ(hsa_app::agents(HSA_DEVICE_TYPE_GPU).size(), 2); }
};

TEST_F(Session, CountsItsRegionAndNothingElse) {
  const Counted counted({"SQ_WAVES", "2 * SQ_WAVES / CU_NUM", "CU_NUM"});
  EXPECT_THAT(aqlprof_session_notice(counted.session), HasSubstr("may miss this program's kernels"));
  EXPECT_EQ(said(aqlprof_session_add_queue(counted.session, counted.queue.get())), "OK");
  EXPECT_THAT(aqlprof_session_notice(counted.session),
              AllOf(Not(HasSubstr("may miss")), HasSubstr("simulated")));
  counted.region(5);
  counted.launch(1000);
  counted.region(207);
  counted.launch(1000);
  EXPECT_EQ(counted.total("sq_waves"), 208);
  EXPECT_EQ(counted.total("2 * SQ_WAVES / CU_NUM"), 4);

  std::array<double, 9> values{};
  std::array<aqlprof_place_t, 9> places{};
  size_t count = 7;
  EXPECT_THAT(said(aqlprof_session_values(counted.session, "SQ_WAVES", values.data(), nullptr, &count)),
              HasSubstr("has 8 values"));
  count = 9;
  EXPECT_EQ(said(aqlprof_session_values(counted.session, "SQ_WAVES", values.data(), places.data(), &count)),
            "OK");
  EXPECT_EQ(count, 8);
  EXPECT_EQ(std::accumulate(values.begin(), values.end(), 0.0), 208);
  EXPECT_EQ(places[7].engine, 7);
}

// Each launch gives every WGP three quarters of what 32 bits hold.
TEST_F(Session, FollowsCountersThatWrap) {
  const Counted counted({"SQ_WAVES"}, 1);
  if (counted.gpu.target() != "gfx1100") GTEST_SKIP() << "its SQ counters are wide";
  constexpr uint32_t kRows = 2304;
  hsa_kernel_dispatch_packet_t huge = counted.kernel.dispatch(1U << 31, 1024);
  huge.setup = 2;
  huge.grid_size_y = kRows;
  ASSERT_EQ(said(aqlprof_session_begin(counted.session, 0)), "OK");
  for (int launch = 0; launch < 3; ++launch) {
    std::this_thread::sleep_for(std::chrono::seconds(launch > 0 ? 1 : 0));
    counted.queue.run(huge);
  }
  ASSERT_EQ(said(aqlprof_session_end(counted.session)), "OK");
  EXPECT_EQ(counted.total("SQ_WAVES"), 3 * 0x1p31 / 32 * kRows);
}

TEST_F(Session, AValueWaitsForItsPass) {
  const Counted counted(kTwoPasses);
  ASSERT_EQ(aqlprof_session_pass_count(counted.session), 2);
  const auto unread = [&] {
    return std::ranges::count_if(kTwoPasses,
                                 [&](const char* name) { return std::isnan(counted.total(name)); });
  };
  EXPECT_EQ(unread(), 6);
  counted.region(9, 1);
  EXPECT_THAT(unread(), AllOf(::testing::Gt(0), ::testing::Lt(6)));
  EXPECT_THAT(aqlprof_last_error(), HasSubstr("needs pass 0 of the passes 0 to 1, which has not run"));
  counted.region(9, 0);
  EXPECT_EQ(unread(), 0);
  EXPECT_EQ(counted.total("SQ_WAVES"), 10);
}

TEST_F(Session, EveryMisuseGetsASentence) {
  const Counted counted({"SQ_WAVES"});
  aqlprof_session_t* const one = counted.session;
  aqlprof_session_t* other = nullptr;
  const hsa_agent_t agent = counted.gpu.agent();
  const char* names[] = {"SQ_WAVE", nullptr};
  double total = 0;
  EXPECT_THAT(said(aqlprof_session_create(agent, names, 1, &other)), HasSubstr("SQ_WAVES"));
  EXPECT_THAT(said(aqlprof_session_create(agent, names, 2, &other)), HasSubstr("is null"));
  EXPECT_THAT(said(aqlprof_session_create(agent, names, 0, &other)), HasSubstr("at least one name"));
  EXPECT_THAT(said(aqlprof_session_create({}, names, 1, &other)), HasSubstr("agent"));
  EXPECT_THAT(said(aqlprof_session_create({12345}, names, 1, &other)), HasSubstr("agent"));
  EXPECT_THAT(said(aqlprof_session_create(hsa_app::agents(HSA_DEVICE_TYPE_CPU)[0], names, 1, &other)),
              HasSubstr("not a GPU"));
  EXPECT_THAT(said(aqlprof_session_create_for_hip(0, names, 1, &other)), HasSubstr("has not loaded HIP"));
  EXPECT_THAT(said(aqlprof_session_begin(nullptr, 0)), HasSubstr("session is null"));
  EXPECT_THAT(said(aqlprof_session_begin(one, 1)), HasSubstr("there is no pass 1"));
  EXPECT_THAT(said(aqlprof_session_end(one)), HasSubstr("no region has begun"));
  EXPECT_THAT(said(aqlprof_session_total(one, "SQ_WAVE", &total)), HasSubstr("did you mean SQ_WAVES"));

  ASSERT_EQ(said(aqlprof_session_create(agent, kTwoPasses.data(), 1, &other)), "OK");
  ASSERT_EQ(said(aqlprof_session_begin(other, 0)), "OK");
  EXPECT_THAT(said(aqlprof_session_begin(other, 0)), HasSubstr("do not nest"));
  EXPECT_THAT(said(aqlprof_session_total(other, "SQ_WAVES", &total)), HasSubstr("has not ended"));
  EXPECT_THAT(said(aqlprof_session_begin(one, 0)), HasSubstr("another session is in a region"));
  EXPECT_THAT(said(aqlprof_session_end(one)), HasSubstr("no region has begun"));
  aqlprof_session_destroy(other);
  aqlprof_session_destroy(other);
  EXPECT_THAT(said(aqlprof_session_end(other)), HasSubstr("has been destroyed"));
  // The simulator would end the process if those counters were still running.
  counted.region(2);
  EXPECT_EQ(counted.total("SQ_WAVES"), 3);

  const pid_t child = fork();
  if (child == 0) _exit(said(aqlprof_session_begin(one, 0)).find("fork") != std::string::npos ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Session, ThreadsMayShareAGpuOrHaveTheirOwn) {
  std::vector<std::jthread> threads;
  for (uint32_t i = 0; i < 4; ++i) {
    threads.emplace_back([i] {
      for (int round = 0; round < 3; ++round) {
        const Counted counted({"SQ_WAVES"}, i % 2);
        while (aqlprof_session_begin(counted.session, 0) != AQLPROF_OK) {
          ASSERT_THAT(aqlprof_last_error(), HasSubstr("another session"));
          usleep(100);
        }
        counted.launch(10 + i);
        EXPECT_EQ(said(aqlprof_session_end(counted.session)), "OK");
        EXPECT_EQ(counted.total("SQ_WAVES"), 10 + i);
      }
    });
  }
}

}  // namespace
