#include <map>
#include <nlohmann/json.hpp>

#include "profiler/decode/each_generation.h"
#include "support/process.h"

namespace aqlprof::decode {
namespace {

using nlohmann::json;
using test::run_aqlprof;

struct Command : testing::Test {
  std::string save(const std::string& name, const Bytes& bytes) const {
    return folder.write(name, std::string(bytes.begin(), bytes.end()));
  }

  // Two waves that overlap on one SIMD, and one on another.
  static Trace three_waves() {
    Trace trace(Generation::kGfx11);
    trace.signature()
        .wait(1000)
        .start({.cu = 1})
        .wait(500)
        .start({.cu = 1, .slot = 1})
        .wait(500)
        .end({.cu = 1});
    trace.instruction(0).instruction(0).instruction(0).instruction(41).wave({.simd = 2}, 1500);
    return trace.end({.cu = 1, .slot = 1});
  }

  test::TempDir folder;
  std::string good = save("good.att", three_waves().bytes());
};

TEST_F(Command, PrintsASummary) {
  const test::Outcome outcome = run_aqlprof({"decode", good});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out, good + R"(
  Trace         gfx11, 96 bytes, 3,500 cycles
  Waves         3 finished
  Lifetime      1,500 cycles on average, from 1,000 to 2,000
  Occupancy     1.8 waves on average and 2 at most, from cycle 1,000 to 3,500
  Instructions  4 on the SIMDs traced in detail
    salu        3   75.0%
    lds         1   25.0%
  Markers       1 signature
  Notices       none
)");
}

TEST_F(Command, JsonIsKeyedByFileName) {
  const std::string old = save("v1.att", Trace::without_header(Generation::kGfx9).wave({}, 8).bytes());
  const json one = json::parse(run_aqlprof({"decode", "--json", good, good}).out).at(good);
  EXPECT_EQ(one["waves"].size(), 3U);
  EXPECT_EQ(one["waves"][0],
            json::parse(R"({"sa": 0, "cu": 1, "simd": 0, "slot": 0, "start": 1000, "end": 2000})"));
  EXPECT_EQ(one["markers"], json::parse(R"([{"kind": "signature", "time": 0}])"));
  EXPECT_EQ(one["instructions"]["salu"], 3);
  EXPECT_EQ(one["generation"], "gfx11");
  EXPECT_EQ(json::parse(run_aqlprof({"decode", old, "--gpu", "gfx90a", "--json"}).out)[old]["waves"].size(),
            1U);
}

TEST_F(Command, JsonKeepsMoreMarkersThanItHoldsInMemory) {
  Trace trace(Generation::kGfx12);
  for (int i = 0; i < 20000; ++i) trace.write(0xC340, i);
  const std::string file = save("many.att", trace.bytes());
  const json all = json::parse(run_aqlprof({"decode", "--json", file, good}).out);
  ASSERT_EQ(all[file]["markers"].size(), 20000U);
  EXPECT_EQ(all[file]["markers"][19999]["value"], 19999);
  EXPECT_EQ(all[good]["markers"].size(), 1U);
}

TEST_F(Command, BadFilesDoNotStopTheOthers) {
  Bytes bytes = three_waves().bytes();
  bytes.resize(three_waves().offset() - 1);
  const std::string cut = save("cut.att", bytes), text = folder.write("text", "not a trace at all");
  const std::string missing = folder.path() / "missing";
  const test::Outcome outcome = run_aqlprof({"decode", "--json", cut, text, missing, folder.path(), good});

  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr(cut + ": truncated at offset 75: the data ends inside a token"));
  EXPECT_THAT(outcome.err, HasSubstr(missing + ": cannot open the trace: No such file"));
  EXPECT_THAT(outcome.err, HasSubstr("Is a directory"));
  const json all = json::parse(outcome.out);
  EXPECT_EQ(all[cut]["waves"].size(), 2U);
  EXPECT_EQ(all[cut]["notices"][0]["offset"], 75);
  EXPECT_THAT(all[text]["error"].get<std::string>(), HasSubstr("no thread-trace header"));
  EXPECT_EQ(all[good]["waves"].size(), 3U);
}

