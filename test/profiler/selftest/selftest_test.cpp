// `aqlprof selftest` on simulated GPUs, and its judgement of results that are wrong.
#include <gmock/gmock.h>

#include "profiler/decode/traces.h"
#include "profiler/records/records.h"
#include "profiler/selftest/checks.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Selftest : public testing::Test {
 protected:
  Selftest() { create_directory(temporary_); }

  Outcome selftest(const std::string& chips, const std::string& command = AQLPROF_COMMAND) const {
    return run({"env", "TMPDIR=" + temporary_.string(), command, "selftest", "--sim", chips});
  }

  // A copy of the command and its libraries, somewhere else.
  std::filesystem::path moved_tree() const {
    std::filesystem::path tree = folder_.path() / "moved tree";
    create_directories(tree / "bin");
    std::filesystem::copy(AQLPROF_COMMAND, tree / "bin");
    using std::filesystem::copy_options;
    std::filesystem::copy(AQLPROF_LIB_DIR, tree / library_folder_,
                          copy_options::recursive | copy_options::copy_symlinks);
    return tree;
  }

  // With a shell script in place of the known launch.
  Outcome selftest_launching(const std::string& script) const {
    const std::filesystem::path tree = moved_tree();
    folder_.write(tree / library_folder_ / "aqlprof/aqlprof-known-launch",
                  "#!/usr/bin/env -S -u LD_PRELOAD sh\n" + script);
    return selftest("gfx90a", tree / "bin/aqlprof");
  }

  TempDir folder_;
  const std::filesystem::path temporary_ = folder_.path() / "tmp";
  const std::filesystem::path library_folder_ = std::filesystem::path(AQLPROF_LIB_DIR).filename();
};

class SelftestChip : public Selftest,
                     public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(SelftestChip, Passes) {
  const auto [chip, waves] = GetParam();
  const Outcome outcome = selftest(chip);
  if (outcome.out.find("does not offer the GPU") != std::string::npos && chip != std::string("gfx90a")) {
    GTEST_SKIP() << "this ROCR does not know " << chip;
  }
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("self-test, on a simulated GPU\n"), HasSubstr("libhsa-runtime64.so"),
                    HasSubstr(std::string("SQ_WAVES      ok: ") + waves),
                    HasSubstr(std::string("Thread trace  ok: ") + waves)));
  const bool streams = chip == std::string("gfx942") || chip == std::string("gfx1201");
  EXPECT_THAT(outcome.out,
              HasSubstr("SPM           " + (streams ? std::string("ok: ") + waves : "not available")));
  EXPECT_THAT(outcome.out,
              testing::EndsWith("\nVerdict: PASS (1 passed, 0 failed, 0 not tested) on a simulated "
                                "GPU, which says nothing about hardware\n"));
  EXPECT_TRUE(is_empty(temporary_));
}

TEST_P(SelftestChip, CountsKnownInstructionsIfKernelsAreExecuted) {
  const Outcome outcome = run({"env", "TMPDIR=" + temporary_.string(), AQLPROF_COMMAND, "selftest", "--sim",
                               GetParam().first, "--execute"});
  if (outcome.out.find("does not offer the GPU") != std::string::npos)
    GTEST_SKIP() << "this ROCR does not know the chip";
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out,
              HasSubstr("Instructions  ok: 11 SQ_INSTS_VALU, 7 SQ_INSTS_SALU, 3 SQ_INSTS_LDS for each wave"));
}

constexpr const char* kWave64 = "1024, 1, 22 waves";
constexpr const char* kWave32 = "2048, 2, 33 waves";
INSTANTIATE_TEST_SUITE_P(Families, SelftestChip,
                         testing::Values(std::pair{"gfx900", kWave64}, std::pair{"gfx90a", kWave64},
                                         std::pair{"gfx942", kWave64}, std::pair{"gfx1010", kWave32},
                                         std::pair{"gfx1030-harvested", kWave32},
                                         std::pair{"gfx1100", kWave32}, std::pair{"gfx1151", kWave32},
                                         std::pair{"gfx1201", kWave32}));

TEST_F(Selftest, NamesTheInstructionCountsThatAreWrong) {
  const auto gated = folder_.write("gated.json", R"({"base": "gfx1030", "power_level": "auto"})");
  EXPECT_THAT(
      run({"env", "TMPDIR=" + temporary_.string(), AQLPROF_COMMAND, "selftest", "--sim", gated, "--execute"})
          .out,
      HasSubstr("Instructions  FAILED: SQ_INSTS_VALU is 0, 0, 0, but 22528, 22, 363 ran"));
}

TEST_F(Selftest, FailsWhereCountersAreGatedAndKeepsTheEvidence) {
  const auto gated = folder_.write("gated.json", R"({"base": "gfx1030", "power_level": "auto"})");
  const Outcome outcome = selftest("gfx90a," + gated.string());
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("FAILED: 0, 0, 0 waves in 4 samples, but 2048, 2, 33 were launched"),
                    HasSubstr("echo profile_standard"), HasSubstr("Verdict: FAIL (1 passed, 1 failed"),
                    HasSubstr("are in " + temporary_.string())));
  EXPECT_FALSE(is_empty(temporary_));
}

