// The model's parts, on inputs that compiled kernels do not easily give.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "simulator/model/cache.h"
#include "simulator/model/coalescer.h"
#include "simulator/model/lds_banks.h"

namespace aqlprof::sim::model {
namespace {

execute::Traits traits_in(const std::string& target, const std::string& text) {
  return execute::traits_of(isa::parse_instruction(text), execute::Architecture(target));
}

// AMD has published the classes of the first ten, as an MI250 counts them.
TEST(Traits, ClassArithmeticAsTheCountersDo) {
  using enum execute::Traits::Operation;
  using enum execute::Traits::Number;
  const std::tuple<const char*, execute::Traits::Operation, execute::Traits::Number> rows[] = {
      {"v_add_u32_e32 v0, v1, v0", kInteger, kI32},
      {"v_cmp_eq_i64_e32 vcc, v[0:1], v[2:3]", kInteger, kI64},
      {"v_add_f32_e32 v0, v1, v0", kAdd, kF32},
      {"v_mul_f16_e32 v0, v1, v0", kMul, kF16},
      {"v_fma_f64 v[0:1], v[2:3], v[0:1], v[2:3]", kFma, kF64},
      {"v_sqrt_f64_e32 v[0:1], v[2:3]", kTranscendental, kF64},
      {"v_min_f64 v[0:1], v[2:3], v[0:1]", kNone, kF64},
      {"v_cvt_f16_f32_e32 v0, v1", kConversion, kF32},
      {"v_mov_b32_e32 v0, v1", kNone, kOther},
      {"v_lshlrev_b64 v[0:1], 3, v[0:1]", kNone, kOther},
      {"v_subrev_f32_e32 v0, v1, v0", kAdd, kF32},
      {"v_div_fmas_f32 v0, v1, v2, v3", kFma, kF32},
      {"v_frexp_exp_i32_f32_e32 v0, v1", kNone, kF32},
      {"v_mad_u32_u24 v0, v1, v2, v3", kInteger, kI32},
  };
  for (const auto& [text, operation, number] : rows) {
    const execute::Traits traits = traits_in("gfx90a", text);
    EXPECT_EQ(std::pair(traits.operation, traits.number), std::pair(operation, number)) << text;
  }
}

TEST(Traits, GiveMatrixInstructionsTheirOperationsAndCycles) {
  const std::tuple<const char*, const char*, uint32_t, uint32_t> rows[] = {
      {"gfx908", "v_mfma_f32_32x32x1f32 a[0:31], v0, v1, a[0:31]", 4096, 64},
      {"gfx90a", "v_mfma_f32_32x32x8bf16_1k v[0:15], v[0:1], v[2:3], v[0:15]", 16384, 64},
      {"gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[0:1], v[2:3], v[0:1]", 512, 16},
      {"gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[0:1], v[2:3], v[0:3]", 8192, 16},
      {"gfx942", "v_mfma_f32_32x32x16_fp8_bf8 v[0:15], v[0:1], v[2:3], v[0:15]", 32768, 32},
      {"gfx950", "v_mfma_f32_32x32x16_f16 v[0:15], v[0:3], v[4:7], v[0:15]", 32768, 32},
      {"gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", 8192, 32},
      {"gfx1201", "v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[10:11], v[0:7]", 8192, 8},
  };
  for (const auto& [target, text, operations, cycles] : rows) {
    const execute::Traits traits = traits_in(target, text);
    EXPECT_EQ(traits.matrix_operations, operations) << text;
    EXPECT_EQ(traits.turns * (target[3] == '9' ? 4U : 1U), cycles) << text;
  }
}

TEST(Traits, TellWhichAtomicsReturnAndWhichLoadsPassTheL1) {
  EXPECT_TRUE(traits_in("gfx90a", "global_atomic_add v0, v1, v2, s[0:1] glc").returns_data);
  EXPECT_FALSE(traits_in("gfx90a", "global_atomic_add v1, v2, s[0:1]").returns_data);
  EXPECT_EQ(traits_in("gfx1100", "ds_cmpstore_rtn_b32 v0, v1, v2, v3").role, execute::Traits::Role::kAtomic);
  EXPECT_FALSE(traits_in("gfx942", "global_load_dword v0, v1, s[0:1] sc0").bypasses_l1);
  EXPECT_TRUE(traits_in("gfx942", "global_load_dword v0, v1, s[0:1] sc1").bypasses_l1);
}

// A wave of 64 whose lanes' addresses follow a rule.
struct Lanes {
  Lanes(execute::Access::Kind kind, uint32_t bytes, const std::function<uint64_t(uint64_t)>& address,
        uint64_t active = UINT64_MAX)
      : access{execute::Access::Space::kGlobal, kind, bytes, active, addresses.data()} {
    for (uint32_t lane = 0; lane < 64; ++lane) addresses[lane] = address(lane);
  }

