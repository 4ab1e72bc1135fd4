#include "isa/disassembler.h"

#include <gmock/gmock.h>

#include <random>

#include "support/process.h"

namespace aqlprof::isa {
namespace {

std::string text_of(const char* target, uint32_t wave_size, std::vector<uint32_t> words) {
  const auto found = Disassembler(target, wave_size).first(std::as_bytes(std::span(words)));
  if (!found) return "none";
  EXPECT_EQ(found->size, 4 * words.size());
  return found->text;
}

TEST(Disassembler, ReadsEachGeneration) {
  EXPECT_EQ(text_of("gfx90a", 64, {0x02000501}), "v_add_f32_e32 v0, v1, v2");
  EXPECT_EQ(text_of("gfx90a", 64, {0x7e0002ff, 0x12345678}), "v_mov_b32_e32 v0, 0x12345678");
  EXPECT_EQ(text_of("gfx1030", 32, {0x02000501}), "v_cndmask_b32_e32 v0, v1, v2, vcc_lo");
  EXPECT_EQ(text_of("gfx1030", 64, {0x02000501}), "v_cndmask_b32_e32 v0, v1, v2, vcc");
  EXPECT_EQ(text_of("gfx1100", 32, {0x64000581}), "v_add_f16_e32 v0.l, v1.h, v2.l");
  EXPECT_EQ(text_of("gfx1201", 32, {0xbfb00000}), "s_endpgm");
}

TEST(Disassembler, RefusesWhatIsNoInstruction) {
  EXPECT_EQ(text_of("gfx90a", 64, {}), "none");
  EXPECT_EQ(text_of("gfx90a", 64, {0x7e0002ff}), "none") << "its literal is cut off";
  EXPECT_EQ(text_of("gfx900", 64, {0xd041a0ff, 0x014e1cff, 1}), "none") << "a literal in a long encoding";
  EXPECT_EQ(text_of("gfx900", 64, {0x080428f9, 0x26050fb3}), "none") << "a reserved dst_sel";
}

TEST(Disassembler, RefusesTargetsThatLlvmCannotRead) {
  for (const char* target : {"", "gfx9999", "gfx600", "generic", "x86-64"}) {
    EXPECT_THROW(Disassembler(target, 64), std::runtime_error) << target;
  }
}

TEST(Disassembler, SurvivesRandomBytes) {
  std::mt19937 random(1);
  for (const char* target : {"gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"}) {
    Disassembler disassembler(target, 32);
    for (int round = 0; round < 20000; ++round) {
      std::array<uint32_t, 5> words;
      for (uint32_t& word : words) word = random();
      const auto code = std::as_bytes(std::span(words)).first(random() % 21);
      if (const auto found = disassembler.first(code)) {
        ASSERT_LE(found->size, code.size()) << found->text;
      }
    }
  }
}

TEST(Plugin, SharesNothingWithTheProcess) {
  using testing::HasSubstr, testing::Not;
  const std::string plugin = AQLPROF_LIB_DIR "/aqlprof/libaqlprof-llvm.so";
  const std::string symbols = test::run({"nm", "--dynamic", plugin}).out;
  EXPECT_THAT(symbols, HasSubstr("T aqlprof_llvm_decode"));
  EXPECT_THAT(symbols, Not(HasSubstr("4llvm")));
  const std::string libraries = test::run({"readelf", "--dynamic", plugin}).out;
  EXPECT_THAT(libraries, HasSubstr("libc.so"));
  EXPECT_THAT(libraries, Not(testing::ContainsRegex("libLLVM|libstdc|libz|libtinfo|libxml")));
}

}  // namespace
}  // namespace aqlprof::isa
