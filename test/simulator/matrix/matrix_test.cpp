// Every matrix opcode that LLVM knows, against plain loops. The places of elements are the formulas of AMD's
// instruction-set manuals and its Matrix Instruction Calculator.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <random>

#include "simulator/coverage/opcodes.h"
#include "simulator/matrix/one_wave.h"

namespace aqlprof::test {
namespace {

constexpr uint32_t kA = 0, kB = 16, kC = 32, kD = 64, kIndices = 100, kScales = 101;

struct Spot {
  uint32_t lane, item;
};

class Product {
 public:
  Product(std::string target, uint32_t wave_size, const std::string& text, std::string a = "",
          std::string b = "")
      : target_(std::move(target)), syntax_(isa::parse_instruction(text)[0]), gpu_(target_, wave_size) {
    const std::string& name = syntax_.mnemonic;
    const size_t shape = name.rfind('_', name.find('x'));
    std::sscanf(name.c_str() + shape, "_%ux%*ux%u", &side_, &depth_);  // NOLINT(cert-err34-c)
    result_ = name.substr(name.rfind('_', shape - 1) + 1, shape - name.rfind('_', shape - 1) - 1);
    for (const char* type : {"f32", "f64", "xf32", "f16", "bf16", "i8", "iu8", "iu4", "fp8", "bf8"}) {
      if (name.ends_with(type) || name.ends_with(type + std::string("_1k"))) a_ = b_ = type;
    }
    if (name.find("8_fp8") != std::string::npos || name.find("8_bf8") != std::string::npos) {
      a_ = name.substr(name.size() - 7, 3);
    }
    if (!a.empty()) a_ = std::move(a), b_ = std::move(b);
    sparse_ = name.starts_with("v_s");
    if (is_cdna()) blocks_ = syntax_.operands[0].count * 64 * 32 / encoding(result_).bits / (side_ * side_);
  }

  struct Variant {
    std::string modifiers;
    bool scaled = false;
    int addend_sign = 1;
    std::optional<uint32_t> shared_block;  // whose A all blocks use
    uint32_t index_set = 0;
    uint32_t result_half = 0;
  };

  void check(const Variant& variant) {
    SCOPED_TRACE(fmt::format("{} {} {}", syntax_.mnemonic, a_, variant.modifiers));
    std::vector<std::vector<double>> a, b, c;
    for (uint32_t block = 0; block < blocks_; ++block) {
      a.push_back(place_a(block, variant));
      b.push_back(place_b(block, variant));
      c.push_back(numbers(side_ * side_));
      for (uint32_t at = 0; at < side_ * side_; ++at) {
        put(sparse_ ? kD : kC, result_spot(block, at / side_, at % side_, variant), result_, c[block][at]);
      }
    }
    run(variant);
    for (uint32_t block = 0; block < blocks_; ++block) {
      for (uint32_t i = 0; i < side_; ++i) {
        for (uint32_t j = 0; j < side_; ++j) {
          double sum = variant.addend_sign * c[block][i * side_ + j];
          for (uint32_t k = 0; k < depth_; ++k) {
            sum += a[variant.shared_block.value_or(block)][i * depth_ + k] * b[block][j * depth_ + k];
          }
          const Spot spot = result_spot(block, i, j, variant);
          const Encoding type = encoding(result_);
          const uint64_t found = gpu_.get(kD, spot.lane, spot.item, type.bits);
          if (sum == 0 && type.fraction != 0 && found << (65 - type.bits) == 0) continue;  // of either sign
          ASSERT_EQ(found, type.code(sum)) << "block " << block << ", row " << i << ", column " << j;
        }
      }
    }
  }

 private:
  bool is_cdna() const { return target_.starts_with("gfx9"); }
  bool is_gfx11() const { return target_.starts_with("gfx11"); }
  Encoding encoding(const std::string& name) const { return {name, target_}; }

  std::vector<double> numbers(size_t count) {
    std::vector<double> all(count);
    for (double& each : all) each = static_cast<int>(random_() % 7) - 3;
    return all;
  }

