// Jobs, filters and record files.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "base/escape.h"
#include "profiler/records/job.h"
#include "profiler/records/records.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using records::NameForm;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(KernelName, HasThreeForms) {
  const std::string symbol = "_ZN2la5scaleIfLi4EEEvPT_i.kd";
  EXPECT_EQ(displayed_name(symbol, NameForm::kMangled), symbol);
  EXPECT_EQ(displayed_name(symbol, NameForm::kDemangled), "void la::scale<float, 4>(float*, int)");
  EXPECT_EQ(displayed_name(symbol, NameForm::kTruncated), "scale");
  EXPECT_EQ(displayed_name("_ZN12_GLOBAL__N_13addEPFviE.kd", NameForm::kTruncated), "add");
}

TEST(KernelName, StaysAsItIsUnlessMangled) {
  for (const std::string name : {"f", "_Zbroken", "a>b", "()", "a:", ""}) {
    EXPECT_EQ(displayed_name(name + ".kd", NameForm::kDemangled), name);
    EXPECT_EQ(displayed_name(name + ".kd", NameForm::kTruncated), name);
  }
  EXPECT_EQ(terminal_text("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
}

TEST(KernelFilter, SearchesTheDisplayedNameAndExclusionWins) {
  const records::KernelMatcher matcher({.include = "scale<|^add$", .exclude = "double"});
  EXPECT_TRUE(matcher.accepts_kernel("_ZN2la5scaleIfLi4EEEvPT_i.kd"));
  EXPECT_FALSE(matcher.accepts_kernel("_ZN2la5scaleIdLi4EEEvPT_i.kd"));
  EXPECT_TRUE(matcher.accepts_kernel("add.kd"));
  EXPECT_FALSE(matcher.accepts_kernel("adder.kd"));

  const records::KernelMatcher parts({.name_form = NameForm::kMangled, .substrings = {"x", "d.kd"}});
  EXPECT_TRUE(parts.accepts_kernel("add.kd"));
  EXPECT_FALSE(parts.accepts_kernel("sub.kd"));
}

TEST(KernelFilter, RangesIncludeBothEnds) {
  const records::KernelMatcher matcher({.launches = {{1, 1}, {3, 4}}, .dispatches = {10, 20}});
  std::vector<uint64_t> accepted;
  for (uint64_t launch = 1; launch <= 5; ++launch) {
    if (matcher.accepts_launch(launch, 20)) accepted.push_back(launch);
  }
  EXPECT_THAT(accepted, ElementsAre(1, 3, 4));
  EXPECT_FALSE(matcher.accepts_launch(1, 9));
  EXPECT_FALSE(matcher.accepts_launch(1, 21));
}

TEST(KernelFilter, BearsHugeNamesAndRefusesBadExpressions) {
  EXPECT_TRUE(records::KernelMatcher({.include = "^(a*)*b"}).accepts_kernel(std::string(100'000, 'a') + "b"));
  const auto refuses = [](const std::string& expression, const char* cause) {
    EXPECT_THAT([&] { records::KernelMatcher({.exclude = expression}); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(cause)));
  };
  refuses("scale(", "'scale('");
  refuses("(a)\\1", "back-references");
  refuses(std::string(5000, 'a'), "the limit is 4096");
}

TEST(Job, ComesBackFromItsFile) {
  const TempDir folder;
  const auto file = folder.path() / "job";
  records::Job job{.records = "/r", .filter = {.include = "x", .launches = {{2, 3}}}, .group_interval = 7};
  job.gpus = {{.node = 2, .groups = {{{6, 1, 4, metrics::Accumulation::kHighRes}}, {}}}, {.trace = {{5, 3}}}};
  write_job(file, job);
  const records::Job back = records::read_job(file);
  EXPECT_EQ(back.records, "/r");
  EXPECT_EQ(back.gpus.at(0).groups, job.gpus[0].groups);
  EXPECT_EQ(back.gpus.at(1).trace.at(0).value, 3U);
  EXPECT_EQ(back.filter.launches.at(0).last, 3U);
  EXPECT_EQ(back.group_interval, 7U);

  std::filesystem::resize_file(file, file_size(file) - 1);
  EXPECT_THAT([&] { records::read_job(file); }, ThrowsMessage<std::runtime_error>(HasSubstr("is damaged")));
  job.gpus[0].trace = {{}};
  EXPECT_THROW(write_job(file, job), std::invalid_argument);
}

TEST(Job, AttachesBesideOtherToolsFromAnyFolder) {
  const TempDir folder;
  const std::string plugins = folder.path() / "my lib/aqlprof";
  std::filesystem::create_directories(plugins);
  folder.write("my lib/aqlprof/libaqlprof-tool.so", "");
  std::map<std::string, std::string> environment = {
      {"HSA_TOOLS_LIB", "other.so"}, {"LD_PRELOAD", "first.so"}, {"LD_LIBRARY_PATH", ""}};
  records::attach_tool(environment, folder.path() / "my lib", "/job");
  EXPECT_THAT(environment["HSA_TOOLS_LIB"], testing::MatchesRegex("other.so /.*my\\\\ lib/aqlprof/.*"));
  EXPECT_EQ(environment["LD_PRELOAD"], "first.so:libaqlprof-tool.so");
  EXPECT_EQ(environment["LD_LIBRARY_PATH"], plugins);
  EXPECT_EQ(environment["HSA_TOOLS_DISABLE_REGISTER"], "1");
}

class Records : public testing::Test {
 protected:
  static constexpr size_t kHeader = 16;

  // Reads a file of these bytes to its end.
  std::string error_in(const std::string& bytes) const {
    const TempDir other;
    other.write("1-1.records", bytes);
    const records::Tally tally = records::tally_records(other.path());
    return tally.errors.empty() ? "" : tally.errors[0];
  }

  TempDir folder;
  records::RecordWriter writer{folder.path(), 12};
};

TEST_F(Records, HaveFixedBytes) {
  writer.add(records::TraceFile{0x0102, 3, 4, "ab"});
  const std::string expected(
      "AQLPREC\n\1\0\0\0\0\0\0\0"
      "\6\0\0\0\x16\0\0\0"
      "\2\1\0\0\0\0\0\0\3\0\0\0\4\0\0\0\2\0\0\0ab",
      46);
  EXPECT_EQ(read_file(folder.path() / "12-1.records"), expected);
  EXPECT_EQ(records::RecordWriter(folder.path(), 12).path().filename(), "12-2.records");
}

TEST_F(Records, CanBeReadAgainByOffset) {
  writer.add(records::Dispatch{.id = 1, .values = {7, 8}});
  writer.add(records::Dispatch{.id = 2});
  records::RecordReader reader(writer.path());
  reader.next();
  const uint64_t first = reader.offset();
  EXPECT_TRUE(std::get<records::Dispatch>(*reader.next()).values.empty());
  EXPECT_EQ(reader.next(), nullptr);
  reader.seek(first);
  EXPECT_THAT(std::get<records::Dispatch>(*reader.next()).values, ElementsAre(7, 8));
}

TEST_F(Records, SurviveACutAtAnyByteOfTheLast) {
  writer.add(records::Dispatch{.id = 1});
  const size_t whole = file_size(writer.path());
  writer.add(records::Dispatch{.id = 2, .values = {1}});
  for (size_t size = file_size(writer.path()) - 1; size >= whole; --size) {
    std::filesystem::resize_file(writer.path(), size);
    records::RecordReader reader(writer.path());
    ASSERT_NE(reader.next(), nullptr);
    EXPECT_EQ(reader.next(), nullptr);
    EXPECT_EQ(reader.cut_off(), size != whole);
  }
}

TEST_F(Records, OfALaterReleaseAreReadAsFarAsKnown) {
  writer.write({"\x63\0\0\0\2\0\0\0??", 10});
  writer.write(
      {"\x08\0\0\0\x09\0\0\0"
       "\0\1\0\0\0x"
       "new",
       17});
  EXPECT_EQ(records::read_all<records::Notice>(folder.path()).at(0).text, "x");
}

TEST_F(Records, ThatAreDamagedAreRefusedWithTheCause) {
  writer.add(records::Notice{false, "text"});
  const std::string good = read_file(writer.path());
  const auto changed = [&](size_t offset, char byte) {
    return std::string(good).replace(offset, 1, 1, byte);
  };
  EXPECT_EQ(error_in(good), "");
  EXPECT_THAT(error_in(""), HasSubstr("was the disk full?"));
  EXPECT_THAT(error_in(changed(0, 'x')), HasSubstr("not a record file"));
  EXPECT_THAT(error_in(changed(8, 2)), HasSubstr("format version 2, and this aqlprof reads version 1"));
  EXPECT_THAT(error_in(changed(kHeader, 0)), HasSubstr("offset 16 is damaged"));
  EXPECT_THAT(error_in(changed(kHeader + 7, 0x7f)), HasSubstr("offset 16 is damaged"));
  EXPECT_THAT(error_in(changed(kHeader + 12, 0x7f)), HasSubstr("its fields run past its end"));
}

TEST_F(Records, RememberAFailedWrite) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(writer.add(records::Notice{false, std::string(200, 'x')}), std::system_error);
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(records::tally_records(folder.path()).errors, ElementsAre(HasSubstr("File too large")));
}

}  // namespace
}  // namespace aqlprof::test
