#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "profiler/decode/instruction_stats.h"
#include "profiler/decode/wave_tokens.h"
#include "support/process.h"

namespace aqlprof::decode {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using W = WaveTokens;

class Paths : public testing::TestWithParam<Generation> {
 protected:
  void SetUp() override {
    if (!exists(paths_code(GetParam()))) GTEST_SKIP() << "the kernel compiler does not know this GPU";
    tokens_.emplace(GetParam());
  }

  WaveTokens& wave() { return *tokens_; }
  bool is_gfx9() const { return GetParam() == Generation::kGfx9; }

  void follow(const Bytes& bytes) {
    Program program(files);
    Listener listener;
    InstructionStats stats;
    PathListener* const listeners[] = {&stats};
    PathDecoder paths(program, listener, listeners, options);
    paths.decoder().feed(bytes);
    paths.decoder().finish();
    losses = stats.losses();
    costs.clear();
    for (const FunctionStats& function : stats.functions(program)) {
      for (const InstructionRow& row : function.rows) {
        if (row.text.starts_with("s_delay_alu")) {
          EXPECT_EQ(row.cost, Cost{});
        } else {
          costs[function.symbol].push_back(row.cost);
        }
      }
    }
  }
  void follow() { follow(wave().trace.bytes()); }

  std::vector<std::uint64_t> hits(const std::string& symbol) {
    std::vector<std::uint64_t> all;
    for (const Cost& cost : costs[symbol]) all.push_back(cost.hits);
    return all;
  }

  std::string saved_trace() {
    const Bytes bytes = wave().trace.bytes();
    return folder.write("out_1_shader_engine_3_1.att", std::string(bytes.begin(), bytes.end()));
  }

  std::vector<CodeFile> files = {{paths_code(GetParam())}};
  FollowOptions options;
  std::map<std::string, std::vector<Cost>> costs;
  std::vector<std::string> losses;
  test::TempDir folder;

