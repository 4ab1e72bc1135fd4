// Jobs and record files.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "profiler/records/job.h"
#include "profiler/records/records.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Job, ComesBackFromItsFile) {
  const TempDir folder;
  const auto file = folder.path() / "job";
  records::Job job{.records = "/r",
                   .filter = {.include = "x", .launches = {{2, 3}}},
                   .group_interval = 7,
                   .name_server = "s"};
  const records::Counting counting{{{{6, 1, 4, metrics::Accumulation::kHighRes}}, {}}};
  job.gpus = {{.node = 2, .mode = counting}, {.mode = records::Tracing{{{5, 3}}}}, {}};
  write_job(file, job);
  const records::Job back = records::read_job(file);
  EXPECT_EQ(back.records, "/r");
  EXPECT_EQ(std::get<records::Counting>(back.gpus.at(0).mode).groups, counting.groups);
  EXPECT_EQ(std::get<records::Tracing>(back.gpus.at(1).mode).parameters.at(0).value, 3U);
  EXPECT_TRUE(std::holds_alternative<records::Timing>(back.gpus.at(2).mode));
  EXPECT_EQ(back.filter.launches.at(0).last, 3U);
  EXPECT_EQ(back.group_interval, 7U);

  std::filesystem::resize_file(file, file_size(file) - 1);
  EXPECT_THAT([&] { records::read_job(file); }, ThrowsMessage<std::runtime_error>(HasSubstr("is damaged")));
  job.name_server.clear();
  EXPECT_THROW(write_job(file, job), std::invalid_argument);
}

TEST(Job, AttachesBesideOtherToolsFromAnyFolder) {
  const TempDir folder;
  const std::string plugins = folder.path() / "my lib/aqlprof";
  std::filesystem::create_directories(plugins);
  folder.write("my lib/aqlprof/libaqlprof-tool.so", "");
  std::map<std::string, std::string> environment = {
      {"HSA_TOOLS_LIB", "other.so"}, {"LD_PRELOAD", "first.so"}, {"LD_LIBRARY_PATH", ""}};
  records::write_job(folder.path() / "job", {});
  records::attach_tool(environment, folder.path() / "my lib", folder.path() / "job");
  EXPECT_THAT(environment["HSA_TOOLS_LIB"], testing::MatchesRegex("other.so /.*my\\\\ lib/aqlprof/.*"));
  EXPECT_THAT(environment["LD_PRELOAD"], testing::EndsWith("first.so:libaqlprof-tool.so"));
  EXPECT_EQ(environment["LD_LIBRARY_PATH"], plugins);
  EXPECT_EQ(environment["HSA_TOOLS_ROCPROFILER_V1_TOOLS"], "1");
  EXPECT_FALSE(environment.contains("HSA_TOOLS_DISABLE_REGISTER"));
  EXPECT_THAT(environment["ASAN_OPTIONS"], HasSubstr("verify_asan_link_order=0"));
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

TEST_F(Records, GiveAbsentFieldsTheirDefaults) {
  writer.add(records::Dispatch{.id = 1, .launch = 5, .values = {7}, .traced_with = 9});
  writer.write({"\5\0\0\0\x08\0\0\0\2\0\0\0\0\0\0\0", 16});
  const records::Dispatch second = records::read_all<records::Dispatch>(folder.path()).at(1);
  EXPECT_EQ(second.id, 2U);
  EXPECT_EQ(second.launch + second.values.size() + second.traced_with, 0U);
}

TEST_F(Records, NeverGoIntoAFileThatTookTheirDescriptor) {
  const std::filesystem::path own = folder.write("own", "");
  int taken = -1;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    if (equivalent(entry.path(), writer.path(), ignored)) taken = std::stoi(entry.path().filename());
  }
  const int opened = open(own.c_str(), O_WRONLY);
  ASSERT_EQ(dup2(opened, taken), taken);
  writer.add(records::Notice{false, "text"});
  EXPECT_EQ(read_file(own), "");
  EXPECT_EQ(records::read_all<records::Notice>(folder.path()).size(), 1U);
  close(opened);
  close(taken);
}