  void put(uint32_t first, Spot spot, const std::string& type, double value) {
    gpu_.set(first, spot.lane, spot.item, encoding(type).bits, encoding(type).code(value));
  }

  // Of element k, among `depth`, in a row of A or a column of B.
  Spot factor_spot(uint32_t block, uint32_t index, uint32_t k, uint32_t depth, uint32_t bits) const {
    if (is_gfx11()) return {index, k};
    if (!is_cdna()) {
      // The k of these formulas runs through the first lane's registers, then through those of the lane 16
      // on.
      const uint32_t half = depth / 2;
      const bool splits = gpu_.wave.size == 64 && half * bits > 32;
      const bool later = splits && k % half >= half / 2;
      return {index + (k >= half ? 16 : 0) + (later ? 32 : 0), k % half - (later ? half / 2 : 0)};
    }
    const uint32_t groups = 64 / (side_ * blocks_);
    const uint32_t in_lane = depth / groups;
    if (in_lane * bits <= 128 || bits < 8)
      return {index + side_ * (block + blocks_ * (k / in_lane)), k % in_lane};
    // Eight registers are two operands of four, each with half of k.
    const Spot spot = factor_spot(block, index, k % (depth / 2), depth / 2, bits);
    return {spot.lane, spot.item + (k >= depth / 2 ? in_lane / 2 : 0)};
  }

  Spot result_spot(uint32_t block, uint32_t i, uint32_t j, const Variant& variant) const {
    const uint32_t groups = gpu_.wave.size / 16;
    if (is_gfx11())
      return {i % groups * 16 + j, i / groups * 32 / encoding(result_).bits + variant.result_half};
    if (!is_cdna())
      return groups == 2 ? Spot{i / 8 * 16 + j, i % 8} : Spot{i / 8 * 16 + i / 4 % 2 * 32 + j, i % 4};
    if (result_ == "f64") return side_ == 4 ? Spot{16 * i + 4 * block + j, 0} : Spot{16 * (i % 4) + j, i / 4};
    if (side_ == 4) return {4 * block + j, i};
    if (side_ == 16) return {16 * (i / 4) + j, 4 * block + i % 4};
    return {32 * (i / 4 % 2) + j, 16 * block + 4 * (i / 8) + i % 4};
  }

  void scale(std::vector<double>& matrix, uint32_t vector, uint32_t byte) {
    for (uint32_t at = 0; at < matrix.size(); at += 32) {
      const int exponent = static_cast<int>(random_() % 5) - 2;
      gpu_.set(vector, at % depth_ / 32 * side_ + at / depth_, byte, 8, 127 + exponent);
      for (uint32_t k = 0; k < 32; ++k) matrix[at + k] = std::ldexp(matrix[at + k], exponent);
    }
  }

  std::vector<double> place_a(uint32_t block, const Variant& variant) {
    std::vector<double> a = numbers(side_ * depth_);
    const uint32_t bits = encoding(a_).bits;
    for (uint32_t at = 0; at < a.size() && !sparse_; ++at) {
      put(kA, factor_spot(block, at / depth_, at % depth_, depth_, bits), a_, a[at]);
    }
    for (uint32_t at = 0; at < a.size() && sparse_; at += 4) {
      const uint32_t first = random_() % 3;
      const uint32_t kept[] = {first, first + 1 + static_cast<uint32_t>(random_() % (3 - first))};
      for (uint32_t which = 0; which < 2; ++which) {
        const Spot spot = factor_spot(block, at / depth_, at % depth_ / 2 + which, depth_ / 2, bits);
        put(kA, spot, a_, a[at + kept[which]]);
        const uint32_t in_set = syntax_.operands[1].count * 32 / bits;
        gpu_.set(kIndices, spot.lane, variant.index_set * in_set + spot.item, 2, kept[which]);
      }
      for (uint32_t k = 0; k < 4; ++k) a[at + k] *= k == kept[0] || k == kept[1] ? 1 : 0;
    }
    if (variant.scaled) scale(a, kScales, 1);
    return a;
  }

