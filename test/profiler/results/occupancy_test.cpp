#include <gtest/gtest.h>

#include "profiler/metrics/counter_blocks.h"
#include "profiler/results/occupancy.h"

namespace aqlprof::results {
namespace {

TEST(Occupancy, EverySupportedTargetHasLimits) {
  for (const std::string& target : metrics::supported_targets())
    EXPECT_NE(shader_limits(target), nullptr) << target;
  EXPECT_EQ(shader_limits("gfx90"), nullptr);
  EXPECT_EQ(shader_limits("gfx1250"), nullptr);
}

TEST(Occupancy, FindsTheTightestLimit) {
  struct Case {
    const char* target;
    uint32_t vgprs, agprs, sgprs, lds, workgroup, wave_size;
    bool wgp_mode;
    double share;
    const char* limiter;
  };
  // clang-format off
  const Case cases[] = {
    {"gfx906",   24,   0,  16,     0,  256, 64, false, 1,         "none"},
    {"gfx906",   28,   0,  16,     0,  256, 64, false, 9 / 10.,   "VGPRs"},
    {"gfx906",    8,   0,  96,     0,   64, 64, false, 8 / 10.,   "SGPRs"},
    {"gfx906",    8,   0,  16,     0,  128, 64, false, 8 / 10.,   "workgroup size"},  // 16 barriers
    {"gfx906",    8,   0,  16,     0, 1024, 64, false, 8 / 10.,   "workgroup size"},
    {"gfx908",   64,  64,  16,     0,  256, 64, false, 4 / 10.,   "VGPRs"},
    {"gfx90a",   64,   0,  16,     0,  256, 64, false, 1,         "none"},
    {"gfx90a",   64,  64,  16,     0,  256, 64, false, 4 / 8.,    "VGPRs"},
    {"gfx90a",   72,   0,  16,     0, 1024, 64, false, 4 / 8.,    "VGPRs"},  // room for 7, in groups of 4
    {"gfx942",    8,   0,  16, 32768,  256, 64, false, 2 / 8.,    "LDS"},
    {"gfx942",    8,   0,  16, 21505,  256, 64, false, 2 / 8.,    "LDS"},    // rounded up past a third
    {"gfx950",    8,   0,  16, 32000,  256, 64, false, 5 / 8.,    "LDS"},
    {"gfx1010",  56,   0, 128,     0,   32, 32, true,  18 / 20.,  "VGPRs"},
    {"gfx1030",  72,   0, 128,     0,   32, 32, true,  12 / 16.,  "VGPRs"},
    {"gfx1030",  72,   0, 128,     0,   64, 64, true,  7 / 16.,   "VGPRs"},
    {"gfx1030",   8,   0, 128, 40000,  256, 32, true,  24 / 64.,  "LDS"},
    {"gfx1030",   8,   0, 128, 40000,  256, 32, false, 8 / 32.,   "LDS"},
    {"gfx1100",  96,   0, 128,     0,  256, 32, true,  1,         "none"},
    {"gfx1102",  96,   0, 128,     0,  256, 32, true,  10 / 16.,  "VGPRs"},
    {"gfx1201", 104,   0, 128,     0,  256, 32, true,  12 / 16.,  "VGPRs"},
  };
  // clang-format on
  for (const Case& c : cases) {
    SCOPED_TRACE(&c - cases);
    const records::Kernel kernel{.vgprs = c.vgprs,
                                 .agprs = c.agprs,
                                 .sgprs = c.sgprs,
                                 .wave_size = c.wave_size,
                                 .wgp_mode = c.wgp_mode};
    const auto found =
        occupancy(*shader_limits(c.target), kernel, {.workgroup = {c.workgroup, 1, 1}, .lds_bytes = c.lds});
    ASSERT_TRUE(found);
    EXPECT_DOUBLE_EQ(found->share, c.share);
    EXPECT_EQ(found->limiter, c.limiter);
  }
}

TEST(Occupancy, IsUnknownWithoutADescriptorOrAWorkgroup) {
  EXPECT_FALSE(occupancy(*shader_limits("gfx90a"), {}, {.workgroup = {64, 1, 1}}));
  EXPECT_FALSE(occupancy(*shader_limits("gfx90a"), {.wave_size = 64}, {}));
}

}  // namespace
}  // namespace aqlprof::results
