// The page in headless browsers. use_page.js works the controls, and this file judges what it saw.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "profiler/decode/traces.h"
#include "profiler/results/fixture.h"

namespace aqlprof::test {
namespace {

const std::string kMarkup = "</script><img src=x onerror=\"window.ran=1\"><!--<script>";

class Page : public ReportTest, public testing::WithParamInterface<const char*> {
 protected:
  void begin(const std::string& name, const results::Run& run) {
    records_ = results::records_folder(dir_.path() / name);
    save(run);
  }

  void write_page(const std::string& folder) {
    write_outputs(dir_.path() / folder, {.page = dir_.path() / (folder + ".html")});
  }

  void write_two_ranks() {
    decode::Trace trace(decode::Generation::kGfx9);
    trace.start({.slot = 0}).wait(1024).start({.slot = 1}).instruction(5).instruction(5).instruction(5);
    const decode::Bytes bytes =
        trace.instruction(1).wait(1024).end({.slot = 0}).wait(1024).end({.slot = 1}).bytes();

    results::Run run = make_run({"HITS_PER_MISS", "TCC_HIT_sum"}, 2, "gfx942");
    run.command = {"./app", kMarkup};
    run.executed = true;
    run.agents.back().origins = {{"TCC:17", "counted"}, {"TCC:19", "estimated"}};
    for (const uint32_t rank : {0, 1}) {
      run.rank = rank;
      begin("ranks/out_rank" + std::to_string(rank), run);
      process(1, {"TCC_HIT"})
          .add({.symbol = kMarkup,
                .value = 2000000,
                .duration = 3000,
                .trace = rank == 0 ? "one.att" : "lost.att"})
          .add({.symbol = "slow", .value = 9 + 2 * rank, .duration = 15000, .queue = 2})
          .add({.symbol = "idle", .value = 0, .duration = 1000})
          .add({.symbol = "idle", .value = 0, .duration = 1000});
      process(2, {"TCC_MISS"})
          .add({.symbol = kMarkup, .value = 1000000, .slope = 1})
          .add({.symbol = "slow", .value = 1})
          .add({.symbol = "idle", .value = 0, .slope = 1})
          .add({.symbol = "idle", .value = 0, .slope = 1});
    }
    dir_.write("ranks/one.att", std::string(bytes.begin(), bytes.end()));
    write_page("ranks");
  }