  // By columns.
  std::vector<double> place_b(uint32_t block, const Variant& variant) {
    std::vector<double> b = numbers(side_ * depth_);
    for (uint32_t at = 0; at < b.size(); ++at) {
      put(kB, factor_spot(block, at / depth_, at % depth_, depth_, encoding(b_).bits), b_, b[at]);
    }
    if (variant.scaled) scale(b, kScales + 1, 2);
    return b;
  }

  void run(const Variant& variant) {
    const auto operand = [&](uint32_t first, size_t position, const std::string& type) {
      const bool varies = syntax_.mnemonic.ends_with("f8f6f4") && position != 0;
      return registers(first, varies ? 32 * encoding(type).bits : 32 * syntax_.operands[position].count);
    };
    gpu_.run(fmt::format("{} {}, {}, {}, {}{} {} {}", syntax_.mnemonic, operand(kD, 0, result_),
                         operand(kA, 1, a_), operand(kB, 2, b_),
                         sparse_ ? registers(kIndices, 32) : operand(kC, 0, result_),
                         variant.scaled ? ", v101, v102 op_sel:[1,0,0] op_sel_hi:[0,1,0]" : "",
                         a_.starts_with("iu") ? "neg_lo:[1,1,0]" : "", variant.modifiers));
  }

  std::string target_;
  isa::Syntax syntax_;
  OneWave gpu_;
  std::mt19937 random_{1};
  uint32_t side_ = 0, depth_ = 0, blocks_ = 1;
  std::string a_, b_, result_;
  bool sparse_ = false;
};

struct MatrixMachine {
  const char* target;
  uint32_t wave_size;
  size_t opcodes;
};

class Matrices : public testing::TestWithParam<MatrixMachine> {};

TEST_P(Matrices, EveryOpcodeMultiplies) {
  const auto [target, wave_size, expected] = GetParam();
  if (!llvm_knows(target)) GTEST_SKIP() << "LLVM does not know " << target;
  size_t count = 0;
  for (const auto& [name, specimens] : matrix_opcodes_of(target, wave_size)) {
    ++count;
    if (!name.ends_with("f8f6f4")) {
      Product(target, wave_size, specimens[0].text).check({});
      continue;
    }
    const std::string types[] = {"fp8", "bf8", "fp6", "bf6", "fp4"};
    for (int a = 0; a < 5; ++a) {
      const int b = (a + 3) % 5;
      Product(target, wave_size, specimens[0].text, types[a], types[b])
          .check({fmt::format("cbsz:{} blgp:{}", a, b), name.starts_with("v_mfma_scale")});
    }
  }
  EXPECT_GE(count, expected);
}

INSTANTIATE_TEST_SUITE_P(, Matrices,
                         testing::Values(MatrixMachine{"gfx908", 64, 20}, MatrixMachine{"gfx90a", 64, 27},
                                         MatrixMachine{"gfx942", 64, 46}, MatrixMachine{"gfx950", 64, 68},
                                         MatrixMachine{"gfx1100", 32, 6}, MatrixMachine{"gfx1100", 64, 6},
                                         MatrixMachine{"gfx1201", 32, 22}, MatrixMachine{"gfx1201", 64, 22}),
                         [](const auto& info) {
                           return fmt::format("{}_{}", info.param.target, info.param.wave_size);
                         });

TEST(Matrix, FollowsItsModifiers) {
  Product("gfx90a", 64, "v_mfma_f32_16x16x1f32 v[0:15], v0, v0, v[0:15]")
      .check({.modifiers = "cbsz:2 abid:3", .shared_block = 3});
  Product("gfx942", 64, "v_mfma_f64_16x16x4_f64 v[0:7], v[0:1], v[0:1], v[0:7]")
      .check({.modifiers = "neg:[1,1,1]", .addend_sign = -1});
  Product("gfx942", 64, "v_smfmac_f32_16x16x32_f16 v[0:3], v[0:1], v[0:3], v0")
      .check({.modifiers = "abid:3", .index_set = 3});
  Product("gfx1201", 32, "v_swmmac_f32_16x16x32_f16 v[0:7], v[0:3], v[0:7], v0")
      .check({.modifiers = "index_key:1", .index_set = 1});
  Product("gfx1100", 32, "v_wmma_f16_16x16x16_f16 v[0:7], v[0:7], v[0:7], v[0:7]")
      .check({.modifiers = "op_sel:[0,0,1]", .result_half = 1});
}

TEST(Matrix, TakesAConstantAddendAndAPatternOfLanes) {
  OneWave gpu("gfx90a", 64);
  const Encoding f32("f32", "");
  for (uint32_t lane = 0; lane < 64; ++lane) {
    gpu.row(0)[lane] = f32.code(2);
    gpu.row(1)[lane] = f32.code(lane);
  }
  gpu.run("v_mfma_f32_4x4x1f32 v[4:7], v0, v1, 0.5 blgp:3");
  for (uint32_t lane = 0; lane < 64; ++lane)
    EXPECT_EQ(gpu.row(6)[lane], f32.code(2 * ((lane + 16) % 64) + 0.5));
}

TEST(TransposedLoad, GivesEachLaneAColumnOfLds) {
  for (const uint32_t bits : {16, 8, 6, 4}) {
    // Each 16 lanes read the rows of a tile that is 16 elements wide.
    const uint32_t lane_bits = bits == 6 ? 96 : 64;
    const uint32_t rows = lane_bits / bits;
    OneWave gpu("gfx950", 64);
    std::mt19937 random(bits);
    std::vector<uint32_t> tiles(64 * rows);
    for (uint32_t at = 0; at < tiles.size(); ++at) {
      gpu.set(4, at / rows, at % rows, bits, tiles[at] = random() % (1 << bits));
      gpu.row(0)[at / rows] = at / rows * 16;
    }
    gpu.run(fmt::format("ds_write_b{} v0, {} offset:32", lane_bits, registers(4, lane_bits)));
    gpu.run(fmt::format("ds_read_b{}_tr_b{} {}, v0 offset:32", lane_bits, bits, registers(0, lane_bits)));
    for (uint32_t lane = 0; lane < 64; ++lane) {
      for (uint32_t row = 0; row < rows; ++row) {
        ASSERT_EQ(gpu.get(0, lane, row, bits), tiles[(lane / 16 * rows + row) * 16 + lane % 16]) << bits;
      }
    }
  }
}

TEST(TransposedLoad, LaysOutARowMajorBForWmma) {
  for (const uint32_t wave_size : {32, 64}) {
    for (const uint32_t bytes : {1, 2}) {
      OneWave gpu("gfx1201", wave_size);
      std::vector<uint8_t> b(16 * 16 * bytes);
      for (uint32_t at = 0; at < 256; ++at) b[at * bytes] = at;
      gpu.wave.set_pair(0, gpu.buffers.place(b));
      for (uint32_t lane = 0; lane < 64; ++lane) {
        // The addresses of a wave's later 32 lanes are not used.
        gpu.row(0)[lane] = lane < 32 ? ((lane / 16 * 8 + lane % 8) * 16 + lane / 8 % 2 * 8) * bytes : ~0U;
        gpu.row(4 + 64 * bytes / wave_size)[lane] = 77;
      }
      gpu.run(fmt::format("global_load_tr_b{} {}, v0, s[0:1]", 64 * bytes,
                          registers(4, 2048 * bytes / wave_size)));
      for (uint32_t at = 0; at < 256; ++at) {
        const uint32_t k = at / 16;
        const uint32_t lane = at % 16 + k / 8 * 16 + (wave_size == 64 ? k / 4 % 2 * 32 : 0);
        ASSERT_EQ(gpu.get(4, lane, k % (256 / wave_size), 8 * bytes), at);
      }
      EXPECT_EQ(gpu.row(4 + 64 * bytes / wave_size)[0], 77);
    }
  }
}

}  // namespace
}  // namespace aqlprof::test
