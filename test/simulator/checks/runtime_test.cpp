// Executed kernels under the installed runtime, on each family that it knows.
#include <gmock/gmock.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "isa/code_object.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Outcome store_on(const char* gpu, const std::string& folder, const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"sim", "--gpu", gpu, "--execute", "--check-races", "--", STORE, folder};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_aqlprof(words);
}

class OnRuntime : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(Families, OnRuntime,
                         testing::Values("gfx906", "gfx942", "gfx1030", "gfx1100", "gfx1201"),
                         [](const auto& info) { return info.param; });

TEST_P(OnRuntime, AllocationsAreKnownToTheByte) {
  const Outcome right = store_on(GetParam(), STORE_KERNEL_DIR, {"64"});
  if (right.err.find("does not know") != std::string::npos) GTEST_SKIP() << "this ROCR lacks the chip";
  EXPECT_EQ(right.out, "448 in 256 bytes\n448 in 256 bytes\n") << right.err;
  EXPECT_THAT(
      store_on(GetParam(), STORE_KERNEL_DIR, {"65"}).err,
      AllOf(HasSubstr("just past the end of an allocation of 256 bytes"), ContainsRegex("kernel +store\n"),
            ContainsRegex("work-item +\\(64, 0, 0\\)"), HasSubstr("store.cl:1")));
  EXPECT_THAT(store_on(GetParam(), STORE_KERNEL_DIR, {"64", "freed"}).err, HasSubstr("that has been freed"));
}

Outcome store_with_descriptor(const std::function<void(isa::Descriptor&)>& damage) {
  const std::filesystem::path whole = STORE_KERNEL_DIR "/gfx906.hsaco";
  isa::Descriptor descriptor = isa::CodeObject(whole).kernels().at(0).descriptor;
  std::string image = read_file(whole);
  char* place = &image.at(image.find(reinterpret_cast<const char*>(&descriptor), 0, sizeof descriptor));
  damage(descriptor);
  std::memcpy(place, &descriptor, sizeof descriptor);
  const TempDir folder;
  return store_on("gfx906", folder.write("gfx906.hsaco", image).parent_path(), {"64"});
}

TEST(BadCodeObject, GetsAMessage) {
  const std::pair<void (*)(isa::Descriptor&), const char*> cases[] = {
      {[](isa::Descriptor& kernel) { kernel.entry_offset = int64_t{1} << 50; }, "there is no code at"},
      {[](isa::Descriptor& kernel) { kernel.entry_offset += 1; }, "there is no code at"},
      {[](isa::Descriptor& kernel) { kernel.lds_bytes = 1 << 30; },
       "bytes of LDS, and a workgroup can have 65536"},
      {[](isa::Descriptor& kernel) { kernel.scratch_bytes = 1 << 30; },
       "bytes of scratch, and a work-item can have"},
      {[](isa::Descriptor& kernel) { kernel.properties = 0; }, "null pointer"},
      {[](isa::Descriptor& kernel) {
         kernel.rsrc1 = kernel.rsrc2 = kernel.rsrc3 = kernel.properties = UINT16_MAX;
       },
       "check failed"},
  };
  for (const auto& [damage, message] : cases) {
    const Outcome outcome = store_with_descriptor(damage);
    EXPECT_EQ(outcome.code, 70) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace aqlprof::test
