#include "base/output_file.h"

#include <gmock/gmock.h>

#include <array>
#include <csignal>

#include "support/process.h"

namespace aqlprof {
namespace {

struct OutputFiles : testing::Test {
  ptrdiff_t file_count() const { return std::distance(std::filesystem::directory_iterator(dir.path()), {}); }

  test::TempDir dir;
  std::filesystem::path earlier = dir.write("a.csv", "heading\nearlier\n");
};

TEST_F(OutputFiles, AKillLeavesTheEarlierFileAndNothingElse) {
  const auto write_and_die = [&] {
    OutputFile file(earlier);
    file.write(std::string(1 << 20, 'x'));
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(test::read_file(earlier), "heading\nearlier\n");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(OutputFiles, OneThatMayStayEmptyMayHaveANameTooLong) {
  const auto name = dir.path() / std::string(300, 'n');
  OutputFile unused(name, OutputFile::Need::kIfNotEmpty);
  unused.write("heading\n");
  unused.withdraw();
  OutputFile fitting(earlier);
  OutputFile needed(name, OutputFile::Need::kIfNotEmpty);
  EXPECT_THAT(
      [&] {
        OutputFile::commit_together(std::array{&fitting, &needed});
      },
      testing::ThrowsMessage<std::system_error>(testing::HasSubstr("File name too long")));
  EXPECT_EQ(test::read_file(earlier), "heading\nearlier\n");
}

TEST_F(OutputFiles, ALinkedFileStaysUntilTheCommitAndTheLinkAfterIt) {
  const auto link = dir.path() / "link.csv";
  create_symlink("a.csv", link);
  OutputFile file(link);
  file.write("new");
  file.flush();
  EXPECT_EQ(test::read_file(earlier), "heading\nearlier\n");
  file.commit();
  EXPECT_EQ(test::read_file(earlier), "new");
  EXPECT_TRUE(is_symlink(link));
  EXPECT_EQ(file_count(), 2);
}

TEST_F(OutputFiles, OneThatFailsHoldsBackTheOthers) {
  OutputFile first(earlier);
  OutputFile second(dir.path() / "gone" / "b.csv");
  first.write("new");
  remove(dir.path() / "gone");
  EXPECT_THROW(OutputFile::commit_together(std::array{&first, &second}), std::system_error);
  EXPECT_EQ(test::read_file(earlier), "heading\nearlier\n");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(OutputFiles, WithdrawingRemovesOnlyAFileOfTheSameKind) {
  for (const std::string heading : {"another\n", "", "heading\n"}) {
    OutputFile file(earlier);
    file.write(heading);
    file.withdraw();
    EXPECT_EQ(exists(earlier), heading != "heading\n") << heading;
  }
}

TEST_F(OutputFiles, ANameTooLongIsRefusedAtOnce) {
  EXPECT_THAT([&] { OutputFile(dir.path() / std::string(300, 'n')); },
              testing::ThrowsMessage<std::system_error>(testing::EndsWith("nnn: File name too long")));
}

}  // namespace
}  // namespace aqlprof
