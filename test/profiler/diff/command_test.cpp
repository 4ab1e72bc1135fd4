#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "profiler/results/saved_run.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// The made-up gfx90a has 8 samples of SQ_WAVES, so a launch's value of 100 is 800 waves.
class Diff : public ::testing::Test {
 protected:
  std::filesystem::path save(const std::string& prefix, const std::vector<Launch>& launches) {
    const auto records = results::records_folder(folder.path() / prefix);
    ++saved.started;
    results::save_run(records, saved);
    RecordedProcess process(records, saved, 1, saved.agents.back().requests);
    for (const Launch& launch : launches) process.add(launch);
    return process.path();
  }

  void save_values(const std::string& side, std::initializer_list<uint64_t> values) {
    std::vector<Launch> launches;
    for (const uint64_t value : values) launches.push_back({.value = value});
    save(side + "/r", launches);
  }

  Outcome diff(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(),
                     {"env", "-C", folder.path(), AQLPROF_COMMAND, "diff", "before", "after"});
    return run(arguments);
  }

  int gate(const std::string& condition) const { return diff({"--fail-if", condition}).code; }

  TempDir folder;
  results::Run saved = make_run({"SQ_WAVES"});
};

TEST_F(Diff, TheExitCodeSaysWhetherAConditionHolds) {
  save_values("before", {100, 100});
  save_values("after", {105, 105, 105});
  const std::pair<const char*, int> cases[] = {{"SQ_WAVES > +4.9%", 1},
                                               {"SQ_WAVES > +5%", 0},
                                               {"SQ_WAVES >= +5%", 1},
                                               {" sq_waves>4 % ", 1},
                                               {"SQ_WAVES < -1%", 0},
                                               {"SQ_WAVES != 0%", 1},
                                               {"SQ_WAVES == +40", 1},
                                               {"SQ_WAVES > +40", 0},
                                               {"SQ_WAVES > 839", 1},
                                               {"SQ_WAVES > 840", 0},
                                               {"total(SQ_WAVES) > +57%", 1},
                                               {"total(SQ_WAVES) > +58%", 0},
                                               {"calls > +0", 1},
                                               {"time != +0", 0},
                                               {"vgprs > 64", 1},
                                               {"FETCH_SIZE > +5%", 2},
                                               {"SQ_WAVES", 2},
                                               {"SQ_WAVES > ", 2},
                                               {"SQ_WAVES => 1", 2},
                                               {"SQ_WAVES > 1,5%", 2},
                                               {"SQ_WAVES < 5%", 2},
                                               {"SQ_WAVES > --5", 2},
                                               {"SQ_WAVES > nan", 2},
                                               {"occupancy > 50%", 2},
                                               {"> 5", 2}};
  for (const auto& [condition, code] : cases) EXPECT_EQ(gate(condition), code) << condition;
  EXPECT_EQ(diff().code, 0);
  const Outcome both = diff({"--fail-if", "SQ_WAVE > 1", "--fail-if", "SQ_WAVES > +1%"});
  EXPECT_EQ(both.code, 1);
  EXPECT_THAT(both.out, AllOf(HasSubstr("did you mean SQ_WAVES"),
                              HasSubstr("k: SQ_WAVES went from 800 to 840, +5.0%")));
}

TEST_F(Diff, NoiseIsNoChangeUnlessCountsAreExact) {
  for (const bool executed : {false, true}) {
    saved.executed = executed;
    remove_all(folder.path() / "before");
    remove_all(folder.path() / "after");
    save_values("before", {80, 100, 120});
    save_values("after", {90, 110, 130});
    const Outcome outcome = diff({"--fail-if", "SQ_WAVES > +5%"});
    EXPECT_EQ(outcome.code, executed ? 1 : 0);
    EXPECT_THAT(outcome.out, ContainsRegex(std::string(R"(800 +±160 +880 +±160 +\+10\.0% +)") +
                                           (executed ? "up" : "within the noise of 45")));
  }
}

TEST_F(Diff, ARiseFromZeroIsPastEveryPercentage) {
  save_values("before", {0});
  save_values("after", {1});
  EXPECT_EQ(gate("SQ_WAVES > +1000%"), 1);
  EXPECT_THAT(diff().out, HasSubstr("+8  up? noise unknown"));
}