 private:
  std::optional<WaveTokens> tokens_;
};

INSTANTIATE_TEST_SUITE_P(, Paths, testing::ValuesIn(kGenerations),
                         [](const auto& info) { return name_of(info.param); });

TEST_P(Paths, FollowsLoopsAndCalls) {
  wave().looping(3).looping(2000);
  follow();
  EXPECT_THAT(losses, IsEmpty());
  EXPECT_THAT(hits("looping"), ElementsAre(2, 2, 2003, 2003, 2003, 2, 2, 2));
  EXPECT_THAT(hits("helper"), ElementsAre(2, 2));
}

TEST_P(Paths, RecognisesALongWaveBeforeItEnds) {
  wave().looping(1000);
  follow();
  EXPECT_THAT(hits("looping"), ElementsAre(1, 1, 1000, 1000, 1000, 1, 1, 1));
}

TEST_P(Paths, KeepsWavesApart) {
  wave().start("looping").prologue().turn(false).slot = 7;
  wave().start("first_twin").step(W::kValu).slot = 0;
  wave().turn(true).slot = 7;
  wave().end().slot = 0;
  wave().epilogue().trace.wave({.cu = 1}, 100);
  follow();
  EXPECT_THAT(losses, IsEmpty());
  EXPECT_THAT(hits("looping"), ElementsAre(1, 1, 2, 2, 2, 1, 1, 1));
  EXPECT_THAT(hits("first_twin"), ElementsAre(1, 1));
}

TEST_P(Paths, TimesAsRocprofv3Does) {
  wave().start("looping").wait(96).step(W::kSmem).wait(196).immediate();
  wave().wait(20).stall().wait(36).turn(true).epilogue();
  follow();
  // The load issues in cycle 100, the wait ends in 300, and the move is ready in 320 and issues in 360.
  const std::uint64_t busy = is_gfx9() ? 4 : 1;
  EXPECT_EQ(costs["looping"][0], (Cost{1, busy, 0, 100}));
  EXPECT_EQ(costs["looping"][1], (Cost{1, 200, is_gfx9() ? 200U : 199U, 0}));
  EXPECT_EQ(costs["looping"][2], (Cost{1, 40 + busy, 40, 20 - busy}));
}

TEST_P(Paths, TellsABarrierFromTheWaitAfterIt) {
  const bool may_have_release = is_gfx9() || GetParam() == Generation::kGfx12;
  wave().start("meeting").barrier().wait(100).immediate().step(W::kValu).step(W::kSalu).end();
  wave().start("meeting").barrier().wait(100);
  if (may_have_release) wave().immediate();
  wave().immediate().step(W::kValu).step(W::kSalu).end();
  follow();
  EXPECT_THAT(losses, IsEmpty());
  EXPECT_THAT(hits("meeting"), testing::Each(2));
  EXPECT_GE(costs["meeting"][GetParam() == Generation::kGfx12 ? 1 : 0].latency, 100);
}

TEST_P(Paths, BearsWithTheHardwaresHabits) {
  wave().start("looping").prologue();
  wave().immediate().step(W::kSalu).step(W::kTaken);     // no lane is active
  wave().step(W::kSalu).step(W::kValu).step(W::kTaken);  // one unit reports before the other
  wave().step(W::kValu).step(W::kReplay).step(W::kSalu).step(W::kNotTaken);
  wave().step(W::kJump).step(W::kLds).address(wave().address_of("helper"));  // the address is late
  wave().step(W::kJump).step(W::kStore).end().address(wave().return_address());
  follow();
  EXPECT_THAT(losses, IsEmpty());
  EXPECT_THAT(hits("looping"), ElementsAre(1, 1, 3, 3, 3, 1, 1, 1));
}

TEST_P(Paths, LeavesOutATrapHandler) {
  wave().start("looping").prologue().step(W::kTrap).step(W::kLds).step(W::kSmem).wait(1000).step(W::kReturn);
  wave().address(wave().address_of("looping") + 12).turn(true).epilogue();
  follow();
  EXPECT_THAT(losses, IsEmpty());
  EXPECT_THAT(hits("looping"), testing::Each(1));
  EXPECT_LE(costs["looping"][2].idle, 4);
}

TEST_P(Paths, SaysWhereAJumpIsLost) {
  wave()
      .start("looping")
      .prologue()
      .turn(true)
      .step(W::kJump)
      .step(W::kLds)
      .step(W::kJump)
      .step(W::kStore)
      .end();
  wave().looping(1);
  follow();
  EXPECT_THAT(losses, ElementsAre(AllOf(HasSubstr("1 wave at looping+0x1"), HasSubstr("(s_swappc_b64"),
                                        HasSubstr("does not give the target"))));
  EXPECT_THAT(hits("looping"), ElementsAre(2, 2, 2, 2, 2, 2, 1, 1));
}

TEST_P(Paths, FindsThePathAgainAfterUnknownCode) {
  wave().start("looping").prologue().turn(true).step(W::kJump).address(0x5000).step(W::kValu).step(W::kJump);
  wave().address(wave().return_address()).step(W::kStore).end();
  follow();
  EXPECT_THAT(losses,
              ElementsAre(AllOf(HasSubstr("went to 0x5000"), HasSubstr("2 instructions are left out"))));
  EXPECT_THAT(hits("looping"), testing::Each(1));
}

TEST_P(Paths, DoesNotGuessAcrossAGap) {
  wave().start("looping").prologue().turn(false).trace.loss();
  wave().turn(true).epilogue();
  follow();
  EXPECT_THAT(losses, ElementsAre(AllOf(HasSubstr("at looping+0xc"), HasSubstr("dropped tokens"))));
  EXPECT_THAT(hits("looping"), ElementsAre(1, 1, 1, 1, 1, 0, 1, 1));
}

TEST_P(Paths, NoticesTheWrongCode) {
  wave().load(1).start("looping").prologue().step(W::kLds).step(W::kLds).end();
  follow();
  EXPECT_THAT(losses,
              ElementsAre(AllOf(HasSubstr("at looping+0xc (v_mov_b32"), HasSubstr("an LDS access here"))));
  EXPECT_THAT(hits("looping"), ElementsAre(1, 1, 0, 0, 0, 0, 0, 0));

  files = {{paths_code(is_gfx9() ? Generation::kGfx10 : Generation::kGfx9)}};
  follow();
  EXPECT_THAT(losses, ElementsAre(HasSubstr("the trace is of a " + name_of(GetParam()))));
  EXPECT_THAT(costs, IsEmpty());
}

TEST_P(Paths, TakesTheCodeObjectThatTheMarkersName) {
  wave().load(5).looping(1);
  files = {{"absent", 4}, {paths_code(GetParam()), 5}};
  follow();
  EXPECT_THAT(hits("looping"), testing::Each(1));
  files.pop_back();
  follow();
  EXPECT_THAT(losses, ElementsAre(HasSubstr("code object 5, which was not given")));
  EXPECT_EQ(CodeFile::named("a/out_gfx942_code_object_id_12.out").id, 12);
  EXPECT_EQ(CodeFile::named("code_object_id_1/k.co").id, std::nullopt);
}

TEST_P(Paths, ChoosesAKernelByItsSteps) {
  wave().start(0).prologue().turn(false).start(0).step(W::kValu).end();
  follow();
  EXPECT_THAT(hits("looping"), ElementsAre(1, 1, 1, 1, 1, 0, 0, 0));
  EXPECT_THAT(losses,
              ElementsAre(AllOf(HasSubstr("first_twin"), HasSubstr("second_twin"), HasSubstr("--kernel"))));
  options.kernel = "second_twin";
  follow();
  EXPECT_THAT(hits("second_twin"), ElementsAre(1, 1));
}

TEST_P(Paths, SurvivesDamage) {
  wave().load(1).looping(200).start("meeting").barrier().immediate().step(W::kValu).step(W::kSalu).end();
  std::mt19937 random(1);
  size_t lost = 0;
  for (int round = 0; round < 100; ++round) {
    Bytes bytes = wave().trace.bytes();
    for (int i = 0; i <= round % 8; ++i) bytes[8 + random() % (bytes.size() - 8)] = random();
    follow(bytes);
    lost += losses.size();
    for (const Cost& cost : costs["looping"]) ASSERT_LE(cost.stall, cost.latency) << round;
  }
  EXPECT_GT(lost, 0);
}

TEST_P(Paths, TheCommandWritesStatisticsAndTheViewersFolder) {
  wave().load(1).looping(2).looping(1);
  const auto at = [&](const char* name) { return (folder.path() / name).string(); };
  const test::Outcome outcome =
      test::run_aqlprof({"decode", saved_trace(), "--code", files[0].path, "--stats", at("s.csv"), "--issues",
                         at("i.csv"), "--viewer", at("ui")});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("in cycles of 2 waves"), HasSubstr("Hottest source lines"),
                                 HasSubstr("s_cbranch_scc1 .Lagain")));

  const std::uint64_t entry = wave().address_of("looping") - W::kBase;
  const std::string stats = test::read_file(at("s.csv"));
  EXPECT_THAT(stats, testing::StartsWith(fmt::format(
                         R"("CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source")"
                         "\n1,{},\"; looping\",0,0,0,0,\"looping\"\n",
                         entry)));
  EXPECT_THAT(stats, testing::ContainsRegex(R"("v_mov_b32_e32 v0, 1",3,[0-9,]+"/.*/paths.S:[0-9]+")"));
  EXPECT_THAT(test::read_file(at("i.csv")), HasSubstr(fmt::format("\n3,0,0,1,{},8,8,", entry + 8)));

  const auto json = [&](const std::string& name) {
    return nlohmann::json::parse(test::read_file(at("ui/") + name));
  };
  const nlohmann::json entry_of_wave = json("filenames.json")["wave_filenames"]["3"]["0"]["0"]["1"];
  const nlohmann::json second = json(entry_of_wave[0])["wave"];
  std::map<int, std::string> lines;
  const nlohmann::json code = json("code.json")["code"];
  for (const nlohmann::json& row : code) lines[row[2]] = row[0];
  ASSERT_EQ(second["instructions"].size(), 10);
  EXPECT_EQ(lines[second["instructions"][2][4]], "v_mov_b32_e32 v0, 1");
  EXPECT_EQ(second["instructions"][2][1], 6);
  int64_t time = second["begin"];
  for (const nlohmann::json& state : second["timeline"]) time += state[1].get<int64_t>();
  EXPECT_EQ(time, entry_of_wave[2]);
  const nlohmann::json occupancy = json("occupancy.json");
  EXPECT_EQ(occupancy["3"].size(), 4);
  EXPECT_EQ(occupancy["dispatches"][occupancy["3"][3][5].dump()], "looping");
  EXPECT_THAT(json("snapshots.json").dump(), HasSubstr(R"("paths.S":"source_0_paths.S")"));
}

