// The driver, from inside a program. It runs on three GPUs: slow.json, open.json and gfx906.
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <hsa/amd_hsa_signal.h>
#include <linux/kfd_ioctl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <bit>
#include <filesystem>
#include <future>
#include <numeric>

#include "hsa_app.h"
#include "simulator/driver/packet.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using namespace hsa_app;
using testing::HasSubstr;

constexpr uint64_t kSlowDispatchNs = 20'000'000;

TEST(SystemFiles, DescribeTheGpus) {
  const std::string properties = read_file("/sys/class/kfd/kfd/topology/nodes/2/properties");
  for (const char* line : {"\nsimd_count 144\n", "\narray_count 8\n", "\ngfx_target_version 100300\n",
                           "\nlocation_id 512\n", "\nnum_cp_queues 8\n", "\ndrm_render_minor 129\n"}) {
    EXPECT_THAT(properties, HasSubstr(line));
  }
  const std::filesystem::directory_iterator nodes("/sys/devices/virtual/kfd/kfd/topology/nodes");
  EXPECT_EQ(std::distance(begin(nodes), end(nodes)), 4);
  EXPECT_EQ(read_file("/sys/class/drm/renderD129/device/power_dpm_force_performance_level"), "auto\n");
  EXPECT_EQ(read_file("/sys/bus/pci/devices/0051:02:00.0/ip_discovery/die/0/GC/0/base_addr"),
            "0x00001260\n0x0000A000\n0x0001C000\n0x02402C00\n");
  EXPECT_FALSE(std::filesystem::exists("/sys/bus/pci/devices/0051:03:00.0/ip_discovery"));
  EXPECT_TRUE(std::filesystem::is_character_file("/dev/kfd"));
  EXPECT_FALSE(std::filesystem::exists("/dev/dri/renderD131"));
}

drm_amdgpu_info_device device_info(const char* render_node) {
  drm_amdgpu_info_device info{};
  drm_amdgpu_info query{reinterpret_cast<uint64_t>(&info), sizeof info, AMDGPU_INFO_DEV_INFO};
  const int fd = open(render_node, O_RDWR);
  EXPECT_EQ(ioctl(fd, DRM_IOCTL_AMDGPU_INFO, &query), 0);
  close(fd);
  return info;
}

TEST(RenderNodes, ShowTheActiveCus) {
  const drm_amdgpu_info_device harvested = device_info("/dev/dri/renderD129");
  EXPECT_EQ(harvested.cu_active_number, 72U);
  EXPECT_THAT(harvested.cu_bitmap[3], testing::ElementsAre(0xff, 0x3cf, 0, 0));
  const drm_amdgpu_info_device eight_engines = device_info("/dev/dri/renderD128");
  EXPECT_EQ(eight_engines.num_shader_engines, 8U);
  EXPECT_THAT(eight_engines.cu_bitmap[0], testing::ElementsAre(0x1fff, 0x1fff, 0, 0));
}

// Before the other tests, since ROCR does not survive a fork once it has started.
TEST(Processes, AForkedChildHasADriverOfItsOwn) {
  const int kfd = open("/dev/kfd", O_RDWR);
  kfd_ioctl_get_version_args version{};
  EXPECT_EQ(ioctl(kfd, AMDKFD_IOC_GET_VERSION, &version), 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    hsa_init();
    const Gpu gpu(2);
    Queue(gpu).run(Kernel(gpu, KERNEL_DIR, "spin").dispatch(64, 64));
    _exit(5);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 5 << 8);
  close(kfd);
}

// Each test starts the runtime anew.
class Driver : public testing::Test {
 protected:
  Driver() { hsa_amd_profiling_set_profiler_enabled(queue.get(), 1); }

  hsa_amd_profiling_dispatch_time_t times(const Signal& dispatch) const {
    dispatch.wait();
    hsa_amd_profiling_dispatch_time_t time{};
    check(hsa_amd_profiling_get_dispatch_time(gpu.agent(), dispatch, &time), "get a dispatch's times");
    return time;
  }

