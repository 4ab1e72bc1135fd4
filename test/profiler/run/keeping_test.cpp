// Which files a run replaces and removes, and which of them a report takes.
#include "profiler/run/fixture.h"

namespace aqlprof::test {
namespace {

class Keeping : public CommandTest {
 protected:
  std::string files() const { return shell("find out -type f | sort | xargs cksum").out; }

  // What the report says, and its number of rows.
  std::pair<std::string, size_t> report(const std::string& folders = "out") const {
    const Outcome outcome = shell("aqlprof report -f csv -o page.html " + folders);
    return {outcome.out + outcome.err, rows("page_kernel_trace.csv").size()};
  }

  void run_ranks(const std::string& ranks, const std::string& variables,
                 const std::string& name = "r") const {
    succeeds(shell("for rank in " + ranks + "; do OMPI_COMM_WORLD_RANK=$rank " + variables +
                   " aqlprof run --sim gfx90a -d out -o " + name + " -- app launch 1 || exit; done"));
  }
};

TEST_F(Keeping, TheUsersOwnFilesStay) {
  const Lines own = {"out/r_records/pass_word.txt", "out/r_records/pass_1/notes",
                     "out/r_records/unfinished_work/a", "out/r_mine.att"};
  for (const std::string& name : own) shell("f=" + name + "; mkdir -p $(dirname $f); echo mine >$f");
  succeeds(profile("--att --att-buffer-size 1M -- app launch 1"));
  succeeds(profile("-- app launch 1"));
  EXPECT_EQ(profile("-- true").code, 1);
  for (const std::string& name : own) EXPECT_EQ(text_of(name), "mine\n") << name;

  folder.write("out/r_records/run.json", R"({"patient": 7})");
  const std::string before = files();
  EXPECT_THAT(profile("-- touch started").err, HasSubstr("It is left as it is"));
  EXPECT_FALSE(exists("started"));
  EXPECT_EQ(files(), before);
}

TEST_F(Keeping, ARunThatProfilesNothingChangesNothing) {
  succeeds(profile("--pmc SQ_WAVES --att --att-buffer-size 1M -- app launch"));
  const std::string before = files();
  for (const char* program : {"sh -c 'ap launch'", "true", "app launch 0"}) {
    profile(std::string("--pmc GRBM_COUNT -- ") + program);
    EXPECT_EQ(files(), before) << program;
  }
}

TEST_F(Keeping, ARunThatFailsOrIsKilledLiesBesideOneThatSucceeded) {
  succeeds(profile("--pmc SQ_WAVES -- app launch 3"));
  EXPECT_THAT(profile("--pmc SQ_WAVES -- app end 2 5").err, HasSubstr("stay until a run succeeds"));
  EXPECT_EQ(exact_waves(rows()), 3);
  EXPECT_THAT(report("out/r_records/unfinished_*"), ::testing::Pair(HasSubstr("was ended by signal"), 5));

  shell(profiling("-- sh -c 'app launch 4; kill -KILL $PPID'") + "; rm -r tmp/*");
  EXPECT_THAT(report(), ::testing::Pair(HasSubstr("is of an unfinished run"), 3));
  succeeds(profile("--pmc SQ_WAVES -- app launch 2"));
  EXPECT_EQ(shell("ls -A out/r_records").out, "pass_1\nrun.json\n");
}

TEST_F(Keeping, AFailedRunReplacesAFailedOne) {
  profile("--pmc SQ_WAVES -- app end 0 5");
  profile("--pmc SQ_WAVES -- app end 0 2");
  EXPECT_EQ(exact_waves(rows()), 2);
}

TEST_F(Keeping, PassesOfAnotherCommandWaitUntilAllHaveRun) {
  succeeds(profile(kTwoPasses + " --pass 1 -- app launch 3"));
  EXPECT_THAT(succeeds(profile(kTwoPasses + " --pass 2 -- app launch 2")), HasSubstr("until all 2 passes"));
  EXPECT_THAT(rows(), SizeIs(15));
  succeeds(profile(kTwoPasses + " --pass 1 -- app launch 2"));
  EXPECT_THAT(rows(), SizeIs(12));
  EXPECT_EQ(shell("ls -A out/r_records").out, "pass_1\npass_2\nrun.json\n");
}

TEST_F(Keeping, OfTwoRunsAtOnceTheSecondIsRefusedUnlessItIsAnotherPass) {
  const auto inside = [&](const std::string& outer, const std::string& inner) {
    folder.write("job", "app launch 2; test -e busy && exit; touch busy; unset LD_PRELOAD HSA_TOOLS_LIB; " +
                            profiling(inner + " -- sh job") + "; rm busy");
    return succeeds(profile(outer + " -- sh job"));
  };
  EXPECT_THAT(inside("--pmc SQ_WAVES", "--pmc SQ_WAVES"),
              HasSubstr("another aqlprof is writing out/r_records"));
  EXPECT_EQ(exact_waves(rows()), 2);
  EXPECT_THAT(inside(kTwoPasses + " --pass 1", kTwoPasses + " --pass 2"), Not(HasSubstr("another aqlprof")));
  EXPECT_THAT(rows(), SizeIs(12));
}

TEST_F(Keeping, NothingStaleStaysUnlessTheUserHasChangedIt) {
  succeeds(profile("--att --att-buffer-size 1M --kernel-trace -f csv json -- app launch 2"));
  succeeds(shell("echo note >>out/r_results.json; " + profiling("--pmc SQ_WAVES -- app launch 1")));
  EXPECT_EQ(shell("ls -A out").out,
            "r_agent_info.csv\nr_counter_collection.csv\nr_records\nr_results.json\n");
}

TEST_F(Keeping, AReportIsOfTheLatestJob) {
  for (const char* name : {"r", "%rank%/r"}) {
    run_ranks("0 1 2 3", "OMPI_COMM_WORLD_SIZE=4", name);
    run_ranks("0 1", "OMPI_COMM_WORLD_SIZE=2", name);
    EXPECT_THAT(report(), ::testing::Pair(HasSubstr("ranks 2-3 are of an earlier job"), 2)) << name;
    run_ranks("1", "OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=next", name);
    EXPECT_THAT(report(), ::testing::Pair(HasSubstr("rank 0 of 2 are missing"), 1)) << name;
    remove_all(folder.path() / "out");
  }
}

TEST_F(Keeping, AReportAddsUpRanksButNotSeparateRuns) {
  run_ranks("0 1", "OMPI_COMM_WORLD_SIZE=2", "job");
  succeeds(profile("-- app launch 5"));
  EXPECT_THAT(report().first, AllOf(::testing::ContainsRegex("first +out/job +2 "),
                                    ::testing::ContainsRegex("first +out/r +3 ")));
}

TEST_F(Keeping, AReportFollowsLinksAndShowsWhatIsNotDamaged) {
  run_ranks("0 1 2", "OMPI_COMM_WORLD_SIZE=3");
  succeeds(shell("mkdir all; ln -s ../out all/job; ln -s .. out/up"));
  EXPECT_THAT(report("all out"), ::testing::Pair(Not(HasSubstr("missing")), 3));
  succeeds(shell("echo >out/r_rank0_records/run.json; echo damaged >$(echo out/r_rank1_records/pass_1/*)"));
  EXPECT_THAT(report("all"), ::testing::Pair(AllOf(HasSubstr("r_rank0_records/run.json: it is damaged"),
                                                   HasSubstr("r_rank1_records/pass_1/")),
                                             1));
}

}  // namespace
}  // namespace aqlprof::test
