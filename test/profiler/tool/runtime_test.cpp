// The API table's layouts, and kernel descriptors.
#include <gmock/gmock.h>

#include "profiler/tool/host/hsa_functions.h"
#include "profiler/tool/kernel_resources.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::test {
namespace {

// Each slot of the AMD table holds its own offset.
struct Tables {
  Tables(uint32_t root_major, uint32_t major, uint32_t amd_bytes) {
    for (size_t i = 0; i < amd.size(); ++i) amd[i] = i * sizeof(uint64_t);
    amd[0] = major | uint64_t{amd_bytes} << 32;
    core.version = {major, sizeof core};
    root.version = {root_major, sizeof root};
    root.core_ = &core;
    root.amd_ext_ = reinterpret_cast<AmdExtTable*>(amd.data());
  }

  HsaApiTable root{};
  CoreApiTable core{};
  std::array<uint64_t, 128> amd{};
};

template <typename Function>
uint64_t offset_in(Function* function) {
  return reinterpret_cast<uint64_t>(function);
}

TEST(ApiTable, AgreesWithTheHeadersOfThisBuild) {
  Tables tables(HSA_API_TABLE_MAJOR_VERSION, HSA_AMD_EXT_API_TABLE_MAJOR_VERSION, sizeof(AmdExtTable));
  const tool::AmdFunctions amd = tool::ApiTable(tables.root).amd();
#define EXPECT_SLOT(ours, theirs) EXPECT_EQ(offset_in(amd.ours), offsetof(AmdExtTable, hsa_amd_##theirs##_fn))
  EXPECT_SLOT(set_profiler_enabled, profiling_set_profiler_enabled);
  EXPECT_SLOT(get_dispatch_time, profiling_get_dispatch_time);
  EXPECT_SLOT(queue_cu_set_mask, queue_cu_set_mask);
  EXPECT_SLOT(pool_get_info, memory_pool_get_info);
  EXPECT_SLOT(iterate_pools, agent_iterate_memory_pools);
  EXPECT_SLOT(pool_allocate, memory_pool_allocate);
  EXPECT_SLOT(pool_free, memory_pool_free);
  EXPECT_SLOT(allow_access, agents_allow_access);
  EXPECT_SLOT(intercept_create, queue_intercept_create);
  EXPECT_SLOT(intercept_register, queue_intercept_register);
  EXPECT_SLOT(queue_set_priority, queue_set_priority);
  EXPECT_SLOT(queue_cu_get_mask, queue_cu_get_mask);
  EXPECT_SLOT(async_handler, signal_async_handler);
  EXPECT_SLOT(pointer_info, pointer_info);
  EXPECT_SLOT(time_copies, profiling_async_copy_enable);
  EXPECT_SLOT(get_copy_time, profiling_get_async_copy_time);
  EXPECT_SLOT(copy, memory_async_copy);
  EXPECT_SLOT(copy_rect, memory_async_copy_rect);
#undef EXPECT_SLOT
}

TEST(ApiTable, HasTheNewerFunctionsOnlyWhereItsSizeSaysSo) {
  Tables rocr70(3, 2, 616);
  EXPECT_EQ(tool::ApiTable(rocr70.root).amd().counted_queue_acquire, nullptr);
  Tables newest(3, 2, 744);
  const tool::AmdFunctions amd = tool::ApiTable(newest.root).amd();
  EXPECT_EQ(offset_in(amd.counted_queue_acquire), 624U);
  EXPECT_EQ(offset_in(amd.counted_queue_release), 632U);
  EXPECT_EQ(offset_in(amd.amd_queue_create), 704U);
  const auto name_at = [](auto* function) { return tool::kAmdFunctions.at((offset_in(function) - 16) / 8); };
  EXPECT_EQ(name_at(amd.copy_on_engine), "hsa_amd_memory_async_copy_on_engine");
  EXPECT_EQ(name_at(amd.copy_batch), "hsa_amd_memory_async_batch_copy");
  EXPECT_EQ(name_at(amd.virtual_create), "hsa_amd_vmem_handle_create");
  EXPECT_EQ(name_at(amd.virtual_release), "hsa_amd_vmem_handle_release");
  EXPECT_EQ(name_at(amd.queue_get_info), "hsa_amd_queue_get_info");
  EXPECT_EQ(sizeof(ApiTableVersion) + 8 * tool::kCoreFunctions.size(), sizeof(CoreApiTable));
}

TEST(ApiTable, KnowsEveryRelease) {
  struct Release {
    const char* name;
    uint32_t root_major, major, bytes, intercept_create;
  };
  for (const Release& release :
       {Release{"5.2", 1, 1, 400, 296}, Release{"5.5", 1, 1, 424, 296}, Release{"5.6", 1, 1, 456, 312},
        Release{"6.0", 2, 2, 552, 312}, Release{"6.3", 3, 2, 584, 312}, Release{"7.0", 3, 2, 616, 312}}) {
    Tables tables(release.root_major, release.major, release.bytes);
    EXPECT_EQ(offset_in(tool::ApiTable(tables.root).amd().intercept_create), release.intercept_create)
        << release.name;
  }
}

TEST(ApiTable, RefusesOthersByName) {
  const auto refusal = [](Tables&& tables) -> std::string {
    try {
      return tool::ApiTable(tables.root).core().version.major_id != 0 ? "accepted" : "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal({4, 2, 584}), testing::HasSubstr("HsaApiTable has major version 4"));
  EXPECT_THAT(refusal({3, 3, 584}), testing::HasSubstr("CoreApiTable has major version 3"));
  EXPECT_THAT(refusal({1, 1, 464}), testing::HasSubstr("AmdExtTable has major version 1 and 464 bytes"));
  EXPECT_THAT(refusal({3, 2, 64}), testing::HasSubstr("AmdExtTable has major version 2 and 64 bytes"));
}

TEST(KernelDescriptor, IsReadByItsTargetsRules) {
  // 10 blocks of vector registers, SGPR field 5, WGP mode; the first AGPR is v48; wave32.
  const isa::Descriptor descriptor{.lds_bytes = 100,
                                   .scratch_bytes = 16,
                                   .rsrc3 = 11,
                                   .rsrc1 = 9 | 5 << 6 | 1 << 29,
                                   .properties = 1 << 10};
  const auto resources = [&](const char* target) {
    records::Kernel kernel;
    tool::read_resources(descriptor, target, kernel);
    return std::vector<uint32_t>{kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.wave_size, kernel.wgp_mode};
  };
  EXPECT_THAT(resources("gfx90c"), testing::ElementsAre(40, 0, 48, 64, false));
  EXPECT_THAT(resources("gfx908"), testing::ElementsAre(40, 40, 48, 64, false));
  EXPECT_THAT(resources("gfx90a"), testing::ElementsAre(48, 32, 48, 64, false));
  EXPECT_THAT(resources("gfx950"), testing::ElementsAre(48, 32, 48, 64, false));
  EXPECT_THAT(resources("gfx1100"), testing::ElementsAre(80, 0, 128, 32, true));
}

}  // namespace
}  // namespace aqlprof::test
