#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "profiler/results/fixture.h"

namespace aqlprof::test {
namespace {

using nlohmann::json;

class Files : public ReportTest {
 protected:
  void save_three_dispatches() {
    save(make_run({"GRBM_COUNT", "HITS_PER_MISS"}));
    process(1, {"GRBM_COUNT", "TCC_HIT", "TCC_MISS"})
        .add({.symbol = "_Z5scaleIfEvPT_i.kd", .value = 3, .duration = 1000})
        .add({.symbol = "_Z5scaleIfEvPT_i.kd", .value = 0, .duration = 4000})
        .add({.symbol = "idle.kd", .duration = 20, .selected = false});
  }

  // The lines after the heading.
  std::string body(const std::string& ending) const {
    const std::string text = file(ending);
    return text.substr(text.find('\n') + 1);
  }

  std::string heading(const std::string& ending) const {
    const std::string text = file(ending);
    return text.substr(0, text.find('\n'));
  }
};

TEST_F(Files, CounterCollectionHasRocprofv3sColumnsAndNumbers) {
  save_three_dispatches();
  write();
  EXPECT_EQ(
      heading("_counter_collection.csv"),
      R"("Correlation_Id","Dispatch_Id","Agent_Id","Queue_Id","Process_Id","Thread_Id","Grid_Size",)"
      R"("Kernel_Id","Kernel_Name","Workgroup_Size","LDS_Block_Size","Scratch_Size","VGPR_Count",)"
      R"("Accum_VGPR_Count","SGPR_Count","Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp")");
  const std::string shared =
      R"x("Agent 1",1,100,77,2048,1,"void scale<float>(float*, int)",256,1024,16,128,0,32)x";
  EXPECT_EQ(body("_counter_collection.csv"),
            fmt::format("1,1,{0},\"GRBM_COUNT\",3.000000,5000,6000\n"
                        "1,1,{0},\"HITS_PER_MISS\",1.000000,5000,6000\n"
                        "2,2,{0},\"GRBM_COUNT\",0.00000000e+00,6500,10500\n"
                        "2,2,{0},\"HITS_PER_MISS\",0.00000000e+00,6500,10500\n",
                        shared));
}

TEST_F(Files, KernelTraceAndStatisticsCoverUnselectedDispatchesToo) {
  save_three_dispatches();
  write();
  EXPECT_EQ(std::ranges::count(heading("_kernel_trace.csv"), ','), 21);
  EXPECT_THAT(
      body("_kernel_trace.csv"),
      testing::EndsWith("\n\"KERNEL_DISPATCH\",\"Agent 1\",1,0,77,3,2,\"idle\",3,11000,11020,1024,16,128,0,"
                        "32,128,2,1,1024,2,1\n"));
  EXPECT_EQ(file("_kernel_stats.csv"),
            R"x("Name","Calls","TotalDurationNs","AverageNs","Percentage","MinNs","MaxNs","StdDev"
"void scale<float>(float*, int)",2,5000,2500.000000,99.60,1000,4000,2121.320344
"idle",1,20,20.000000,0.3984,20,20,0.00000000e+00
)x");
}

TEST_F(Files, AgentInfoListsCpusAndMarksSimulatedGpus) {
  save_three_dispatches();
  write();
  EXPECT_EQ(std::ranges::count(file("_agent_info.csv"), ','), 3 * 52);
  EXPECT_THAT(body("_agent_info.csv"), testing::StartsWith("0,0,\"CPU\",8,0,"));
  EXPECT_THAT(body("_agent_info.csv"), HasSubstr("\n3,1,\"GPU\","));
  EXPECT_THAT(body("_agent_info.csv"),
              testing::EndsWith(",\"gfx90a\",\"AMD\",\"Some GPU (simulated)\",\"\"\n"));
}

TEST_F(Files, FollowTheFormOfNamesAndAgents) {
  using results::AgentIndex;
  using results::NameForm;
  for (const auto& [form, index, name, agent] :
       {std::tuple{NameForm::kMangled, AgentIndex::kAbsolute, ",\"_Z1fv.kd\",", "\"Agent 3\""},
        {NameForm::kTruncated, AgentIndex::kTypeRelative, ",\"f\",", "\"GPU 0\""}}) {
    results::Run run = make_run({});
    run.name_form = form;
    run.agent_index = index;
    save(run);
    process(1, {}).add({"_Z1fv.kd"});
    write();
    EXPECT_THAT(body("_kernel_trace.csv"), AllOf(HasSubstr(name), HasSubstr(agent)));
  }
}

TEST_F(Files, NoRowsMeansNoFileNotEvenAnOldOne) {
  save_three_dispatches();
  const auto old = write().totals.files.at(0);
  save(make_run({}));
  process(1, {}).add({});
  EXPECT_THAT(write().totals.files, Not(testing::Contains(old)));
  EXPECT_FALSE(exists(old));

  dir_.write(old, "the user's own");
  write();
  EXPECT_EQ(file("_counter_collection.csv"), "the user's own");
}

TEST_F(Files, JsonGivesEverySampleItsCoordinates) {
  save(make_run({"HITS_PER_MISS"}, 2, "gfx942"));
  process(1, {"TCC_HIT"}).add({.value = 100, .slope = 1});
  process(2, {"TCC_MISS"}).add({.value = 0});
  write();
  const json results = json::parse(file("_results.json"));
  EXPECT_EQ(results["format"], "aqlprof-results");
  EXPECT_EQ(results["version"], 1);
  EXPECT_EQ(results["simulated"], true);
  const json& values = results["dispatches"][0]["counters"];
  EXPECT_EQ(values["HITS_PER_MISS"],
            json::parse(R"({"value": null, "samples": [null], "origin": "simulated"})"));

  const json& hits = results["gpus"][0]["counters"]["TCC_HIT"];
  EXPECT_EQ(hits["requested"], false);
  const auto recorded = records::record_files(results::pass_folder(records_, 1));
  records::RecordReader reader(recorded.at(0));
  reader.next();
  const auto samples = std::get<records::Layout>(*reader.next()).samples;
  ASSERT_EQ(hits["coordinates"].size(), samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    const metrics::Coordinates& place = samples.at(values["TCC_HIT"]["samples"][i].get<size_t>() - 100).place;
    EXPECT_EQ(hits["coordinates"][i]["XCC"], place[metrics::kXcc]);
    EXPECT_EQ(hits["coordinates"][i]["INSTANCE"], place[metrics::kInstance]);
  }
}

TEST_F(Files, TimelineHasSlicesAndCounterTracks) {
  save_three_dispatches();
  write();
  const json timeline = json::parse(file("_timeline.json"));
  std::vector<std::string> events;
  for (const json& event : timeline["traceEvents"]) {
    const std::string name = event["name"];
    const json& first_argument = event["args"].front();
    if (event["ph"] == "X") events.push_back(fmt::format("{}+{}", event["ts"].dump(), event["dur"].dump()));
    if (event["ph"] == "C")
      events.push_back(fmt::format("{} {}={}", event["ts"].dump(), name, first_argument.dump()));
    if (event["ph"] == "M") events.push_back(first_argument);
  }
  EXPECT_THAT(events, ElementsAre("Queue 1", "0.0+1.0", "0.0 GRBM_COUNT=3", "1.0 GRBM_COUNT=0",
                                  "0.0 HITS_PER_MISS=1", "1.0 HITS_PER_MISS=0", "1.5+4.0", "1.5 GRBM_COUNT=0",
                                  "5.5 GRBM_COUNT=0", "6.0+0.02", "Agent 1: Some GPU (simulated)"));
  EXPECT_EQ(timeline["otherData"]["simulated"], true);
}

TEST_F(Files, TerminalShowsTimeOccupancyAndMeans) {
  save_three_dispatches();
  EXPECT_EQ(write_outputs(dir_.path(), {.summary = true}).terminal, R"(
Summary of kernel dispatches (simulated)

Kernel                          Calls  Total (ns)  Mean (ns)  Share (%)  Min (ns)  Max (ns)  Std dev (ns)
void scale<float>(float*, int)      2       5,000    2,500.0      99.60     1,000     4,000       2,121.3
idle                                1          20       20.0       0.40        20        20           0.0

3 dispatches on a simulated GPU; occupancy is theoretical, counters are means per dispatch

Kernel                          Calls    Total     Mean  Occupancy  Limited by  GRBM_COUNT  HITS_PER_MISS (ratio)
void scale<float>(float*, int)      2  5.00 us  2.50 us        50%  VGPRs              1.5                      1
idle                                1    20 ns    20 ns        50%  VGPRs                -                      -

)");
}

TEST_F(Files, SimulatedValuesSayWhereTheyComeFrom) {
  results::Run run = make_run({"SQ_WAVES", "HITS_PER_MISS", "GRBM_COUNT", "Bytes=SQ_WAVES*2"});
  run.executed = true;
  run.agents.back().origins = {
      {"SQ:4", "counted"}, {"TCC:17", "counted"}, {"TCC:19", "estimated"}, {"GRBM:0", "not modelled"}};
  save(run);
  process(1, {"SQ_WAVES", "TCC_HIT", "TCC_MISS", "GRBM_COUNT"}).add({});
  EXPECT_THAT(write().terminal,
              AllOf(HasSubstr("times are estimated"),
                    testing::ContainsRegex("\n +.counted. +.estimated. +.not modelled. +.counted.\nk ")));
  const json results = json::parse(file("_results.json"));
  EXPECT_EQ(results["gpus"][0]["counters"]["HITS_PER_MISS"]["origin"], "estimated");
  EXPECT_EQ(results["dispatches"][0]["counters"]["GRBM_COUNT"]["origin"], "not modelled");
}

TEST_F(Files, TerminalScalesSizes) {
  results::Run run = make_run({"MOVED"});
  run.definitions.push_back({.name = "MOVED", .formula = "GRBM_COUNT", .unit = "KiB", .targets = {"gfx90a"}});
  save(run);
  process(1, {"GRBM_COUNT"}).add({.value = 1536});
  EXPECT_THAT(write().terminal, testing::ContainsRegex(" MOVED\nk .* 1.50 MiB\n"));
}

TEST_F(Files, SeparateRunsAreNotAveraged) {
  for (const auto& [name, value] : {std::pair{"before", 10U}, {"after", 2U}}) {
    records_ = results::records_folder(dir_.path() / name);
    save(make_run({"GRBM_COUNT"}));
    process(1, {"GRBM_COUNT"}).add({.value = value, .duration = 100 * value});
  }
  EXPECT_THAT(write().terminal, testing::ContainsRegex("\nk .*before +1 .* 10\nk .*after +1 .* 2\n"));
  EXPECT_THAT(file("_kernel_stats.csv"), AllOf(HasSubstr("before: k\",1,1000,1000.000000,100.00,"),
                                               HasSubstr("after: k\",1,200,200.000000,100.00,")));
}

TEST_F(Files, TerminalSaysUndefinedAndOnlySaysSimulatedIfItWas) {
  results::Run run = make_run({"HITS_PER_MISS"});
  run.simulated = false;
  save(run);
  process(1, {"TCC_HIT", "TCC_MISS"}).add({.value = 0});
  EXPECT_THAT(write().terminal, AllOf(HasSubstr(" undefined\n"), Not(HasSubstr("simulated"))));
  EXPECT_THAT(file("_agent_info.csv"), Not(HasSubstr("simulated")));
}

TEST_F(Files, AnAwkwardNameStaysText) {
  results::Run run = make_run({"GRBM_COUNT"});
  run.command = {"./app\xff"};
  save(run);
  process(1, {"GRBM_COUNT"}).add({"=a,\"b\"</script>\x1b[2J\n\xff\xc2\x9b\xc3\xa9"});
  const std::string decoded = "=a,\"b\"</script>\x1b[2J\n\\xff\xc2\x9b\xc3\xa9";
  EXPECT_THAT(write().terminal, HasSubstr("=a,\"b\"</script>\\x1b[2J\\x0a\\xff\\xc2\\x9b\xc3\xa9  "));
  for (const char* csv : {"_counter_collection.csv", "_kernel_trace.csv", "_kernel_stats.csv"}) {
    EXPECT_THAT(file(csv), HasSubstr("\"'=a,\"\"b\"\"</script>\x1b[2J\n\\xff\xc2\x9b\xc3\xa9\","));
  }
  EXPECT_EQ(json::parse(file("_results.json"))["dispatches"][0]["kernel"], decoded);
  EXPECT_EQ(json::parse(file("_timeline.json"))["traceEvents"][1]["name"], decoded);
  EXPECT_THAT(file(".html"), Not(HasSubstr("\"</script>")));
}

TEST_F(Files, AFullDiskIsAnErrorForEveryFile) {
  save_three_dispatches();
  for (const std::string ending : {"_counter_collection.csv", "_kernel_trace.csv", "_kernel_stats.csv",
                                   "_agent_info.csv", "_results.json", "_timeline.json", ".html"}) {
    const auto path = dir_.path() / ("out" + ending);
    remove(path);
    create_symlink("/dev/full", path);
    EXPECT_EQ(failure(), "cannot write " + path.string() + ": No space left on device");
    remove(path);
  }
}

TEST_F(Files, AFailedWriteLeavesNoShortFile) {
  save_three_dispatches();
  const Outcome outcome = run({"prlimit", "--fsize=2000", AQLPROF_COMMAND, "report", dir_.path()});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("report.html: File too large"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir_.path()), {}), 1);
}

TEST_F(Files, EarlierFilesStayUntilAllNewOnesAreWhole) {
  save_three_dispatches();
  dir_.write("out_counter_collection.csv", "earlier");
  create_symlink("/dev/full", dir_.path() / "out_timeline.json");
  EXPECT_THAT(failure(), HasSubstr("No space left"));
  EXPECT_EQ(file("_counter_collection.csv"), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir_.path()), {}), 3);
}

TEST_F(Files, AreWrittenThoughNobodyReadsTheTerminal) {
  save_three_dispatches();
  const std::string report = "\"$0\" report -f json -o \"$1\"/out.html \"$1\" ";
  const std::string pipe_without_reader = "mkfifo \"$1\"/pipe; exec 3<>\"$1\"/pipe 4>\"$1\"/pipe 3<&-; ";
  for (const std::string& script : {report + "2>&-", pipe_without_reader + report + ">&4 2>&4"}) {
    remove(dir_.path() / "out_results.json");
    EXPECT_EQ(run({"sh", "-c", script, AQLPROF_COMMAND, dir_.path()}).code, 0) << script;
    EXPECT_EQ(json::parse(file("_results.json"))["dispatches"].size(), 3U);
  }
}

}  // namespace
}  // namespace aqlprof::test