  // Whether a packet with this signal is still held back when another queue has finished a slow dispatch.
  bool held_back(const Signal& signal) const {
    Queue(gpu).run(work);
    return hsa_signal_load_scacquire(signal) == 1;
  }

  Runtime runtime;
  Gpu gpu;
  Kernel kernel{gpu, KERNEL_DIR, "spin"};
  hsa_kernel_dispatch_packet_t work = kernel.dispatch(64, 64);
  Signal gate, first, second, third;
  Queue queue{gpu};
};

TEST_F(Driver, FillsAndCopiesVramAtAnyAlignment) {
  std::vector<uint8_t> sent(3'000'001);
  std::iota(sent.begin(), sent.end(), 0);
  const Buffer vram = gpu.device_memory(4'000'000);
  auto* bytes = static_cast<uint8_t*>(vram.get());
  for (const size_t offset : {4, 5}) {
    check(hsa_amd_memory_fill(bytes, 0xabababab, 1'000'000), "fill");
    check(hsa_memory_copy(bytes + offset, sent.data(), sent.size()), "copy in");
    std::vector<uint8_t> back(sent.size() + 2);
    check(hsa_memory_copy(back.data(), bytes + offset - 1, back.size()), "copy out");
    EXPECT_EQ(back.front(), 0xab);
    EXPECT_EQ(back.back(), 0xab);
    EXPECT_TRUE(std::equal(sent.begin(), sent.end(), back.begin() + 1));
  }
}

TEST_F(Driver, HasOnlyAsMuchVramAsTheChip) {
  constexpr size_t kOverHalf = size_t{150} << 20;
  Buffer held = gpu.device_memory(kOverHalf);
  EXPECT_THROW(gpu.device_memory(kOverHalf), std::runtime_error);
  held.reset();
  EXPECT_NO_THROW(gpu.device_memory(kOverHalf));
}

TEST_F(Driver, DispatchesOverlapUnlessABarrierBitForbidsIt) {
  queue.submit(hsa_barrier_and_packet_t{.dep_signal = {gate}});
  queue.submit(work, 0, first);
  queue.submit(work, 0, second);
  queue.submit(work, kBarrier, third);
  hsa_signal_store_screlease(gate, 0);
  EXPECT_NEAR(times(first).end - times(first).start, kSlowDispatchNs, 0.01 * kSlowDispatchNs);
  EXPECT_LT(times(second).start, times(first).end);
  EXPECT_GE(times(third).start + 1000, times(second).end);
}

TEST_F(Driver, QueuesOverlap) {
  const Queue other(gpu);
  hsa_amd_profiling_set_profiler_enabled(other.get(), 1);
  for (const Queue* each : {&std::as_const(queue), &other}) {
    each->submit(hsa_barrier_and_packet_t{.dep_signal = {gate}});
    each->submit(work, kBarrier, each == &other ? second : first);
  }
  hsa_signal_store_screlease(gate, 0);
  EXPECT_LT(times(second).start, times(first).end);
  EXPECT_LT(times(first).start, times(second).end);
}

TEST_F(Driver, BarrierAndWaitsForAllItsSignals) {
  queue.submit(hsa_barrier_and_packet_t{.dep_signal = {first, {}, second}}, 0, third);
  hsa_signal_store_screlease(first, 0);
  EXPECT_TRUE(held_back(third));
  hsa_signal_store_screlease(second, 0);
  third.wait();
}

TEST_F(Driver, BarrierOrWaitsForAnyOfItsSignals) {
  queue.submit(hsa_barrier_or_packet_t{.dep_signal = {first, {}, second}}, HSA_PACKET_TYPE_BARRIER_OR, third);
  EXPECT_TRUE(held_back(third));
  hsa_signal_store_screlease(second, 0);
  third.wait();
}

