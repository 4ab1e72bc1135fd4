// Requests that no runtime here makes, sent to the driver directly. The chip names the profiler request's
// form.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/kfd_ioctl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <functional>

#include "support/process.h"

namespace aqlprof::test {
namespace {

constexpr uint32_t kLock = 0, kVersion = 2, kPtl = 3;
constexpr uint32_t kGpu = 0x5100, kGpuWithoutPtl = 0x5101;

int ask(unsigned long request, void* argument) {
  const int kfd = open("/dev/kfd", O_RDWR);
  const int error = ioctl(kfd, request, argument) == 0 ? 0 : errno;
  close(kfd);
  return error;
}

bool is_mainline() { return std::string_view(std::getenv("AQLPROF_SIM")).starts_with("mainline"); }

int profiler(uint32_t operation, uint32_t gpu, uint32_t value) {
  std::array<uint32_t, 4> mainline{operation, gpu, value};
  std::array<uint32_t, 10> amd{operation, 0, gpu, value};
  return is_mainline() ? ask(0xC0104B28, &mainline) : ask(0xC0284B86, &amd);
}

int in_another_process(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  int status = 0;
  waitpid(child, &status, 0);
  return WEXITSTATUS(status);
}

std::string ptl_state() { return read_file("/sys/class/drm/renderD128/device/ptl/ptl_enable"); }

TEST(ProfilerRequest, ShowsItsLayoutByWhereTheVersionLands) {
  kfd_ioctl_get_version_args driver{};
  ASSERT_EQ(ask(AMDKFD_IOC_GET_VERSION, &driver), 0);
  EXPECT_EQ(driver.minor_version, is_mainline() ? 23U : 13U);
  std::array<uint32_t, 10> words{kVersion};
  EXPECT_EQ(ask(is_mainline() ? 0xC0284B86 : 0xC0284B28, &words), EINVAL);
  EXPECT_EQ(ask(is_mainline() ? 0xC0284B28 : 0xC0284B86, &words), 0);
  EXPECT_EQ(words[1], is_mainline() ? 1U : 0U);
  EXPECT_EQ(words[2], is_mainline() ? 0U : 1U);
}

TEST(ProfilerRequest, LocksAGpuAgainstOtherProcessesUntilItsHolderEnds) {
  const auto lock = [] { return profiler(kLock, kGpu, 1); };
  EXPECT_EQ(in_another_process(lock), 0);
  EXPECT_EQ(lock(), 0);
  EXPECT_EQ(lock(), EALREADY);
  EXPECT_EQ(in_another_process(lock), EBUSY);
  EXPECT_EQ(in_another_process([] { return profiler(kLock, kGpuWithoutPtl, 1); }), 0);
  EXPECT_EQ(ptl_state(), "disabled\n");
  EXPECT_EQ(profiler(kLock, kGpu, 0), 0);
  EXPECT_EQ(profiler(kLock, kGpu, 0), EINVAL);
  EXPECT_EQ(ptl_state(), "enabled\n");
  EXPECT_EQ(profiler(kLock, 7, 1), EINVAL);
}

TEST(ProfilerRequest, KeepsPtlOffWhileAnyProcessAsks) {
  EXPECT_EQ(in_another_process([] { return profiler(kPtl, kGpu, 0); }), 0);
  EXPECT_EQ(ptl_state(), "enabled\n");
  EXPECT_EQ(profiler(kPtl, kGpu, 0), 0);
  EXPECT_EQ(in_another_process([] { return profiler(kPtl, kGpu, 1); }), 0);
  EXPECT_EQ(ptl_state(), "disabled\n");
  EXPECT_EQ(profiler(kPtl, kGpu, 1), 0);
  EXPECT_EQ(ptl_state(), "enabled\n");
  EXPECT_EQ(profiler(kPtl, kGpuWithoutPtl, 0), EOPNOTSUPP);
}

// ROCR 7.0 needs all three to shut down, and so to start again.
TEST(Requests, TheRuntimeCanBeEnabledAndDisabled) {
  kfd_ioctl_get_version_args driver{};
  ask(AMDKFD_IOC_GET_VERSION, &driver);
  EXPECT_GE(driver.minor_version, 13U);
  EXPECT_THAT(read_file("/sys/class/kfd/kfd/topology/nodes/1/properties"),
              testing::HasSubstr("\ncapability " + std::to_string(0x20002000) + "\n"));
  for (const uint32_t mode : {1, 0}) {
    std::array<uint32_t, 4> arguments{0, 0, mode};
    EXPECT_EQ(ask(0xC0104B25, &arguments), 0);
  }
}

TEST(Requests, AWaitThatGivesAnEventsAgeMissesNoWakeUp) {
  kfd_ioctl_create_event_args made{.event_type = KFD_IOC_EVENT_SIGNAL, .auto_reset = 1};
  ASSERT_EQ(ask(AMDKFD_IOC_CREATE_EVENT, &made), 0);
  kfd_ioctl_set_event_args set{.event_id = made.event_id};
  ask(AMDKFD_IOC_SET_EVENT, &set);
  const auto age_after_waiting = [&](uint64_t age) {
    kfd_event_data event{.event_id = made.event_id};
    std::memcpy(&event, &age, sizeof age);
    kfd_ioctl_wait_events_args wait{.events_ptr = reinterpret_cast<uint64_t>(&event), .num_events = 1};
    ask(AMDKFD_IOC_WAIT_EVENTS, &wait);
    std::memcpy(&age, &event, sizeof age);
    return wait.wait_result == KFD_IOC_WAIT_RESULT_COMPLETE ? age : 0;
  };
  EXPECT_EQ(age_after_waiting(1), 2U);
  EXPECT_EQ(age_after_waiting(1), 2U);
  EXPECT_EQ(age_after_waiting(2), 0U);
}

}  // namespace
}  // namespace aqlprof::test