  std::array<uint64_t, 64> addresses{};
  execute::Access access;
};

// The first three rows are AMD's measurements on an MI250.
TEST(LdsBanks, ServeOneWordEachInACycle) {
  using enum execute::Access::Kind;
  const auto cost = [](const Lanes& lanes) {
    const LdsCost found = lds_cost(lanes.access, 64, Hardware(gpu::Design::kCdna2));
    return std::array{found.passes, found.bank_conflicts, found.address_conflicts};
  };
  using testing::ElementsAre;
  const auto one_bank = [](uint64_t lane) { return 128 * lane; };
  EXPECT_THAT(cost({kLoad, 4, one_bank, 1}), ElementsAre(2, 0, 0));
  EXPECT_THAT(cost({kLoad, 4, one_bank, 3}), ElementsAre(2, 1, 0));
  EXPECT_THAT(cost({kLoad, 4, one_bank, 0xFFFFF}), ElementsAre(2, 19, 0));
  EXPECT_THAT(cost({kLoad, 1, [](uint64_t lane) { return lane; }}), ElementsAre(2, 0, 0));
  EXPECT_THAT(cost({kLoad, 16, [](uint64_t lane) { return 16 * lane; }}), ElementsAre(8, 0, 0));
  EXPECT_THAT(cost({kStore, 8, [](uint64_t lane) { return 16 * lane; }}), ElementsAre(4, 4, 0));
  EXPECT_THAT(cost({kAtomic, 4, [](uint64_t) { return 0; }}), ElementsAre(2, 0, 62));
}

TEST(Coalescer, AsksOnceForEachLineOrPieceOfOne) {
  using enum execute::Access::Kind;
  const auto requests = [](const Lanes& lanes) {
    std::vector<Request> made;
    coalesce(lanes.access, Hardware(gpu::Design::kCdna2), made);
    return made;
  };
  using testing::ElementsAre;
  EXPECT_THAT(requests({kLoad, 4, [](uint64_t lane) { return 4 * lane + 4; }}),
              ElementsAre(0, 64, 128, 192, 256));
  EXPECT_THAT(requests({kLoad, 4, [](uint64_t lane) { return lane % 2 * 1024; }}), ElementsAre(0, 1024));
  EXPECT_THAT(requests({kLoad, 8, [](uint64_t) { return 60; }}), ElementsAre(0, 64));
  EXPECT_THAT(requests({kLoad, 4, [](uint64_t lane) { return 64 * lane; }, 0}), ElementsAre());
  EXPECT_THAT(requests({kStore, 1, [](uint64_t lane) { return lane + 32; }}), ElementsAre(0 | 2, 64 | 1));
  EXPECT_THAT(requests({kAtomic, 4, [](uint64_t) { return 64; }, 7}), ElementsAre(64 | 1, 64 | 1, 64 | 1));
}

// Runs of addresses take a short cut. With two lanes of a quad swapped, the same addresses take the long way.
TEST(Coalescer, GivesRunsWhatItGivesTheSameAddressesInAnotherOrder) {
  using enum execute::Access::Kind;
  for (const gpu::Design design : {gpu::Design::kCdna2, gpu::Design::kCdna3, gpu::Design::kRdna3}) {
    for (uint32_t number = 0; number < 3 * 5 * 8 * 2; ++number) {
      const auto kind = std::array{kLoad, kStore, kAtomic}[number % 3];
      const uint32_t bytes = std::array{1U, 4U, 8U, 12U, 16U}[number / 3 % 5];
      const uint64_t start = 4096 + 20 * (number / 15 % 8);
      const auto outcome = [&](uint64_t swap) {
        const Lanes lanes(
            kind, bytes, [&](uint64_t lane) { return start + (lane ^ swap) * bytes; },
            number < 120 ? UINT64_MAX : 0x3FF);
        std::vector<Request> made;
        const Coalescing work = coalesce(lanes.access, Hardware(design), made);
        std::ranges::sort(made);
        return std::tuple(made, work.accesses, work.lookups, work.cycles, work.tag_conflicts);
      };
      EXPECT_EQ(outcome(0), outcome(1)) << number;
    }
  }
}

TEST(Cache, EvictsTheLeastRecentlyUsedLine) {
  Cache cache(16 * 64, 64);
  for (uint32_t number = 0; number < 16; ++number) cache.touch(number).filled = 1;
  EXPECT_TRUE(cache.touch(0).filled == 1);
  EXPECT_FALSE(cache.evicted());
  for (uint32_t number = 16; number < 31; ++number) {
    EXPECT_TRUE(cache.touch(number).filled == 0);
    EXPECT_EQ(cache.evicted().value().number, number - 15);
  }
  EXPECT_TRUE(cache.touch(0).filled == 1);
}

}  // namespace
}  // namespace aqlprof::sim::model
