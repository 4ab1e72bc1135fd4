// The page in headless Chromium. use_page.js works the controls, and this file judges what it saw.

#include <unistd.h>

#include <sstream>

#include "profiler/decode/traces.h"
#include "profiler/results/fixture.h"

namespace aqlprof::test {
namespace {

const std::string kMarkup = "</script><img src=x onerror=\"window.ran=1\"><!--<script>";

std::string uri_decoded(const std::string& text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); i += text[i] == '%' ? 3 : 1) {
    decoded += text[i] == '%' ? static_cast<char>(std::stoi(text.substr(i + 1, 2), nullptr, 16)) : text[i];
  }
  return decoded;
}

class Page : public ReportTest {
 protected:
  void save_two_ranks() {
    decode::Trace trace(decode::Generation::kGfx9);
    trace.start({.slot = 0}).wait(1024).start({.slot = 1}).instruction(5).instruction(5).instruction(5);
    const decode::Bytes bytes =
        trace.instruction(1).wait(1024).end({.slot = 0}).wait(1024).end({.slot = 1}).bytes();
    dir_.write("one.att", std::string(bytes.begin(), bytes.end()));

    results::Run run = make_run({"HITS_PER_MISS"}, 2, "gfx942");
    run.command = {"./app", kMarkup};
    for (const uint32_t rank : {0, 1}) {
      run.rank = rank;
      records_ = results::records_folder(dir_.path() / std::to_string(rank));
      save(run);
      process(1, {"TCC_HIT"})
          .add({.symbol = kMarkup,
                .value = 100,
                .duration = 3000,
                .trace = rank == 0 ? "one.att" : "lost.att"})
          .add({.symbol = "slow", .value = 9 + 2 * rank, .duration = 15000, .queue = 2})
          .add({.symbol = "idle", .value = 0, .duration = 1000})
          .add({.symbol = "idle", .value = 0, .duration = 1000});
      process(2, {"TCC_MISS"})
          .add({.symbol = kMarkup, .value = 50})
          .add({.symbol = "slow", .value = 1})
          .add({.symbol = "idle", .value = 0})
          .add({.symbol = "idle", .value = 0});
    }
  }

  std::map<std::string, std::string> use_page() {
    write();
    const auto page = dir_.write(
        "used.html", file(".html") + "<script>" + read_file(SOURCE_DIR "/use_page.js") + "</script>");
    std::vector<std::string> command = {"chromium",
                                        "--headless",
                                        "--disable-gpu",
                                        "--disable-quic",
                                        "--no-first-run",
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-sync",
                                        "--host-resolver-rules=MAP * ~NOTFOUND",
                                        "--window-size=1280,900",
                                        "--user-data-dir=" + (dir_.path() / "profile").string(),
                                        "--dump-dom",
                                        "file://" + page.string()};
    if (geteuid() == 0) command.emplace_back("--no-sandbox");
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.code, 0) << outcome.err;

    std::map<std::string, std::string> seen;
    std::istringstream lines(outcome.out);
    for (std::string line; std::getline(lines, line);) {
      const size_t colon = line.find(":%20");
      if (colon != std::string::npos)
        seen[uri_decoded(line.substr(0, colon))] = uri_decoded(line.substr(colon + 4));
    }
    return seen;
  }
};

TEST_F(Page, ShowsAndSortsTheResults) {
  if (run({"sh", "-c", "command -v chromium"}).code != 0) GTEST_SKIP() << "chromium is not on the PATH";
  save_two_ranks();
  auto seen = use_page();
  ASSERT_EQ(seen["error"], "");

  EXPECT_EQ(seen["banner"], "Simulated GPU.");
  EXPECT_EQ(seen["facts"], "8 | 3 | 40.00 µs | gfx942 | 2 | 2");
  EXPECT_EQ(seen["sections"],
            "Kernels by time | Metrics | Timeline | Counters across the GPU | Thread traces");
  EXPECT_THAT(seen["notices"], testing::MatchesRegex("cannot show the trace .*/lost.att: .*No such file.*"));
  EXPECT_EQ(seen["markup"], "0 | 3 | nothing ran");
  EXPECT_EQ(seen["requests"], "0");

  EXPECT_EQ(seen["kernels"], "slow | " + kMarkup + " | idle");
  EXPECT_EQ(seen["first kernel"],
            "slow | 2 | 30.00 µs | 75.0% | 15.00 µs | 15.00 µs | 15.00 µs | 50% | VGPRs");
  EXPECT_EQ(seen["units"], "ratio");
  EXPECT_EQ(seen["descending"], "10 | 2 | undefined");
  EXPECT_EQ(seen["ascending"], "2 | 10 | undefined");
  EXPECT_EQ(seen["sorted by"], "ascending");
  EXPECT_EQ(seen["highest"], "2 | 11 | undefined");
  EXPECT_EQ(seen["calls of rank 1"], "1 | 1 | 2");
  EXPECT_EQ(seen["found"], "slow");

  EXPECT_EQ(seen["timeline is painted"], "true");
  EXPECT_EQ(seen["zoomed"], "Showing 10.75 µs of 21.50 µs.");
  EXPECT_EQ(seen["stepped"], "Rank 0, Agent 1, queue 1: 3.00 µs from 0 ns, " + kMarkup);

  EXPECT_THAT(seen["maps"], testing::MatchesRegex("TCC_HIT.*gfx942 . TCC_MISS.*gfx942"));
  EXPECT_EQ(seen["cells"], "128");
  EXPECT_THAT(seen["last cell"], testing::StartsWith("XCC 7, Channel 15: 1"));
  EXPECT_EQ(seen["even scale"], "1 everywhere");
  EXPECT_EQ(seen["scale from zero"], "01 | highest: 0.0% above the mean");

  EXPECT_EQ(seen["trace"],
            "Waves in flight2 waves, at most 2 at once | Instruction mix4 issued on the traced SIMDs");
  EXPECT_EQ(seen["mix"], "valu375.0% | salu125.0%");
  EXPECT_EQ(seen["levels"], "2");
}

}  // namespace
}  // namespace aqlprof::test
