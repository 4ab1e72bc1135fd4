// The writers, given records that are not dispatches.

#include <cmath>
#include <nlohmann/json.hpp>

#include "profiler/results/fixture.h"
#include "profiler/writers/writers.h"

namespace aqlprof::test {
namespace {

using nlohmann::json;

class Tracks : public ReportTest {
 protected:
  // Two spans that overlap on one thread, one on another, and two samples of which one is undefined.
  std::string written_by(results::Sink& sink) {
    results::Results results{.runs = {make_run({})}, .names = {"hipMemcpy", "step"}};
    const results::Device& device = results.devices.emplace_back(
        results::Device{.run = &results.runs[0],
                        .agent = &results.runs[0].agents[1],
                        .label = "Agent 1",
                        .time_zero = 5000,
                        .columns = {{.quantity = {.name = "SQ_WAVES", .unit = "waves"}, .requested = true}}});
    sink.add_span({device, {"Thread", 7}, "call", results.names[0], 0, 6000, 500});
    sink.add_sample({device, 0, 6100, 12});
    sink.add_span({device, {"Thread", 7}, "range", results.names[1], 1, 5000, 3000});
    sink.add_sample({device, 0, 6200, NAN});
    sink.add_span({device, {"Thread", 8}, "call", results.names[0], 0, 6000, 250});
    sink.finish(results);
    output_.commit();
    return read_file(output_.path());
  }

  OutputFile output_{dir_.path() / "file"};
};

TEST_F(Tracks, TheTimelineHasRowsForSpansAndCountersForSamples) {
  EXPECT_EQ(json::parse(written_by(*writers::timeline_json(output_)))["traceEvents"], json::parse(R"x([
    {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "Thread 7"}},
    {"ph": "X", "name": "hipMemcpy", "pid": 1, "tid": 1, "cat": "call", "ts": 1, "dur": 0.5},
    {"ph": "C", "name": "SQ_WAVES", "pid": 1, "ts": 1.1, "args": {"waves": 12}},
    {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "Thread 7"}},
    {"ph": "X", "name": "step", "pid": 1, "tid": 2, "cat": "range", "ts": 0, "dur": 3},
    {"ph": "M", "name": "thread_name", "pid": 1, "tid": 3, "args": {"name": "Thread 8"}},
    {"ph": "X", "name": "hipMemcpy", "pid": 1, "tid": 3, "cat": "call", "ts": 1, "dur": 0.25},
    {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "Agent 1: Some GPU (simulated)"}}])x"));
}

TEST_F(Tracks, TheJsonListsEachKindApart) {
  const json results = json::parse(written_by(*writers::results_json(output_)));
  EXPECT_EQ(results["dispatches"], json::array());
  ASSERT_EQ(results["spans"].size(), 3U);
  EXPECT_EQ(results["spans"][1], json::parse(R"(
    {"gpu": 0, "track": "Thread 7", "category": "range", "name": "step", "start": 5000, "end": 8000})"));
  EXPECT_EQ(results["timed_samples"], json::parse(R"([
    {"gpu": 0, "counter": "SQ_WAVES", "time": 6100, "value": 12},
    {"gpu": 0, "counter": "SQ_WAVES", "time": 6200, "value": null}])"));
}

TEST_F(Tracks, ThePageHasALaneForEachTrack) {
  const results::Statistics statistics;
  EXPECT_THAT(written_by(*writers::html_page(output_, statistics)),
              AllOf(HasSubstr(R"("track":"Thread 7","gaps":[0,1000],"lengths":[3000,500],"kernels":[1,0])"),
                    HasSubstr(R"("track":"Thread 8","gaps":[1000])"),
                    HasSubstr(R"("short_names":["hipMemcpy","step"])")));
}

}  // namespace
}  // namespace aqlprof::test