  // Many more dispatches than pixels, with one that is rare.
  void write_traced_crowd() {
    begin("traced/out", make_run({"GRBM_COUNT", "GPU_UTIL"}));
    RecordedProcess crowd = process(1, {"GRBM_COUNT", "GRBM_GUI_ACTIVE"});
    add_traced_step(crowd);
    crowd.wait_until(1'000'000'000);
    for (uint32_t i = 0; i < 6000; ++i) {
      if (i == 3001) crowd.add({.symbol = "needle", .value = 1234567, .duration = 100'001, .correlation = 2});
      crowd.add({.symbol = i % 2 == 0 ? "even" : "odd", .duration = 300'000, .correlation = 100 + i});
    }
    crowd.add({.symbol = "long" + std::string(400, 'g'), .correlation = 99});
    write_page("traced");
  }

  // Twelve launches that are each waited for, and no dispatch.
  void write_calls_alone() {
    results::Run run = make_run({});
    run.executed = true;
    begin("calls/out", run);
    RecordedProcess host = process(1, {});
    for (uint64_t call = 1; call <= 24; ++call) {
      host.add_record(records::Span{records::Domain::kHipRuntime, 77, call, 0, 1000 * call, 1000 * (call + 1),
                                    false, call % 2 == 1 ? "hipLaunchKernel" : "hipDeviceSynchronize"});
    }
    write_page("calls");
  }

  // Two runs, of which the second takes half the time. Every sample is 1,000.
  void write_analysed_runs() {
    std::vector<std::vector<std::string>> passes = {{"FETCH_SIZE"}, {"WRITE_SIZE"}};
    for (const char* type : {"F16", "F32", "F64"}) {
      std::vector<std::string>& pass = passes.emplace_back();
      for (const char* kind : {"ADD", "MUL", "TRANS", "FMA", "MFMA_MOPS"}) {
        pass.push_back(fmt::format("SQ_INSTS_VALU_{}_{}", kind, type));
      }
    }
    passes.push_back({"SQ_INSTS_VALU_MFMA_MOPS_BF16", "SQ_INSTS_VALU_MFMA_MOPS_I8"});
    std::vector<std::string> all;
    for (const auto& pass : passes) all.insert(all.end(), pass.begin(), pass.end());
    results::Run run = make_run(all, passes.size());
    run.executed = true;
    for (const uint64_t duration : {20000, 10000}) {
      ++run.started;
      begin("analysed/" + std::to_string(duration), run);
      for (size_t pass = 1; pass <= passes.size(); ++pass) {
        process(pass, passes[pass - 1]).add({.value = 1000, .duration = duration});
      }
    }
    write_page("analysed");

    // The tests of `run --att` show that traced code reaches the page in this form.
    std::string page = read_file(dir_.path() / "analysed.html");
    dir_.write("analysed.html", page.insert(page.find("\"lanes\":"), R"x("code": {
      "files": [{"path": "/src/app.hip", "lines": {"6": "// <b>copy</b>", "7": "x = in[i];", "8": "out[i] = x;"}}],
      "functions": [{"name": "k", "rows": [[256, "global_load_dword", 0, 7, 4, 20, 4, 0],
        [264, "s_waitcnt", 0, 8, 4, 900, 900, 0], [268, "global_store_dword", 0, 8, 4, 30, 10, 2],
        [276, "s_endpgm", null, null, 4, 16, 0, 0]]}]},)x"));
  }

  std::map<std::string, std::string> use_pages() {
    dir_.write("elsewhere.html", "<!DOCTYPE html>");
    dir_.write("index.html", "<!DOCTYPE html><meta charset=utf-8><body><script src=use_page.js></script>");
    dir_.write("use_page.js", read_file(SOURCE_DIR "/use_page.js"));
    const Outcome outcome = run({"python3", SOURCE_DIR "/browse.py", GetParam(), dir_.path()});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }
};

TEST_P(Page, ShowsTheResults) {
  if (run({"sh", "-c", "command -v $0", GetParam()}).code != 0)
    GTEST_SKIP() << GetParam() << " is not on the PATH";
  write_two_ranks();
  write_traced_crowd();
  write_analysed_runs();
  write_calls_alone();
  auto seen = use_pages();
  EXPECT_EQ(seen["error"], "");
  EXPECT_THAT(seen["notices"], testing::MatchesRegex("cannot show the trace .*/lost.att: .*No such file.*"));

  const std::map<std::string, std::string> expected = {
      {"banner", "Simulated GPU."},
      {"facts", "8 | 3 | 40.00 µs | gfx942 | 2 | 2"},
      {"sections",
       "Findings | Kernels by time | Metrics | Timeline | Counters across the GPU | Thread traces"},
      {"markup", "0 | 3 | nothing ran"},
      {"requests", "0"},

      {"kernels", "slow | " + kMarkup + " | idle"},
      {"first kernel", "slow | 2 | 30.00 µs | 75.0% | 15.00 µs | 15.00 µs | 15.00 µs | 50% | VGPRs"},
      {"units", "ratio, estimated | requests, counted"},
      {"descending", "10 | 2 | 0"},
      {"ascending", "0 | 2 | 10"},
      {"sorted by", "ascending"},
      {"highest", "0 | 2 | 11"},
      {"sums", "– | 2,560"},
      {"calls of rank 1", "1 | 1 | 2"},
      {"facts of rank 1", "4 | 3 | 20.00 µs | gfx942 | 2 | 1"},
      {"found", "slow"},

      {"maps", "TCC_HITrequests, counted, gfx942 | TCC_MISSrequests, estimated, gfx942"},
      {"cells", "128"},
      {"even map", "1 everywhere"},
      {"cell by keys", "XCC 1, Channel 1: 1 requests"},
      {"nearly flat map", "Busiest: XCC 7, Channel 15, 0.0% above the mean | 0"},
      {"uneven map", "Busiest: XCC 7, Channel 15, 100.0% above the mean | 100"},

      {"trace", "Waves in flight2 waves, at most 2 at once | Instruction mix4 issued on the traced SIMDs"},
      {"mix", "valu375.0% | salu125.0%"},
      {"levels", "2"},

      {"agrees after going back", "true"},
      {"drawn after no width", "true"},
      {"drawn after not displayed", "true"},
      {"page fits", "true"},
      {"pinned column leaves room", "true"},
      {"glossary", "GRBM_COUNT | GPU_UTIL"},
      {"long name opens", "true"},
      {"out of the keyboard's reach", "0"},

      {"named in the crowd", "even"},
      {"picked",
       "needle | Lane=Agent 1, queue 1 | Start=1,901,799,500 ns | Duration=100,001 ns | Correlation=2 | "
       "Made by=hipLaunchKernel in thread 77 | Dispatch=3003 | Stream=0 | Grid=1024 × 2 × 1 | "
       "Workgroup=128 × 2 × 1 | VGPRs, AGPRs, SGPRs=128, 0, 32 | LDS=600 B | Scratch=16 B | Occupancy=50.0% "
       "| "
       "GRBM_COUNT=1,234,567 cycles, simulated | GPU_UTIL=100 percent, simulated | "
       "GRBM_GUI_ACTIVE=1,234,567 cycles, simulated"},
      {"picked after zooming", "needle"},
      {"in view after zooming", "true"},
      {"zoomed", "Showing 1.40 s of 2.80 s."},
      {"step", "step | Lane=Thread 77 | Start=0 ns | Duration=9,000 ns | Correlation=1"},
      {"hipMemcpy", "hipMemcpy | Lane=Thread 77 | Start=5,500 ns | Duration=2,500 ns | Correlation=4"},
      {"HOST_TO",
       "MEMORY_COPY_HOST_TO_DEVICE | Lane=Copies of stream 3 | Start=6,000 ns | Duration=1,500 ns | "
       "Correlation=4 | Made by=hipMemcpy in thread 77 | Size=4 KiB"},

      {"wall time", "Wall time: 24.00 µs, 1 finding | A wait after every launch"},
      {"its parts", "Host waiting for the GPU=12.00 µs (50.0%) | Host launching=12.00 µs (50.0%)"},
      {"findings of kernels are hidden", "true"},

      {"facts of two runs", "1 / 1 | 1 / 1 | 20.00 µs / 10.00 µs"},
      {"changes", "duration | 20.00 us | 10.00 us | -50.0%"},
      {"finding", "Spills to scratch memory"},
      {"roofline", "1 roof | below it"},
      {"hottest line", "app.hip:8 | 930 | 910 | out[i] = x;"},
      {"its instructions", "s_waitcnt | global_store_dword"},
      {"instructions of the line above", "global_load_dword"},
  };
  EXPECT_THAT(seen["memory"], testing::ContainsRegex("[0-9.]+ [KM]iB read, [0-9.]+ [KM]iB written"));
  for (const auto& [name, text] : expected) EXPECT_EQ(seen[name], text) << name;
}

INSTANTIATE_TEST_SUITE_P(In, Page, testing::Values("chromium", "firefox"),
                         [](const auto& browser) { return browser.param; });

}  // namespace
}  // namespace aqlprof::test
