#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/progress.h"
#include "base/readable.h"
#include "base/stream.h"
#include "base/text_table.h"

namespace aqlprof {
namespace {

TEST(ShortNames, ShowWhereLongNamesDiffer) {
  const auto gemm = [](std::string_view type, int tile) {
    return fmt::format("void library::gemm<Configuration<Layout, {}, Epilogue<Nothing, Identity>, {}>, {}",
                       type, tile, "Policy>(Arguments const*, Arguments const*)");
  };
  EXPECT_THAT(distinct_short_names({gemm("half", 64), "short", gemm("float", 64), "short"}, 40),
              testing::ElementsAre("void library::gem...Layout, half, Epi...", "short",
                                   "void library::gem...Layout, float, Ep...", "short"));
  EXPECT_THAT(distinct_short_names({gemm("half", 64), gemm("half", 128), gemm("float", 64)}, 40),
              testing::ElementsAre("void libra...out, half,...ty>, 64>, ...",
                                   "void libra...out, half,...ty>, 128>,...", testing::HasSubstr("float")));
}

TEST(ShortNames, AlwaysDifferAndFit) {
  std::string filler;
  for (int i = 0; i < 30; ++i) filler += "\xc3\xa9";
  std::vector<std::string> names;
  names.reserve(32);
  for (int i = 0; i < 32; ++i) {
    std::string& name = names.emplace_back(filler);
    for (int bit = 0; bit < 5; ++bit) name += std::to_string(i >> bit & 1) + filler;
  }
  const auto shown = distinct_short_names(names, 24);
  EXPECT_EQ(std::set(shown.begin(), shown.end()).size(), names.size());
  for (const std::string& name : shown) {
    EXPECT_LE(text_width(name), 24U);
    EXPECT_EQ(valid_utf8(name), name);
  }
}

TEST(ReadableNumbers, GroupDigitsAndScaleUnits) {
  EXPECT_EQ(readable_number(17024000), "17,024,000");
  EXPECT_EQ(readable_number(999), "999");
  EXPECT_EQ(grouped_digits(-123456.78, 1), "-123,456.8");
  EXPECT_EQ(readable_size(1000), "1,000 B");
  EXPECT_EQ(readable_size(1.5 * (1 << 20)), "1.50 MiB");
}

void work(std::FILE* stream, std::chrono::milliseconds patience) {
  Progress progress("merging", 8, stream, patience);
  progress.advance(2);
}

TEST(Progress, AppearsOnATerminalOnceItIsDueAndLeavesNothing) {
  const Descriptor screen(posix_openpt(O_RDWR | O_NOCTTY), "no pseudo-terminal");
  ASSERT_EQ(unlockpt(screen.get()), 0);
  const File terminal = checked(fdopen(open(ptsname(screen.get()), O_WRONLY | O_NOCTTY), "w"), "no terminal");
  work(terminal.get(), std::chrono::hours(1));
  work(terminal.get(), {});
  ASSERT_EQ(write(fileno(terminal.get()), ".", 1), 1);
  std::string seen;
  for (char c = 0; read(screen.get(), &c, 1) == 1 && c != '.';) seen += c;
  EXPECT_EQ(seen, "\r\x1b[Kaqlprof: merging: 25%\r\x1b[K");

  const File file = checked(std::tmpfile(), "no temporary file");
  work(file.get(), {});
  EXPECT_EQ(std::ftell(file.get()), 0);
}

}  // namespace
}  // namespace aqlprof