TEST_F(Selftest, AnUnsupportedGpuIsNeitherAPassNorAFailure) {
  const Outcome alone = selftest("unsupported");
  EXPECT_EQ(alone.code, 1);
  EXPECT_THAT(alone.out, AllOf(HasSubstr("GPU 0 (gfx803)"), HasSubstr("Verdict: NOT TESTED")));
  const Outcome beside = selftest("unsupported,gfx90a");
  EXPECT_EQ(beside.code, 0);
  EXPECT_THAT(beside.out, HasSubstr("Verdict: PASS (1 passed, 0 failed, 1 not tested)"));
}

TEST_F(Selftest, LoadsNoLibraryFromTheCurrentFolder) {
  for (const char* name : {"libc.so.6", "libstdc++.so.6"}) folder_.write(name, "not a library");
  const Outcome outcome = run({"env", "-C", folder_.path(), AQLPROF_COMMAND, "selftest", "--sim", "gfx90a"});
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
}

TEST_F(Selftest, ALaunchThatDiesIsQuotedAndNotRepeated) {
  const Outcome outcome = selftest_launching("echo 'Memory access fault' >&2; kill -KILL $$");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("FAILED: the launch died: Killed\n"), HasSubstr("> Memory access fault"),
                    HasSubstr("SQ_WAVES      not run\n"), HasSubstr("Verdict: FAIL")));
}

TEST_F(Selftest, ALaunchThatIsNotProfiledFails) {
  const Outcome outcome = selftest_launching("exit 0");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("the tool never attached"), Not(HasSubstr("ok: "))));
}

// Results of the known launch on a gfx90a, as the tool would record them.
class Judgement : public testing::Test {
 protected:
  void add_dispatch(const std::vector<uint64_t>& values = {}, uint64_t end = 2) {
    writer_.add(records::Dispatch{.id = ++dispatches_, .start = 1, .end = end, .values = values});
  }

  void add_trace(uint64_t dispatch, uint32_t engine, const decode::Trace& trace) {
    const decode::Bytes bytes = trace.bytes();
    const std::string name = std::to_string(dispatch) + "-" + std::to_string(engine) + ".att";
    folder_.write(name, std::string(bytes.begin(), bytes.end()));
    writer_.add(records::TraceFile{.dispatch = dispatch, .engine = engine, .path = name});
  }

  void add_traced_dispatch(size_t waves) {
    decode::Trace trace(decode::Generation::kGfx9);
    for (size_t i = 0; i < waves; ++i) trace.start({}).end({});
    add_trace(dispatches_ + 1, 0, trace);
    add_dispatch();
  }

  std::string verdict(size_t check) const {
    const results::Agent gpu{.name = "gfx90a", .properties = {{"gfx_target_version", 90010}}};
    const selftest::Finding finding = selftest::kChecks.at(check).judge(gpu, folder_.path());
    return (finding.passed ? "ok: " : "failed: ") + finding.text;
  }

  TempDir folder_;
  records::RecordWriter writer_{folder_.path(), 1};
  uint64_t dispatches_ = 0;
};

TEST_F(Judgement, WantsEveryDispatchWithItsTimes) {
  add_dispatch();
  add_dispatch({}, 0);
  EXPECT_THAT([&] { verdict(0); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("2 of 3 dispatches")));
  add_dispatch();
  EXPECT_EQ(verdict(0), "failed: dispatch 2 started at 1 ns and ended at 0 ns");
}

TEST_F(Judgement, OneWaveTooManyFails) {
  add_dispatch({1000, 24});
  add_dispatch({1, 1});
  add_dispatch({11, 11});
  EXPECT_EQ(
      verdict(1),
      "failed: 1024, 2, 22 waves in 2 samples, but 1024, 1, 22 were launched\ndispatch 2, by sample: 1 1");
}

TEST_F(Judgement, AWaveMissingFromATraceFails) {
  for (const size_t waves : {1023, 1, 22}) add_traced_dispatch(waves);
  EXPECT_THAT(verdict(2), testing::StartsWith("failed: 1023, 1, 22 waves in 1 engine, but 1024, 1, 22"));
}

TEST_F(Judgement, ADamagedTraceFailsThoughItsWavesAddUp) {
  for (const size_t waves : {1024, 1, 22}) add_traced_dispatch(waves);
  EXPECT_EQ(verdict(2), "ok: 1024, 1, 22 waves in 1 engine, as launched");
  add_trace(3, 5, decode::Trace(decode::Generation::kGfx9).loss());
  EXPECT_THAT(verdict(2), AllOf(testing::StartsWith("failed: 1024, 1, 22 waves"),
                                HasSubstr("1 trace is damaged, the first in dispatch 3, engine 5: ")));
}

}  // namespace
}  // namespace aqlprof::test
