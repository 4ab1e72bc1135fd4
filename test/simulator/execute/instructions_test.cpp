#include <gmock/gmock.h>

#include "simulator/execute/bare_gpu.h"

namespace aqlprof::sim::execute {
namespace {

// The line of instructions.S at which the kernel stopped, if it did.
std::string first_wrong_line(const std::filesystem::path& file, std::string_view kernel) {
  test::BareGpu gpu(file);
  std::vector<uint32_t> words(64, 0xeeeeeeee);
  Launch launch = gpu.launch(kernel, {}, {}, {gpu.place(words)});
  launch.grid = launch.workgroup = {launch.kernel.wave_size(), 1, 1};
  const std::optional<Report> report = gpu.run(launch);
  if (!report) return "";
  const auto lines = isa::CodeObject(file).lines_at(static_cast<uint32_t>(report->site.address));
  return "line " + std::to_string(lines.empty() ? 0 : lines[0].line) + ": " + report->problem;
}

TEST(Instructions, GiveWhatTheGuidesSay) {
  int targets = 0;
  for (const auto& file : std::filesystem::directory_iterator(ASSEMBLY_DIR)) {
    EXPECT_EQ(first_wrong_line(file, "instructions"), "") << file;
    EXPECT_THAT(first_wrong_line(file, "wrong"), testing::HasSubstr("aborted")) << file;
    ++targets;
  }
  EXPECT_GT(targets, 0);
}

}  // namespace
}  // namespace aqlprof::sim::execute
