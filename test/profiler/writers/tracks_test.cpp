// The writers, given records that are not dispatches.

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "profiler/results/feed.h"
#include "profiler/results/fixture.h"
#include "profiler/writers/lanes.h"
#include "profiler/writers/writers.h"

namespace aqlprof::test {
namespace {

using nlohmann::json;

class Spans : public ReportTest {
 protected:
  void SetUp() override {
    save(make_run({"GRBM_COUNT"}));
    RecordedProcess traced = process(1, {"GRBM_COUNT"});
    add_traced_step(traced);
  }
};

TEST_F(Spans, EachFamilyHasRocprofv3sFile) {
  write();
  const std::string calls =
      R"("Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp")";
  EXPECT_EQ(file("_hip_api_trace.csv"), calls + R"(
"HIP_RUNTIME_API_EXT","hipLaunchKernel",100,77,2,2000,3000
"HIP_RUNTIME_API_EXT","hipMemcpy",100,77,4,6500,9000
)");
  EXPECT_EQ(file("_hsa_api_trace.csv"), calls + R"(
"HSA_CORE_API","hsa_signal_store_screlease",100,77,3,2200,2400
)");
  EXPECT_EQ(file("_marker_api_trace.csv"), calls + R"(
"MARKER_CORE_RANGE_API","'=done, ""at last""",100,77,5,9500,9500
"MARKER_CORE_RANGE_API","step",100,77,1,1000,10000
"MARKER_CORE_RANGE_API","epoch",100,77,6,9700,12000
)");
  EXPECT_EQ(file("_memory_copy_trace.csv"),
            R"("Kind","Direction","Stream_Id","Source_Agent_Id","Destination_Agent_Id","Correlation_Id",)"
            R"("Start_Timestamp","End_Timestamp"
"MEMORY_COPY","MEMORY_COPY_HOST_TO_DEVICE",3,"Agent 0","Agent 1",4,7000,8500
)");
  EXPECT_EQ(file("_memory_allocation_trace.csv"),
            R"("Kind","Operation","Agent_Id","Allocation_Size","Address","Correlation_Id",)"
            R"("Start_Timestamp","End_Timestamp"
"MEMORY_ALLOCATION","MEMORY_ALLOCATION_ALLOCATE","Agent 1",8192,"0x00007f0000001000",4,6600,6700
"MEMORY_ALLOCATION","MEMORY_ALLOCATION_FREE","",0,"0x00007f0000001000",4,8600,8800
)");
  EXPECT_THAT(file("_kernel_trace.csv"), HasSubstr(R"("Agent 1",1,3,77,1,1,"k",2,5000,6000,)"));
  EXPECT_THAT(file("_counter_collection.csv"), HasSubstr("\n2,1,\"Agent 1\","));
}

TEST_F(Spans, HaveStatisticsByNameAndByDomain) {
  EXPECT_THAT(write().terminal, testing::ContainsRegex("\nHIP_API +2 +3,500 +1,750.0 +19.66 "));
  EXPECT_THAT(file("_hip_api_stats.csv"), testing::EndsWith(R"(
"hipMemcpy",1,2500,2500.000000,71.43,2500,2500,0.00000000e+00
"hipLaunchKernel",1,1000,1000.000000,28.57,1000,1000,0.00000000e+00
)"));
  EXPECT_THAT(file("_domain_stats.csv"),
              HasSubstr("\n\"HIP_API\",2,3500,1750.000000,19.66,1000,2500,1060.660172\n"));
  EXPECT_EQ(std::ranges::count(file("_domain_stats.csv"), '\n'), 7);
  EXPECT_THAT(write_outputs(dir_.path(), {.summary_form = {.groups = {{"MEMORY_COPY"}}}}).terminal,
              HasSubstr("Summary of copies (simulated)\n\nDirection "));
}

TEST_F(Spans, NestInOneRowOfTheTimelineUnlessAnyThreadMayEndThem) {
  write();
  std::map<int, std::string> rows;
  std::vector<std::string> slices;
  const json timeline = json::parse(file("_timeline.json"));
  for (const json& event : timeline["traceEvents"]) {
    if (event["name"] == "thread_name") rows[event["tid"]] = event["args"]["name"];
    if (event["ph"] != "X" || event["cat"] == "allocation" || event["dur"] == 0) continue;
    slices.push_back(fmt::format("{} {}: {}", event["tid"].dump(), rows[event["tid"]], event["name"].dump()));
  }
  EXPECT_THAT(slices, ElementsAre(R"(1 Queue 1: "k")", R"(2 Thread 77: "hsa_signal_store_screlease")",
                                  R"(2 Thread 77: "hipLaunchKernel")",
                                  R"(4 Copies of stream 3: "MEMORY_COPY_HOST_TO_DEVICE")",
                                  R"(2 Thread 77: "hipMemcpy")", R"(2 Thread 77: "step")",
                                  R"(5 Ranges of thread 77: "epoch")"));
}

TEST_F(Spans, AreInTheJsonForOurScriptsAndForRocprofv3s) {
  write();
  const json results = json::parse(file("_results.json"));
  EXPECT_EQ(results["dispatches"][0]["range"], "step");
  EXPECT_EQ(results["spans"][3], json::parse(R"({"process": 0, "domain": "MEMORY_COPY", "thread": 77,
    "name": "MEMORY_COPY_HOST_TO_DEVICE", "correlation": 4, "parent": 0, "start": 7000, "end": 8500,
    "bytes": 4096, "stream": 3, "pageable": true, "from": "Agent 0", "to": "Agent 1"})"));

  const json& tool = results["rocprofiler-sdk-tool"].at(0);
  EXPECT_EQ(tool["metadata"]["pid"], 100);
  const json& call = tool["buffer_records"]["hip_api"].at(1);
  const json& domain = tool["strings"]["buffer_records"].at(call["kind"].get<size_t>());
  EXPECT_EQ(domain["kind"], "HIP_RUNTIME_API_EXT");
  EXPECT_EQ(domain["operations"].at(call["operation"].get<size_t>()), "hipMemcpy");
  EXPECT_EQ(tool["strings"]["marker_api"].at(1), json::parse(R"({"key": 1, "value": "step"})"));

  const json& counted = tool["callback_records"]["counter_collection"].at(0);
  const json& launch = counted["dispatch_data"]["dispatch_info"];
  EXPECT_EQ(launch, tool["buffer_records"]["kernel_dispatch"].at(0)["dispatch_info"]);
  EXPECT_EQ(launch["agent_id"], tool["agents"].at(1)["id"]);
  EXPECT_EQ(tool["kernel_symbols"].at(launch["kernel_id"].get<size_t>())["formatted_kernel_name"], "k");
  EXPECT_EQ(counted["records"], json::array({{{"counter_id", tool["counters"].at(0)["id"]}, {"value", 7}}}));
}

TEST_F(Spans, NeedNoDispatchAndGiveTheirPassItsTimes) {
  save(make_run({"GRBM_COUNT"}, 2));
  process(1, {"GRBM_COUNT"}, 50).wait_until(900).add({.value = 9});
  RecordedProcess traced = process(2, {});
  add_traced_step(traced);
  run_.command = {"./loader"};
  process(2, {}, 101).add_record(records::Span{.start = 1, .end = 2, .name = "hipInit"});
  write();
  EXPECT_THAT(file("_counter_collection.csv"), testing::EndsWith("\"GRBM_COUNT\",9.000000,5000,6000\n"));
  EXPECT_THAT(file("_hip_api_trace.csv"), HasSubstr("\"hipInit\",101,"));
}

// The values of each field of a message of Protocol Buffers: a number, or else bytes.
struct Proto {
  explicit Proto(std::string_view bytes) {
    const auto varint = [&] {
      uint64_t value = 0;
      for (int shift = 0;; shift += 7) {
        const auto byte = static_cast<uint8_t>(bytes.at(0));
        bytes.remove_prefix(1);
        value |= uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80) return value;
      }
    };
    while (!bytes.empty()) {
      const uint64_t key = varint();
      if (key % 8 == 0) {
        numbers[key / 8] = varint();
        continue;
      }
      const size_t size = key % 8 == 1 ? 8 : varint();
      texts[key / 8].emplace_back(bytes.substr(0, size));
      bytes.remove_prefix(size);
    }
  }
  std::string text(int field) { return texts[field].empty() ? "" : texts[field][0]; }
  Proto inner(int field) { return Proto(text(field)); }

  std::map<int, uint64_t> numbers;
  std::map<int, std::vector<std::string>> texts;
};

TEST_F(Spans, PerfettoGetsFlowsAndCounterTracks) {
  write_outputs(dir_.path(), {.prefix = dir_.path() / "out", .pftrace = true});
  std::map<uint64_t, std::string> tracks;
  std::map<uint64_t, std::string> names;
  std::map<std::string, std::vector<std::string>> flows;
  std::vector<std::string> counts;
  int open_slices = 0;
  Proto trace(file("_results.pftrace"));
  for (const std::string& bytes : trace.texts[1]) {
    Proto packet(bytes);
    Proto track = packet.inner(60);
    Proto name = packet.inner(12).inner(2);
    Proto event = packet.inner(11);
    tracks[track.numbers[1]] = track.text(2) + track.inner(4).text(5);
    names[name.numbers[1]] = name.text(2);
    const std::string where = fmt::format("at {} on {}", packet.numbers[8], tracks.at(event.numbers[11]));
    open_slices += event.numbers[9] == 1 ? 1 : event.numbers[9] == 2 ? -1 : 0;
    if (!event.text(47).empty()) flows[event.text(47)].push_back(names.at(event.numbers[10]) + ' ' + where);
    if (event.numbers[9] != 4) continue;
    double value = 0;
    event.text(44).copy(reinterpret_cast<char*>(&value), sizeof value);
    counts.push_back(fmt::format("{:g} {}", value, where));
  }
  std::erase_if(flows, [](const auto& flow) { return flow.second.size() == 1; });
  EXPECT_EQ(open_slices, 0);
  EXPECT_THAT(counts, ElementsAre("7 at 4000 on GRBM_COUNT", "0 at 5000 on GRBM_COUNT"));
  EXPECT_THAT(flows,
              ElementsAre(testing::Pair(testing::_, ElementsAre("k at 4000 on Queue 1",
                                                                "hipLaunchKernel at 1000 on Thread 77")),
                          testing::Pair(testing::_, ElementsAre(HasSubstr("at 6000 on Copies of stream 3"),
                                                                "hipMemcpy at 5500 on Thread 77"))));
}

class Samples : public ReportTest {
 protected:
  // The second is undefined.
  std::string written_by(results::Sink& sink) {
    results::Results results{.runs = {make_run({})}};
    results::Feed feed(results, {});
    const results::Run& run = results.runs[0];
    results::Device& device =
        feed.add_device(feed.add_process({.run = &run, .time_zero = 5000}, false), run.agents[1]);
    device.columns = {{.quantity = {.name = "SQ_WAVES", .unit = "waves"}, .requested = true}};
    sink.add_sample({device, 0, 6100, 12});
    sink.add_sample({device, 0, 6200, NAN});
    sink.finish(results);
    output_.commit();
    return read_file(output_.path());
  }