auto fields_of(const auto& span) {
  return std::tuple(span.domain, span.thread, span.correlation, span.parent, span.start, span.end,
                    span.any_thread, std::string(span.name));
}

TEST_F(Records, GivePackedSpansBackAmongTheOthers) {
  std::mt19937_64 random(1);
  const auto any_size = [&] {
    const uint64_t shift = random() % 64;
    return random() >> shift;
  };
  records::SpanPacker packer;
  std::vector<decltype(fields_of(records::Span()))> expected;
  for (size_t i = 0; i < 3000; ++i) {
    // More names than the table has places, with the empty one.
    const std::string name(random() % 40, static_cast<char>('a' + random() % 20));
    const uint64_t correlation = any_size() | 1;
    const records::SpanView span{static_cast<records::Domain>(i % 9),
                                 static_cast<uint32_t>(any_size()),
                                 correlation,
                                 any_size() & ~uint64_t{1},
                                 any_size(),
                                 any_size(),
                                 i % 2 == 0,
                                 name};
    packer.add(span);
    expected.push_back(fields_of(span));
    if (i % 1000 != 999) continue;
    writer.write(packer.take());
    writer.write(packer.take());
    writer.add(records::Span{.name = "alone"});
    expected.push_back(fields_of(records::Span{.name = "alone"}));
  }
  const std::vector<records::Span> spans = records::read_all<records::Span>(folder.path());
  ASSERT_EQ(spans.size(), expected.size());
  for (size_t i = 0; i < spans.size(); ++i) ASSERT_EQ(fields_of(spans[i]), expected[i]) << i;
}

TEST_F(Records, HoldARepeatedCallInTenBytesAndNoticeACutOne) {
  records::SpanPacker packer;
  for (uint64_t i = 1; i <= 1000; ++i)
    packer.add({{}, 77, i, 0, 500 * i, 500 * i + 200, false, "hipLaunchKernel"});
  std::string bytes(packer.take());
  EXPECT_LE(bytes.size(), 8 + 15 + 10 * 1000U);
  bytes.back() = bytes.end()[-2] = '\x80';
  writer.write(bytes);
  EXPECT_THAT(records::tally_records(folder.path()).errors, ElementsAre(HasSubstr("run past its end")));
}

// Release 1.0.0 wrote these files, on a simulated gfx90a.
TEST(Version1, CountersOpenWhole) {
  const std::filesystem::path folder = VERSION_1_DIR "/pass_1";
  EXPECT_THAT(records::tally_records(folder), testing::FieldsAre(1, 5, 5, 0, testing::IsEmpty()));
  EXPECT_THAT(records::read_all<records::Process>(folder).at(0).command, ElementsAre("./app", "names"));
  EXPECT_EQ(records::read_all<records::GpuSeen>(folder).at(0).target, "gfx90a");
  const records::Kernel heavy = records::read_all<records::Kernel>(folder).at(4);
  EXPECT_THAT(heavy, testing::FieldsAre(5, 1, "heavy.kd", 100, 4, 48, 4096, 0, 64, false, ""));
  const records::Dispatch last = records::read_all<records::Dispatch>(folder).at(4);
  EXPECT_THAT(last.grid, ElementsAre(64, 1, 1));
  EXPECT_EQ(last.values.size(), records::read_all<records::Layout>(folder).at(0).samples.size());
  EXPECT_EQ(last.traced_with + last.correlation + last.stream + last.range.size(), 0U);
}

TEST(Version1, TracesOpenWhole) {
  const std::filesystem::path folder = VERSION_1_DIR "/pass_3";
  EXPECT_THAT(records::read_all<records::TraceFile>(folder),
              ElementsAre(testing::FieldsAre(1, 1, 0, "../../out_1_shader_engine_0_1.att")));
  EXPECT_EQ(records::read_all<records::CodeObject>(folder).at(4).path,
            "../../out_gfx90a_code_object_id_5.out");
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