TEST_P(Paths, TheCommandSaysWhatIsWrong) {
  wave().load(1).start("looping").step(W::kLds).end();
  const std::string trace = saved_trace();
  const std::string code = folder.write("k.co", test::read_file(files[0].path));
  for (const auto& [arguments, complaint] : std::map<std::vector<std::string>, std::string>{
           {{"--code", code}, "lost the path of 1 wave at looping+0x0"},
           {{"--code", trace}, "cannot read the code object"},
           {{"--code", code, "--stats", code}, "would overwrite the code object"},
           {{"--stats", "s.csv"}, "--code"}}) {
    std::vector<std::string> command = {"decode", trace};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const test::Outcome outcome = test::run_aqlprof(command);
    EXPECT_NE(outcome.code, 0);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST(CounterSamples, ReachTheJson) {
  Trace trace(Generation::kGfx9);
  trace.wait(40).token(64, 0xE | 3 << 6 | 1 << 10 | 1 << 12 | 2 << 25 | 3UL << 38 | 8191UL << 51);
  const Bytes bytes = trace.bytes();
  const test::TempDir folder;
  const std::string file = folder.write("a.att", std::string(bytes.begin(), bytes.end()));
  EXPECT_EQ(nlohmann::json::parse(test::run_aqlprof({"decode", file, "--json"}).out)[file]["counter_samples"]
                .dump(),
            R"([{"cu":3,"first":4,"time":40,"values":[1,2,3,8191]}])");
}

}  // namespace
}  // namespace aqlprof::decode