TEST_F(Diff, KernelsAreMatchedByNameOrAsTold) {
  save("before/r", {{.symbol = "_Z5naivePf.kd", .value = 4}});
  save("after/r", {{.symbol = "_Z5tiledPf.kd", .value = 2}});
  const Outcome none = diff();
  EXPECT_EQ(none.code, 2);
  EXPECT_THAT(none.out,
              AllOf(HasSubstr("New kernels\n  tiled(float*): 1 call"),
                    HasSubstr("Missing kernels\n  naive(float*)"), HasSubstr("no kernel matches; --match")));
  const Outcome paired = diff({"--match", "naive = tiled", "--fail-if", "SQ_WAVES == -50%"});
  EXPECT_EQ(paired.code, 1);
  EXPECT_THAT(paired.out, AllOf(HasSubstr("tiled(float*), was naive(float*)"), Not(HasSubstr("Missing"))));
  EXPECT_THAT(diff({"--match", "tiled=naive"}).err, HasSubstr("has no kernel"));

  saved.name_form = results::NameForm::kMangled;
  save("after/r", {{.symbol = "_Z5naivePf.kd", .value = 4}, {.symbol = "fresh.kd", .value = 9}});
  EXPECT_EQ(gate("SQ_WAVES > +0"), 0);
  EXPECT_EQ(gate("SQ_WAVES > 50"), 1);
  EXPECT_EQ(diff({"--fail-if", "SQ_WAVES > 50", "--kernel-exclude-regex", "^fr"}).code, 0);
}

TEST_F(Diff, WhatIsMissingOrDamagedPassesNoGate) {
  const std::string condition = "SQ_WAVES > +5%";
  EXPECT_EQ(gate(condition), 2);
  save("before/r", {{}, {.symbol = "other.kd"}});
  save("after/r", {{}, {.symbol = "other.kd", .selected = false}});
  EXPECT_THAT(diff({"--fail-if", condition}).out, HasSubstr("other: SQ_WAVES was not collected in after"));
  EXPECT_EQ(gate(condition), 2);

  const auto file = save("after/r", {{}, {.symbol = "other.kd"}});
  EXPECT_EQ(gate(condition), 0);
  std::ofstream(file.parent_path() / "7-1.records") << "this is no record file";
  EXPECT_EQ(gate(condition), 2);

  saved.shortfalls = {{1, true, "the program exited with code 3"}};
  save_values("after", {1});
  EXPECT_EQ(gate(condition), 2);
  saved.shortfalls = {};
  saved.simulated = false;
  save_values("after", {1});
  EXPECT_THAT(diff({"--fail-if", condition}).out, HasSubstr("differ in --sim or --execute"));
  EXPECT_EQ(gate(condition), 2);
}

TEST_F(Diff, ACounterThatIsNotModelledPassesNoGate) {
  saved.executed = true;
  saved.agents.back().origins = {{"SQ:4", "not modelled"}};
  save_values("before", {0});
  save_values("after", {0});
  const Outcome outcome = diff({"--fail-if", "SQ_WAVES > +0"});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.out, HasSubstr("not modelled: SQ_WAVES"));
}

TEST_F(Diff, OfSeveralRunsOfOneCommandTheLatestCounts) {
  save_values("before", {100});
  save("after/z", {{.value = 300}});
  save("after/a", {{.value = 100}});
  EXPECT_EQ(gate("SQ_WAVES != +0"), 0);
  EXPECT_THAT(diff().out, HasSubstr("after/z is left out, as after/a is a later run"));
}

TEST_F(Diff, EveryFormatHasTheFiguresAndKeepsNamesText) {
  const std::string name = "<b>a|b*\x1b";
  save("before/r", {{.symbol = name, .value = 1}, {.symbol = name, .value = 3}});
  save("after/r", {{.symbol = name, .value = 300}, {.symbol = name, .value = 302}, {.symbol = "fresh"}});
  const auto json = nlohmann::json::parse(diff({"--json", "--fail-if", "calls > 1"}).out);
  EXPECT_EQ(json.at("version"), 1);
  EXPECT_EQ(json.at("outcome"), "fail");
  EXPECT_EQ(json.at("new").at(0).at("name"), "fresh");
  EXPECT_EQ(json.at("kernels").at(0).at("name"), name);
  const auto& waves = json.at("kernels").at(0).at("values").at("SQ_WAVES");
  EXPECT_EQ(waves.at("before").at("mean"), 16);
  EXPECT_EQ(waves.at("percent"), 14950);
  EXPECT_EQ(waves.at("verdict"), "changed");

  EXPECT_THAT(diff().out, HasSubstr("<b>a|b*\\x1b"));
  EXPECT_THAT(diff({"-f", "Markdown"}).out,
              AllOf(HasSubstr(R"(### \<b\>a\|b\*\\x1b)"), HasSubstr("| **+14950.0%** | up |")));
  EXPECT_EQ(diff({"-o", "page.html"}).code, 0);
  EXPECT_THAT(read_file(folder.path() / "page.html"),
              AllOf(HasSubstr("&lt;b&gt;a|b"), Not(HasSubstr("<b>")), HasSubstr("<td>+14950.0%")));
  EXPECT_EQ(diff({"-f", "pdf"}).code, 2);
}

}  // namespace
}  // namespace aqlprof::test