  OutputFile output_{dir_.path() / "file"};
};

TEST_F(Samples, AreCountersInTheTimeline) {
  EXPECT_EQ(json::parse(written_by(*writers::timeline_json(output_)))["traceEvents"], json::parse(R"x([
    {"ph": "C", "name": "SQ_WAVES", "pid": 1, "ts": 1.1, "args": {"waves": 12}},
    {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "Agent 1: Some GPU (simulated)"}}])x"));
}

TEST_F(Samples, AreListedInTheJson) {
  EXPECT_EQ(json::parse(written_by(*writers::results_json(output_)))["timed_samples"], json::parse(R"([
    {"gpu": 0, "counter": "SQ_WAVES", "time": 6100, "value": 12},
    {"gpu": 0, "counter": "SQ_WAVES", "time": 6200, "value": null}])"));
}

TEST_F(Samples, ArePlottedOnThePage) {
  const results::Statistics statistics;
  EXPECT_THAT(written_by(*writers::html_page(output_, statistics, {})),
              HasSubstr(R"({"gpu":0,"counter":0,"times":[1100],"values":[12]})"));
}

TEST(Lanes, ALongTimelineIsDrawnCoarserButLosesNothing) {
  const results::Process process;
  const std::string name;
  writers::Lanes lanes(4);
  for (size_t i = 0; i < 6; ++i)
    lanes.add({process, results::SpanKind::kHsaCore, name, i % 2, 10 * i, 1 + i % 2});
  const json lane =
      json::parse(json_object([&](JsonWriter& out) { lanes.write(out.key("lanes")); }))["lanes"].at(0);
  EXPECT_EQ(lane["gaps"], json({0, 20, 20}));
  EXPECT_EQ(lane["lengths"], json({12, 12, 12}));
  EXPECT_EQ(lane["names"], json({1, 1, 1}));
  EXPECT_EQ(lane["counts"], json({2, 2, 2}));
}

}  // namespace
}  // namespace aqlprof::test
