#include "isa/code_object.h"

#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "isa/disassembler.h"
#include "library/hw/target.h"
#include "support/process.h"

namespace aqlprof::isa {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

std::filesystem::path file_for(const std::string& target) { return TEST_KERNEL_DIR "/" + target + ".hsaco"; }

std::string refusal_of(const std::string& image) {
  try {
    const CodeObject code(std::as_bytes(std::span{image}));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "none";
}

TEST(CodeObject, ListsItsKernels) {
  for (const auto& [target, wave_size] : {std::pair{"gfx90a", 64U}, {"gfx1030", 32U}}) {
    const CodeObject code(file_for(target));
    EXPECT_EQ(code.target(), target);
    ASSERT_EQ(code.kernels().size(), 2);
    const Kernel& kernel = code.kernels()[1];
    EXPECT_EQ(kernel.name, "second");
    EXPECT_EQ(kernel.descriptor.lds_bytes, 100);
    EXPECT_EQ(kernel.descriptor.wave_size(), wave_size);
    EXPECT_EQ(code.kernel_at(kernel.descriptor_address), &kernel);
    EXPECT_EQ(code.kernel_at(kernel.descriptor_address - 1), nullptr);
    EXPECT_EQ(code.symbol_at(kernel.entry() + 4)->name, "second");
    EXPECT_EQ(code.symbol_at(0), nullptr);
    EXPECT_EQ(code.symbol_at(1 << 30), nullptr);
    EXPECT_TRUE(code.bytes_at(1 << 30).empty());
    EXPECT_EQ(std::memcmp(&code.loaded()[kernel.descriptor_address], &kernel.descriptor, 64), 0);
  }
}

TEST(CodeObject, FindsTheLinesOfInlinedCode) {
  const CodeObject code(file_for("gfx90a"));
  Disassembler disassembler(code.target(), 64);
  uint64_t address = code.kernels()[0].entry();
  for (Disassembly next;
       !(next = disassembler.first(code.bytes_at(address)).value()).text.starts_with("s_mul_i32");) {
    address += next.size;
  }
  const std::vector<SourceLine> lines = code.lines_at(address);
  ASSERT_GE(lines.size(), 2);
  EXPECT_THAT(lines[0], testing::FieldsAre("square", EndsWith("/inlined.cl"), 2));
  EXPECT_THAT(lines[1], testing::FieldsAre(EndsWith("first"), EndsWith("/inlined.cl"), 8));
  EXPECT_TRUE(code.lines_at(1 << 30).empty());
}

TEST(CodeObject, SaysWhatIsWrong) {
  const std::string good = test::read_file(file_for("gfx90a"));
  const auto with = [&](size_t offset, char byte) { return std::string(good).replace(offset, 1, 1, byte); };
  EXPECT_EQ(refusal_of(good), "none");
  EXPECT_EQ(refusal_of(""), "cannot read a code object: it is not an ELF file");
  EXPECT_THAT(refusal_of("__CLANG_OFFLOAD_BUNDLE__"), HasSubstr("bundle"));
  EXPECT_THAT(refusal_of(good.substr(0, 20)), HasSubstr("its header lies past its end"));
  EXPECT_THAT(refusal_of(good.substr(0, good.size() - 1)), HasSubstr("table of sections lies past its end"));
  EXPECT_THAT(refusal_of(with(16, 1)), HasSubstr("has not been linked"));
  EXPECT_THAT(refusal_of(with(18, 62)), HasSubstr("not for an AMD GPU"));
  EXPECT_THAT(refusal_of(with(48, 0x7f)), HasSubstr("unknown GPU, of ELF machine number 0x7f"));
  EXPECT_THAT([] { CodeObject(file_for("absent")); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("absent.hsaco: No such file")));
}

TEST(CodeObject, KnowsTheNumberOfEverySupportedTarget) {
  std::string image = test::read_file(file_for("gfx90a"));
  std::vector<std::string> known;
  for (int number = 0; number < 256; ++number) {
    image[48] = static_cast<char>(number);  // the low byte of e_flags
    if (refusal_of(image) == "none") known.push_back(CodeObject(std::as_bytes(std::span(image))).target());
  }
  for (const hw::Target& target : hw::targets()) EXPECT_THAT(known, testing::Contains(target.name));
}

TEST(CodeObject, SurvivesDamageInSilence) {
  const std::string good = test::read_file(file_for("gfx90a"));
  const uint64_t entry = CodeObject(file_for("gfx90a")).kernels()[0].entry();
  std::mt19937 random(1);
  int refused = 0;
  testing::internal::CaptureStderr();
  for (int round = 0; round < 2000; ++round) {
    std::string image = good;
    for (int hit = 0; hit < 8; ++hit) image[random() % image.size()] = static_cast<char>(random());
    try {
      const CodeObject code(std::as_bytes(std::span(image)));
      for (uint64_t address = entry; address < entry + 64; address += 4) code.lines_at(address);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 2000);
}

TEST(CodeObject, DemanglesNames) {
  EXPECT_EQ(demangled("_Z5scalePDF16_i"), "scale(_Float16*, int)");
  EXPECT_EQ(demangled("f"), "f");
  EXPECT_EQ(demangled("_Z9cut"), "_Z9cut");
}

}  // namespace
}  // namespace aqlprof::isa
