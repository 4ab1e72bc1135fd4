// What AMD's own clients ask of a library, beyond what its headers promise.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "library/api/harness.h"
#include "library/trace/settings.h"

namespace aqlprof::test {
namespace {

// What the driver's user_queue parameter reads, or null if it has none.
const char* user_queue_mode = nullptr;

// As the ctrl test does it: the size is asked for before there are parameters.
struct CtrlTrace {
  CtrlTrace(const Gpu& gpu, const std::vector<trace::Parameter>& parameters)
      : profile{.agent = gpu.agent, .type = HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE} {
    uint32_t bytes = 0;
    EXPECT_EQ(
        hsa_ven_amd_aqlprofile_get_info(&profile, HSA_VEN_AMD_AQLPROFILE_INFO_COMMAND_BUFFER_SIZE, &bytes),
        kOk);
    commands.resize(bytes / sizeof(uint64_t));
    profile.command_buffer = {commands.data(), bytes};
    profile.output_buffer = {reinterpret_cast<void*>(uintptr_t{1} << 40), 32 << 20};
    profile.parameters = reinterpret_cast<const hsa_ven_amd_aqlprofile_parameter_t*>(parameters.data());
    profile.parameter_count = parameters.size();
    status = hsa_ven_amd_aqlprofile_start(&profile, &start);
    profile.parameter_count = 0;
  }

  // The engines that deliver data.
  int engines() const {
    int count = 0;
    const auto add = [](hsa_ven_amd_aqlprofile_info_type_t, hsa_ven_amd_aqlprofile_info_data_t*, void* to) {
      ++*static_cast<int*>(to);
      return kOk;
    };
    hsa_ven_amd_aqlprofile_iterate_data(&profile, add, &count);
    return count;
  }

  hsa_ven_amd_aqlprofile_profile_t profile;
  std::vector<uint64_t> commands;
  Packet start{};
  hsa_status_t status;
};

TEST(Clients, ACommandBufferThatIsSizedBeforeTheParametersAreSetHoldsAnyTrace) {
  std::vector<trace::Parameter> largest(8, {trace::kCounter, 4});
  largest.push_back({trace::kEngineMask, UINT32_MAX});
  for (const hw::Target& target : hw::targets()) {
    const CtrlTrace trace(Gpu(target.name), largest);
    EXPECT_EQ(trace.status, kOk) << last_error();
    EXPECT_EQ(trace.engines(), int(target.typical_topology.engines)) << target.name;
  }
}

TEST(Clients, TheOlderApiTakesAnEmptyMaskAndDropsANinthCounter) {
  const Gpu gpu("gfx90a");
  const CtrlTrace empty(gpu, {{trace::kEngineMask, 0}});
  EXPECT_EQ(empty.status, kOk);
  EXPECT_EQ(empty.engines(), 0);
  const CtrlTrace nine(gpu, std::vector<trace::Parameter>(9, {trace::kCounter, 4}));
  ASSERT_EQ(nine.status, kOk);
  EXPECT_EQ(only(gpu.lines(nine.start), "_SELECT = 0xf000004").size(), 8U);
}

TEST(Clients, ARequestForPcSamplesIsRefusedWithoutReadingItsEvents) {
  CtrlTrace trace(Gpu("gfx90a"), {});
  trace.profile.event_count = UINT32_MAX;
  EXPECT_EQ(trace.engines(), 0);
  EXPECT_THAT(last_error(), HasSubstr("PC sampling"));
}

TEST(Clients, AStreamSaysWhatItNeedsOfARuntimeThatLacksIt) {
  const Streamed stream(Gpu("gfx942"), {event(hw::kSq, 0, 4)});
  ASSERT_EQ(stream.status, kOk);
  EXPECT_EQ(aqlprofile_spm_start(
                stream.handle, [](size_t, void*, size_t, int, void*) {}, nullptr),
            kError);
  EXPECT_THAT(last_error(), HasSubstr("ROCR 6.3 or later"));
}

TEST(Clients, CommandsArriveThoughTheCopyCallbackFails) {
  const Gpu gpu("gfx90a");
  const auto waves = event(hw::kSq, 0, 4);
  Counters counters(gpu, {waves});
  const Lines expected = gpu.lines(counters.packets.start_packet);
  aqlprofile_pmc_delete_packets(counters.handle);
  const auto refuse = [](void*, const void*, size_t, void*) { return kError; };
  ASSERT_EQ(aqlprofile_pmc_create_packets(&counters.handle, &counters.packets, {gpu.registered, &waves, 1},
                                          Arena::allocate, Arena::release, refuse, &counters.arena),
            kOk);
  EXPECT_EQ(gpu.lines(counters.packets.start_packet), expected);
}

TEST(Clients, IdsAreAcceptedUpToTheWidthOfTheChipsOwnField) {
  const std::tuple<const char*, uint32_t, uint32_t> widest[] = {
      {"gfx90a", hw::kGrbm, 63},  {"gfx1201", hw::kGrbm, 63}, {"gfx90a", hw::kTd, 255},
      {"gfx90a", hw::kTcp, 1023}, {"gfx942", hw::kTd, 63},    {"gfx942", hw::kTa, 127},
      {"gfx950", hw::kTcp, 127}};
  for (const auto& [target, block, id] : widest) {
    EXPECT_EQ(Counters(Gpu(target), {event(block, 0, id)}).status, kOk) << target << " " << id;
    EXPECT_EQ(Counters(Gpu(target), {event(block, 0, id + 1)}).status, kError) << target << " " << id;
  }
}

TEST(Clients, Mcvml2IsControlledWhereEachChipsHeaderSays) {
  EXPECT_EQ(Gpu("gfx90a").registers["MC_VM_L2_PERFCOUNTER_RSLT_CNTL"].address, 0xA000U + 0x3D54);
  EXPECT_EQ(Gpu("gfx942").registers["MC_VM_L2_PERFCOUNTER_RSLT_CNTL"].address, 0xA000U + 0x3D56);
}

TEST(Clients, Gfx11LeavesOutADesktopsVmidsUnlessComputeHasThem) {
  const std::tuple<const char*, const char*, const char*> cases[] = {{"gfx1100", nullptr, "0x1fe01"},
                                                                     {"gfx1151", "-1\n", "0x1fe01"},
                                                                     {"gfx1100", "1\n", "0x1fe01"},
                                                                     {"gfx1100", "2\n", "0x1ffff"},
                                                                     {"gfx1201", nullptr, "0x1ffff"}};
  // The driver is asked once for each distinct GPU.
  uint32_t compute_units = 34;
  for (const auto& [target, mode, value] : cases) {
    user_queue_mode = mode;
    const Gpu gpu(target, {1, 3, 2, compute_units += 4});
    const Counters counters(gpu, {event(hw::kSq, 0, 4)});
    EXPECT_THAT(gpu.lines(counters.packets.start_packet),
                Contains(std::string("SQ_PERFCOUNTER_CTRL2 = ") + value));
  }
}

}  // namespace
}  // namespace aqlprof::test

[[gnu::visibility("default")]] FILE* open_or_pretend(const char* path, const char* mode) __asm__("fopen");

FILE* open_or_pretend(const char* path, const char* mode) {
  if (std::strcmp(path, "/sys/module/amdgpu/parameters/user_queue") != 0) {
    return reinterpret_cast<decltype(&open_or_pretend)>(dlsym(RTLD_NEXT, "fopen"))(path, mode);
  }
  const char* text = aqlprof::test::user_queue_mode;
  return text == nullptr ? nullptr : fmemopen(const_cast<char*>(text), std::strlen(text), "r");
}
