// `aqlprof report` on saved results: old, new and damaged.

#include <fstream>

#include "profiler/results/fixture.h"

namespace aqlprof::test {
namespace {

class ReportCommand : public ReportTest {
 protected:
  void SetUp() override { copy(std::filesystem::path(SOURCE_DIR "/version-1"), dir_.path(), kWholeTree); }

  std::string refusal(const std::filesystem::path& folder) {
    const Outcome outcome = run_aqlprof({"report", folder});
    EXPECT_EQ(outcome.code, 1);
    EXPECT_FALSE(exists(dir_.path() / "report.html"));
    return outcome.err;
  }

  // What it says of a file that it leaves out. The other passes are still shown.
  std::string complaint() {
    const Outcome outcome = run_aqlprof({"report", dir_.path()});
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(read_file(dir_.path() / "report.html"), HasSubstr("; it is left out"));
    EXPECT_THAT(outcome.out, HasSubstr("\nKernel "));
    return outcome.out;
  }

  void replace_in_run_file(const std::string& from, const std::string& to) {
    std::string text = read_file(records_ / "run.json");
    dir_.write("out_records/run.json", text.replace(text.find(from), from.size(), to));
  }

  std::filesystem::path record_file() const {
    return records::record_files(results::pass_folder(records_, 2)).at(0);
  }

  void overwrite_record_file(std::streamoff offset, const std::string& bytes) const {
    std::fstream(record_file(), std::ios::in | std::ios::out | std::ios::binary).seekp(offset) << bytes;
  }

  static constexpr auto kWholeTree = std::filesystem::copy_options::recursive;
};

// Release 1.0.0 wrote the folder on a simulated gfx90a: two passes of counters, with a metric of the user's,
// and one of thread trace. Every later release must read it, so never write it again.
TEST_F(ReportCommand, ReadsFormatVersion1) {
  const Outcome outcome = run_aqlprof({"report", "-f", "csv,JSON", dir_.path(), records_});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Wrote " + (dir_.path() / "report.html").string()));
  EXPECT_THAT(outcome.out, Not(HasSubstr("aqlprof: ")));
  EXPECT_THAT(read_file(dir_.path() / "report_results.json"), HasSubstr("out_1_shader_engine_0_1.att"));
  EXPECT_THAT(read_file(dir_.path() / "report.html"), HasSubstr("\"engine\":0,\"waves\":1,"));
  EXPECT_EQ(read_file(dir_.path() / "report_counter_collection.csv"), file("_counter_collection.csv"));
}

TEST_F(ReportCommand, PrintsRowsAndWritesNothing) {
  remove_all(results::pass_folder(records_, 2));
  const Outcome outcome = run_aqlprof({"report", "--rows", dir_.path()});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out,
              testing::MatchesRegex("\\{\"id\":1,.*\"target\":\"gfx90a\".*\"SQ_WAVES\":[0-9]+.*\\}\n"));
  EXPECT_THAT(outcome.err, HasSubstr("has no records of pass 2"));
  EXPECT_FALSE(exists(dir_.path() / "report.html"));
  EXPECT_EQ(run_aqlprof({"report", "--rows", "-f", "csv", dir_.path()}).code, 2);
}

TEST_F(ReportCommand, WritesThePageWhereItIsAsked) {
  const auto page = dir_.path() / "new folder" / "page.html";
  EXPECT_EQ(run_aqlprof({"report", records_ / "", "-o", page}).code, 0);
  EXPECT_THAT(read_file(page), testing::StartsWith("<!DOCTYPE html>"));
}

TEST_F(ReportCommand, TakesEveryFormatThatRunTakes) {
  const Outcome outcome = run_aqlprof({"report", dir_.path(), "-f", "Perfetto,chrome html", "rocpd", "otf2"});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("\"otf2\" is not supported; csv is written in its place"));
  for (const std::string name :
       {"results.pftrace", "timeline.json", "results.db", "counter_collection.csv"}) {
    EXPECT_TRUE(exists(dir_.path() / ("report_" + name))) << name;
  }
  EXPECT_THAT(run_aqlprof({"report", dir_.path() / "report_results.db"}).out, HasSubstr("SQ_WAVES"));
  EXPECT_THAT(run_aqlprof({"report", "-f", "xml", dir_.path()}).err,
              HasSubstr("choose from csv, json, rocpd"));
}

TEST_F(ReportCommand, NamesAFolderWithoutResults) {
  EXPECT_THAT(refusal(dir_.path() / "typo"), HasSubstr("typo does not exist"));
  EXPECT_THAT(refusal(records_ / "run.json"), HasSubstr("run.json is not a folder"));
  EXPECT_THAT(refusal(records_ / "pass_1"), HasSubstr("pass_1 holds no results"));
}

TEST_F(ReportCommand, RefusesANewerRunFile) {
  replace_in_run_file("\"version\": 1", "\"version\": 2");
  EXPECT_THAT(refusal(dir_.path()),
              HasSubstr("run.json: it has format version 2, and this aqlprof reads version 1"));
}

TEST_F(ReportCommand, LeavesOutNewerRecords) {
  overwrite_record_file(8, "\x07");
  EXPECT_THAT(complaint(), HasSubstr(record_file().string() + ": it has format version 7"));
}

TEST_F(ReportCommand, IgnoresFieldsOfLaterReleases) {
  replace_in_run_file("\"version\": 1", "\"version\": 1, \"later\": [1]");
  EXPECT_EQ(run_aqlprof({"report", dir_.path()}).code, 0);
}

TEST_F(ReportCommand, NamesADamagedRunFile) {
  replace_in_run_file("\"passes\"", "\"phases\"");
  EXPECT_THAT(refusal(dir_.path()), HasSubstr("run.json: it is damaged: key 'passes' not found"));
  for (const auto& [text, cause] : {std::pair<std::string, std::string>{"", "it is damaged"},
                                    {"{\"format\": \"aqlprof-run\",", "it is damaged"},
                                    {"[1]", "it does not describe a run"},
                                    {std::string(100000, '['), "it is nested too deeply"}}) {
    dir_.write("out_records/run.json", text);
    EXPECT_THAT(refusal(dir_.path()), HasSubstr("run.json: " + cause));
  }
}

TEST_F(ReportCommand, NamesDamagedRecords) {
  overwrite_record_file(16, std::string(8, '\0'));
  EXPECT_THAT(complaint(), HasSubstr(record_file().string() + ": the record at offset 16 is damaged"));
}

TEST_F(ReportCommand, NamesRecordsThatContradictEachOther) {
  for (const auto& [dispatch, cause] :
       {std::pair<records::Dispatch, std::string>{{.node = 9, .kernel = 1},
                                                  "is on a GPU that run.json does not list"},
        {{.node = kGpuNode, .kernel = 2}, "names an unknown kernel"},
        {{.node = kGpuNode, .kernel = 1, .layout = 1, .values = {1}}, "has values that fit no layout"}}) {
    save(make_run({}));
    records::RecordWriter writer(results::pass_folder(records_, 1), 1);
    writer.add(records::Kernel{.id = 1});
    writer.add(records::Layout{.id = 1, .node = kGpuNode});
    writer.add(dispatch);
    EXPECT_THAT(refusal(dir_.path()), HasSubstr("1-1.records: it is damaged: dispatch 0 " + cause));
  }
}

}  // namespace
}  // namespace aqlprof::test