TEST_F(Command, LostDataIsReportedBrieflyAndIsNoFailure) {
  Trace trace(Generation::kGfx11);
  for (int i = 0; i < 25; ++i) trace.loss();
  const test::Outcome outcome = run_aqlprof({"decode", save("lossy.att", trace.bytes())});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("25 lost data"));
  EXPECT_THAT(outcome.err, HasSubstr("15 more notices"));
}

TEST_F(Command, NamesStayText) {
  const std::string odd = save("a\"\033[2J\xff.att", three_waves().bytes());
  const std::string timeline = folder.path() / "timeline.json";
  EXPECT_THAT(run_aqlprof({"decode", odd}).out, testing::Not(HasSubstr("\033")));
  EXPECT_TRUE(json::accept(run_aqlprof({"decode", odd, "--json", "--timeline", timeline}).out));
  EXPECT_TRUE(json::accept(test::read_file(timeline)));
}

TEST_F(Command, UnknownGpusAreRefusedByName) {
  const test::Outcome outcome = run_aqlprof({"decode", good, "--gpu", "gfx1299"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("gfx1299"));
}

TEST_F(Command, TheTimelineHasATrackForEachSimdAndOneForOccupancy) {
  const std::string file = folder.path() / "timeline.json";
  ASSERT_EQ(run_aqlprof({"decode", good, "--timeline", file}).code, 0);

  const json timeline = json::parse(test::read_file(file));
  std::map<int, std::string> tracks, rows;
  std::vector<std::tuple<std::string, std::string, double, double>> waves;
  std::vector<std::pair<double, int>> occupancy;
  for (const json& event : timeline.at("traceEvents")) {
    const int pid = event.at("pid"), tid = event.at("tid");
    if (event.at("name") == "process_name") tracks[pid] = event.at("args").at("name");
    if (event.at("name") == "thread_name") rows[tid] = event.at("args").at("name");
    if (event.at("ph") == "X")
      waves.emplace_back(tracks.at(pid), rows.at(tid), event.at("ts"), event.at("dur"));
    if (event.at("ph") == "C") {
      EXPECT_EQ(tracks.at(pid), "occupancy (" + good + ")");
      occupancy.emplace_back(event.at("ts"), event.at("args").at("waves"));
    }
  }
  const std::string in_file = " (" + good + ")";
  EXPECT_EQ(tracks.size(), 3U);
  EXPECT_EQ(waves, (decltype(waves){{"CU 1 SIMD 0" + in_file, "slot 0", 1, 1},
                                    {"CU 0 SIMD 2" + in_file, "slot 0", 2, 1.5},
                                    {"CU 1 SIMD 0" + in_file, "slot 1", 1.5, 2}}));
  EXPECT_EQ(occupancy, (decltype(occupancy){{0, 0}, {1, 1}, {1.5, 2}, {2, 1}, {2, 2}, {3.5, 1}, {3.5, 0}}));
}

TEST_F(Command, TheTimelineNeverReplacesATrace) {
  const std::string other = save("other.bin", three_waves().bytes());
  for (const std::string& victim : {good, other}) {
    const test::Outcome outcome = run_aqlprof({"decode", "--timeline", victim, other});
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite"));
    EXPECT_EQ(test::read_file(victim).size(), three_waves().bytes().size());
  }
}

TEST_F(Command, TheTimelineIsWholeThoughNobodyReadsTheTerminal) {
  const std::string lossy = save("lossy.att", Trace(Generation::kGfx11).loss().bytes());
  for (const std::string streams : {"2>&-", ">&4 2>&4"}) {
    const test::TempDir out;
    const std::string script =
        R"(cd "$1"; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; "$0" decode "$2" --timeline t )";
    EXPECT_EQ(test::run({"sh", "-c", script + streams, AQLPROF_COMMAND, out.path(), lossy}).code, 0)
        << streams;
    EXPECT_EQ(json::parse(test::read_file(out.path() / "t"))["traceEvents"].back()["name"], "lost_data");
  }
}

TEST_F(Command, AFullDiskIsAFailure) {
  const test::Outcome outcome = run_aqlprof({"decode", good, "--timeline", "/dev/full"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

}  // namespace
}  // namespace aqlprof::decode
