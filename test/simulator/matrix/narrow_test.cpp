// Dot products, and conversions of narrow reals.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <vector>

#include "simulator/matrix/one_wave.h"

namespace aqlprof::test {
namespace {

uint32_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }

// v1, v2 and v3 are the sources. v0 is the destination, and holds `before`.
struct Known {
  const char* target;
  const char* text;
  std::vector<uint32_t> sources;
  uint32_t result;
  uint32_t before = 0xaaaaaaaa;
  bool saturating = false;
};

void expect_results(std::initializer_list<Known> rows) {
  for (const Known& row : rows) {
    OneWave gpu(row.target, 64);
    gpu.wave.set_mask(isa::kExec, 2);
    gpu.wave.mode |= row.saturating ? 1 << 23 : 0;
    gpu.row(0).fill(row.before);
    for (size_t i = 0; i < row.sources.size(); ++i) gpu.row(1 + i).fill(row.sources[i]);
    gpu.run(row.text);
    EXPECT_EQ(gpu.row(0)[1], row.result) << row.text << " on " << row.target << ", from " << row.sources[0];
    EXPECT_EQ(gpu.row(0)[0], row.before) << row.text;
  }
}

TEST(DotProduct, OfIntegers) {
  expect_results({
      {"gfx906", "v_dot4_i32_i8 v0, v1, v2, v3", {0x7f80ff02, 0x01020304, 1000}, 127 - 256 - 3 + 8 + 1000},
      {"gfx906", "v_dot4_u32_u8 v0, v1, v2, v3", {0x7f80ff02, 0x01020304, 1000}, 127 + 256 + 765 + 8 + 1000},
      {"gfx906", "v_dot8_i32_i4 v0, v1, v2, v3", {0x8000007f, 0x20000031, 100}, -16 + 21 - 1 + 100},
      {"gfx906", "v_dot8_u32_u4 v0, v1, v2, 5", {0x8000007f, 0x20000031}, 16 + 21 + 15 + 5},
      {"gfx906", "v_dot2_i32_i16 v0, v1, v2, v3", {0x7fff7fff, 0x7fff7fff, 0x20000}, 0x80000002},
      {"gfx906", "v_dot2_i32_i16 v0, v1, v2, v3 clamp", {0x7fff7fff, 0x7fff7fff, 0x20000}, 0x7fffffff},
      {"gfx906", "v_dot2_u32_u16 v0, v1, v2, v3 clamp", {0xffffffff, 0xffffffff, 0}, 0xffffffff},
      {"gfx90a", "v_dot4c_i32_i8_e32 v0, v1, v2", {0x000003ff, 0x00000405}, 12 - 5 + 10, 10},
      {"gfx1100", "v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[1,0,0]", {0xff, 0xff, 300}, -255 + 300},
      {"gfx1100", "v_dot8_i32_iu4 v0, v1, v2, v3 neg_lo:[1,1,0]", {0xf0, 0xe0, 0}, 2},
  });
}

TEST(DotProduct, OfReals) {
  const uint32_t halves = 0x40003c00, more_halves = 0x44004200;    // 1, 2 and 3, 4
  const uint32_t bfloats = 0x40003f80, more_bfloats = 0x40804040;  // the same
  expect_results({
      {"gfx906", "v_dot2_f32_f16 v0, v1, v2, v3", {halves, more_halves, bits_of(0.5)}, bits_of(11.5)},
      {"gfx906", "v_dot2_f32_f16 v0, v1, v2, 1.0 neg_lo:[1,0,1]", {halves, more_halves}, bits_of(-3 + 8 - 1)},
      {"gfx906", "v_dot2_f32_f16 v0, v1, 2.0, 0 op_sel_hi:[1,0,1]", {halves}, bits_of(6)},
      {"gfx906",
       "v_dot2_f32_f16 v0, v1, v2, 0 op_sel:[1,0,0] op_sel_hi:[0,1,1]",
       {halves, more_halves},
       bits_of(10)},
      {"gfx950", "v_dot2c_f32_bf16_e32 v0, v1, v2", {bfloats, more_bfloats}, bits_of(12), bits_of(1)},
      {"gfx1100", "v_dot2_f16_f16 v0.h, v1, v2, v3.h", {halves, more_halves, halves}, 0x4a80aaaa},
      {"gfx1100", "v_dot2_bf16_bf16 v0.l, -v1, v2, v3.l", {bfloats, more_bfloats, bfloats}, 0xaaaac120},
      {"gfx1100",
       "v_dual_mov_b32 v9, v1 :: v_dual_dot2acc_f32_f16 v0, v1, v2",
       {halves, more_halves},
       bits_of(11),
       0},
      {"gfx1201",
       "v_dot4_f32_fp8_bf8 v0, v1, v2, v3",
       {0xc0000038, 0x3c000044, bits_of(8)},
       bits_of(4 - 2 + 8)},
  });
}

TEST(NarrowConversion, KnowsEachFormatsEdges) {
  const char* to_fp8 = "v_cvt_pk_fp8_f32 v0, v1, v2";
  const char* to_bf8 = "v_cvt_pk_bf8_f32 v0, v1, v2";
  expect_results({
      {"gfx950", to_fp8, {bits_of(448), bits_of(-0.0F)}, 0xaaaa807e},
      {"gfx950", to_fp8, {bits_of(464), bits_of(465)}, 0xaaaa7f7e},
      {"gfx950", to_fp8, {bits_of(1e9), bits_of(-1e9)}, 0xaaaafe7e, 0xaaaaaaaa, true},
      {"gfx942", to_fp8, {bits_of(240), bits_of(-0.0F)}, 0xaaaa007f},
      {"gfx942", to_fp8, {bits_of(248), bits_of(NAN)}, 0xaaaa8080},
      {"gfx950", to_bf8, {bits_of(57344), bits_of(-61440)}, 0xaaaafc7b},
      {"gfx942", "v_cvt_f32_fp8_e32 v0, v1", {0x80}, bits_of(NAN)},
      {"gfx950", "v_cvt_f32_bf8_e32 v0, v1", {0x7c}, bits_of(INFINITY)},
      {"gfx950", "v_cvt_scalef32_pk_fp4_f32 v0, v1, v2, 1.0", {bits_of(100), bits_of(-INFINITY)}, 0xaaaaaaf7},
  });
}

TEST(NarrowConversion, ChoosesItsBytes) {
  const uint32_t one = bits_of(1), two = bits_of(2);
  expect_results({
      {"gfx942", "v_cvt_f32_fp8_sdwa v0, v1 src0_sel:BYTE_1", {0x4000}, one},
      {"gfx1201", "v_cvt_f32_fp8_e64 v0, v1 byte_sel:2", {0x380000}, one},
      {"gfx1201", "v_cvt_pk_f32_fp8_e64 v[0:1], v2.h op_sel:[1,0]", {0, 0x380000}, one},
      {"gfx1201", "v_cvt_pk_fp8_f32 v0.h, v1, -v2 op_sel:[0,0,1]", {one, two}, 0xc038aaaa},
      {"gfx1201", "v_cvt_sr_fp8_f32 v0, v1, v2 byte_sel:1", {one, 0}, 0xaaaa38aa},
      {"gfx942", "v_cvt_sr_fp8_f32 v0, v1, v2 op_sel:[0,0,1,1]", {one, 0}, 0x40aaaaaa},
      {"gfx950", "v_cvt_scalef32_f16_fp8 v0, v1, v2 op_sel:[0,1,1]", {0x380000, bits_of(3.5)}, 0x4000aaaa},
      {"gfx950", "v_cvt_scalef32_pk_bf16_fp4 v0, v1, v2 op_sel:[1,0,0]", {0xa700, two}, 0xc0004140},
      {"gfx950", "v_cvt_scalef32_pk_fp8_f16 v0, v1, v2 op_sel:[0,0,1]", {0x40003c00, two}, 0x3830aaaa},
      {"gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v1, 1.0 op_sel:[0,0,0,1]", {0x40003c00}, 0xaa42aaaa},
      {"gfx950", "v_cvt_sr_bf16_f32 v0, v1, v2 op_sel:[0,0,1]", {0x3f804000, 0xc0000000}, 0x3f81aaaa},
      {"gfx950", "v_cvt_sr_f16_f32 v0, v1, v2", {0x3f800800, 0xbfffffff}, 0xaaaa3c00},
  });
}

// The format's positive numbers, which have the codes from 0 up.
std::vector<float> ladder(const Encoding& type, float greatest) {
  std::vector<float> steps = {0};
  for (float step = std::ldexp(1.0F, 1 - type.bias - type.fraction); steps.back() < greatest;) {
    if (steps.back() >= step * static_cast<float>(2 << type.fraction)) step *= 2;
    steps.push_back(steps.back() + step);
  }
  return steps;
}

TEST(NarrowConversion, RoundsBetweenAllNeighbours) {
  struct Format {
    const char *target, *name;
    float greatest;
  };
  for (const auto& [target, name, greatest] :
       {Format{"gfx942", "fp8", 240}, Format{"gfx942", "bf8", 57344}, Format{"gfx950", "fp8", 448},
        Format{"gfx950", "bf8", 57344}, Format{"gfx950", "fp6", 7.5}, Format{"gfx950", "bf6", 28},
        Format{"gfx950", "fp4", 6}}) {
    const Encoding type(name, target);
    const uint32_t count = type.bits == 6 ? 32 : 2;
    const std::string narrow = registers(40, count * type.bits);
    const bool is_scaled = target == std::string("gfx950");
    const float scale = is_scaled ? 8 : 1;
    const std::string start = is_scaled ? "v_cvt_scalef32" : "v_cvt";
    const std::string end = is_scaled ? ", v50" : "";
    OneWave gpu(target, 64);
    gpu.row(50).fill(bits_of(scale));
    const std::vector<float> steps = ladder(type, greatest);
    for (uint32_t code = 0; code + 1 < steps.size(); ++code) {
      const float middle = (steps[code] + steps[code + 1]) / 2 * scale;
      const float inputs[] = {std::nextafter(middle, 0.0F), middle, std::nextafter(middle, INFINITY)};
      const uint32_t nearest[] = {code, code + code % 2, code + 1};
      const uint32_t last = count == 32 ? 31 : 16;
      for (uint32_t lane = 0; lane < 3; ++lane) gpu.row(last)[lane] = bits_of(inputs[lane]);
      gpu.run(count == 32 ? fmt::format("{}_2xpk16_{}_f32 {}, v[0:15], v[16:31]{}", start, name, narrow, end)
                          : fmt::format("{}_pk_{}_f32 v40, v0, v16{}", start, name, end));
      gpu.run(fmt::format("{}_pk{}_f32_{} {}, {}{}", start, count == 32 ? "32" : "", name,
                          registers(60, 32 * count), narrow, end));
      for (uint32_t lane = 0; lane < 3; ++lane) {
        ASSERT_EQ(gpu.get(40, lane, count - 1, type.bits), nearest[lane]) << name << " " << inputs[lane];
        ASSERT_EQ(gpu.row(60 + count - 1)[lane], bits_of(steps[nearest[lane]] * scale))
            << name << " " << code;
      }
    }
  }
}

TEST(NarrowConversion, InterleavesTwoSources) {
  OneWave gpu("gfx950", 64);
  const Encoding fp6("fp6", "gfx950");
  for (uint32_t i = 0; i < 32; ++i) gpu.row(i % 2 * 16 + i / 2)[0] = bits_of(static_cast<float>(i) / 8 - 2);
  gpu.run("v_cvt_scalef32_2xpk16_fp6_f32 v[0:5], v[0:15], v[16:31], 1.0");
  for (uint32_t i = 0; i < 32; ++i) EXPECT_EQ(gpu.get(0, 0, i, 6), fp6.code(i / 8.0 - 2));
}

TEST(NarrowConversion, RoundsUpAsOftenAsTheRestIsLarge) {
  OneWave gpu("gfx950", 64);
  for (uint32_t lane = 0; lane < 64; ++lane) gpu.row(3)[lane] = lane << 26;
  gpu.row(4).fill(bits_of(2.25));
  gpu.row(5).fill(bits_of(2.25));
  gpu.run("v_cvt_scalef32_sr_pk_fp4_f32 v0, v[4:5], v3, 1.0");
  std::map<uint64_t, int> first, second;
  for (uint32_t lane = 0; lane < 64; ++lane) {
    ++first[gpu.get(0, lane, 0, 4)];
    ++second[gpu.get(0, lane, 1, 4)];
  }
  const std::map<uint64_t, int> expected = {{4, 48}, {5, 16}};  // the codes of 2 and 3
  EXPECT_EQ(first, expected);
  EXPECT_EQ(second, expected);
  EXPECT_EQ(gpu.get(0, 24, 0, 8), 0x54) << "each element has a random number of its own";
}

}  // namespace
}  // namespace aqlprof::test