TEST_F(Driver, BarrierValueWaitsForItsCondition) {
  queue.submit(hsa_amd_barrier_value_packet_t{.header = {.AmdFormat = HSA_AMD_PACKET_TYPE_BARRIER_VALUE},
                                              .signal = first,
                                              .value = 6,
                                              .mask = 7,
                                              .cond = HSA_SIGNAL_CONDITION_GTE},
               0, third);
  hsa_signal_store_screlease(first, 8);
  EXPECT_TRUE(held_back(third));
  hsa_signal_store_screlease(first, 14);
  third.wait();
}

TEST_F(Driver, AnExtendedDispatchWaitsForItsSignalAndRunsItsClusters) {
  auto packet = std::bit_cast<sim::driver::ExtendedDispatch>(work);
  packet.format = 3;
  packet.clusters_x = 416'000;
  packet.clusters_y = packet.cluster_size[0] = 2;
  packet.clusters_z = packet.cluster_size[1] = packet.cluster_size[2] = 1;
  packet.dep_signal = gate;
  queue.submit(packet, 0, first);
  EXPECT_TRUE(held_back(first));
  hsa_signal_store_screlease(gate, 0);
  // Each of the 416 SIMDs takes a microsecond for each of its 4000 waves.
  EXPECT_NEAR(times(first).end - times(first).start, kSlowDispatchNs + 4'000'000, 0.01 * kSlowDispatchNs);
}

TEST_F(Driver, HasAQueueForCooperativeLaunches) {
  hsa_queue_t* cooperative = nullptr;
  ASSERT_EQ(
      hsa_queue_create(gpu.agent(), 64, HSA_QUEUE_TYPE_COOPERATIVE, nullptr, nullptr, 0, 0, &cooperative),
      HSA_STATUS_SUCCESS);
  hsa_queue_destroy(cooperative);
}

// Sleeps on a signal's event with no timeout, as the runtime does.
uint32_t sleep_on(hsa_signal_t signal) {
  kfd_event_data event{.event_id = reinterpret_cast<const amd_signal_t*>(signal.handle)->event_id};
  kfd_ioctl_wait_events_args wait{
      .events_ptr = reinterpret_cast<uint64_t>(&event), .num_events = 1, .timeout = UINT32_MAX};
  const int kfd = open("/dev/kfd", O_RDWR);
  EXPECT_EQ(ioctl(kfd, AMDKFD_IOC_WAIT_EVENTS, &wait), 0);
  close(kfd);
  return wait.wait_result;
}

TEST_F(Driver, AThreadWhoseWakeUpWasTakenDoesNotSleepForEver) {
  // The second packet ends only after the first has set its event.
  queue.submit(work, kBarrier, first);
  queue.run(hsa_barrier_and_packet_t{});
  EXPECT_EQ(sleep_on(first), uint32_t{KFD_IOC_WAIT_RESULT_COMPLETE});
  EXPECT_EQ(sleep_on(first), uint32_t{KFD_IOC_WAIT_RESULT_TIMEOUT});
}

TEST_F(Driver, WakesAsynchronousHandlers) {
  std::promise<void> called;
  const auto handler = [](hsa_signal_value_t, void* promise) {
    static_cast<std::promise<void>*>(promise)->set_value();
    return false;
  };
  check(hsa_amd_signal_async_handler(first, HSA_SIGNAL_CONDITION_EQ, 0, handler, &called), "add a handler");
  queue.submit(work, 0, first);
  EXPECT_EQ(called.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

TEST_F(Driver, LosesNoPacketThatManyThreadsSubmit) {
  constexpr int kEach = 2000;
  const Signal remaining(3 * kEach);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int sent = 0; sent < kEach; ++sent) queue.submit(hsa_barrier_and_packet_t{}, 0, remaining);
    });
  }
  remaining.wait();
  EXPECT_EQ(hsa_queue_load_read_index_scacquire(queue.get()), 3U * kEach);
}

}  // namespace
}  // namespace aqlprof::test
