// From input files and options to requests and the names of files.
#include "profiler/run/request.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "profiler/run/gpus.h"
#include "profiler/run/input_file.h"
#include "profiler/run/output_path.h"
#include "support/process.h"

namespace aqlprof::run {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Requests requests_of(const std::string& name, const std::string& content, const Options& flags = {}) {
  const test::TempDir folder;
  return make_requests(flags, read_input_file(folder.write(name, content)));
}

// The counters and filters of each collection.
std::string meaning(const std::string& name, const std::string& content) {
  std::vector<std::string> words;
  for (const Request& request : requests_of(name, content).requests) {
    for (const Collection& collection : request.collections) {
      if (!words.empty()) words.emplace_back("|");
      for (const CounterRequest& counter : collection.counters) {
        words.push_back(counter.gpu ? fmt::format("{}@{}", counter.name, *counter.gpu) : counter.name);
      }
      const records::KernelFilter& filter = collection.filter;
      if (!filter.include.empty()) words.push_back("/" + filter.include + "/");
      for (const auto& [first, last] : filter.launches) words.push_back(fmt::format("{}-{}", first, last));
      for (const std::string& part : filter.substrings) words.push_back("*" + part + "*");
      for (const uint32_t gpu : collection.gpus) words.push_back(fmt::format("gpu{}", gpu));
    }
  }
  return fmt::to_string(fmt::join(words, " "));
}

TEST(TextInput, MeansTheSameHoweverItIsSaved) {
  for (const char* text : {
           "pmc: A B[3]\npmc: C\nkernel: x y\ngpu: 0 1\n",
           "pmc:A,B[3],C\nkernel:x,y\ngpu:0,1",
           "\xEF\xBB\xBFpmc : A\tB[3]\r\n\r\npmc\t:\tC\r\nkernel: x y\r\ngpu: 0 1\r\n",
           "pmc: A; B[3];\rpmc: C\rkernel: x; y\rgpu: 0; 1\r",
           "# pmc: D\n  gpu: 0, 1  # both\nKERNEL: x y\nPMC: A B [ 3 ] C # pmc: E\nrange:\n",
           "pmc: \"A\", 'B[3]'\u00A0C\nkernel: x y\ngpu: 0 1\n",
       }) {
    EXPECT_EQ(meaning("in.txt", text), "A B[3] C *x* *y* gpu0 gpu1") << text;
  }
  EXPECT_EQ(meaning("counters", "pmc: A:device=0:device=2 B : Device = 1 reduce(C, max) SQ:4"),
            "A@0 A@2 B@1 reduce(C, max) SQ:4");
}

TEST(TextInput, RangesCountFromZeroAndLeaveTheEndOut) {
  const std::tuple<std::string, uint64_t, uint64_t> cases[] = {
      {"3", 4, 4}, {"3:", 4, UINT64_MAX}, {"3:9", 4, 9}, {"0 : 1", 1, 1}};
  for (const auto& [text, first, last] : cases) {
    const records::Range range =
        requests_of("in.txt", "pmc: A\nrange: " + text).requests.at(0).collections.at(0).filter.dispatches;
    EXPECT_EQ(std::pair(range.first, range.last), std::pair(first, last)) << text;
  }
}

TEST(JobInput, AWideTracingFlagStandsForItsPartsButThoseTurnedOff) {
  using enum records::Domain;
  const auto request = [](const std::string& keys) {
    return requests_of("in.yaml", "jobs: [{" + keys + "}]").requests.at(0);
  };
  const Request all = request("sys_trace: true, pmc: A, hsa_amd_trace: false, marker_trace: no");
  EXPECT_THAT(all.host.domains, ElementsAre(kHipRuntime, kHipCompiler, kHsaCore, kHsaImage, kHsaFinalizer));
  EXPECT_TRUE(all.host.copies && all.host.allocations && all.outputs.kernel_trace);
  EXPECT_THAT(request("runtime_trace: true").host.domains,
              ElementsAre(kHipRuntime, kMarker, kMarkerControl, kMarkerName));
  EXPECT_FALSE(request("pmc: A").host.any());

  const auto periods =
      request("collection_period: ['1:2.5:3', '0:4:0'], collection_period_unit: msec").host.periods;
  ASSERT_EQ(periods.size(), 2);
  EXPECT_EQ(std::tuple(periods[0].delay, periods[0].length, periods[0].repeats),
            std::tuple(1'000'000, 2'500'000, 3));
  EXPECT_TRUE(request("collection_period: '1:2:3', selected_regions: true").host.periods.empty());
  for (const char* bad :
       {"collection_period: '1:2'", "collection_period: '1:0:1'", "collection_period_unit: day"})
    EXPECT_THAT([&] { request(bad); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("in.yaml:1: collection_period")));
}

TEST(JobInput, MeansTheSameHoweverItIsSaved) {
  const std::pair<const char*, const char*> cases[] = {
      {"in.yaml",
       "jobs:\n- pmc: [A, B]\n  kernel_include_regex: x.y\n  kernel_iteration_range: [1, [3-4]]\n"},
      {"in.yaml",
       "jobs:\r- pmc:\xC2\xA0[A, B]\r  kernel_include_regex: x.y\r  kernel_iteration_range: 1 3-4\r"},
      {"in.YML",
       "\xEF\xBB\xBF---\r\n# note\r\nJobs:\r\n  - PMC: A B\r\n    kernel-include-regex: 'x.y'\r\n"
       "    kernel_iteration_range: 1, 3 - 4\r\n    hip_trace: no\r\n...\r\n"},
      {"in.yaml",
       "jobs:\n- &a {pmc: A, kernel_include_regex: x.y, kernel_iteration_range: '[1,3-4]'}\n"
       "- {<<: *a, pmc: B}\n"},
      {"in.json",
       R"({"jobs":[{"pmc":["A","B"],"kernel_include_regex":"x.y","kernel_iteration_range":[1,"3-4"]}]})"},
      {"in.json",
       "\xEF\xBB\xBF{\r\n\t\"jobs\": [{\r\n\t\t\"pmc\": \"A,B\",\r\n\t\t\"kernel_include_regex\": \"x.y\","
       "\r\n\t\t\"kernel_iteration_range\": \"[1, [3-4]]\"\r\n\t}]\r\n}\r\n"},
  };
  for (const auto& [name, text] : cases) EXPECT_EQ(meaning(name, text), "A B /x.y/ 1-1 3-4") << text;
}

TEST(JobInput, OnlyJobsWithTheSameFiltersArePooled) {
  EXPECT_EQ(meaning("in.yaml", "jobs: [{pmc: A}, {pmc: B, kernel_include_regex: x}, {pmc: C}, {att: true}]"),
            "A C | B /x/ | 1-1");
}

TEST(Input, AFaultIsNamedWithItsLine) {
  const std::string job = "jobs:\n- pmc: A\n  ";
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"in.txt", "\r\npcm: B\r\n", R"(in.txt:2: the line "pcm: B" is not supported)"},
      {"in.txt", "# nothing\n", "names no counters"},
      {"in.txt", "pmc: A\nrange: 9:3", R"(in.txt:2: range: "9:3" is not a range)"},
      {"in.txt", "pmc: A:device=x", R"(in.txt:1: pmc: "x" is not a whole number)"},
      {"in.txt", std::string("\xFF\xFEp\0m\0", 6), "save it as UTF-8"},
      {"in.txt", "jobs:\n- pmc: A\n", "must be named .yaml, .yml or .json"},
      {"in.txt", std::string(kMaxInputBytes + 1, '#'), "limit of 1024 KiB"},
      {"in.xml", "\n<metric name=\"A></metric>", "in.xml:2: the closing \" is missing"},
      {"in.xml", "pmc: A", "in.xml:1: expected a tag"},
      {"in.xml", "", "in.xml names no counters"},
      {"in.yaml", "", "expected the key `jobs`"},
      {"in.yaml", "jobs:\n\t- pmc: A\n\t\tstats: y\n", "spaces, not tabs"},
      {"in.json", "{\n// why\n\"jobs\": [{}]}", R"(at "// why")"},
      {"in.yaml", "pmc: A", R"(in.yaml:1: "pmc" is not supported outside `jobs`)"},
      {"in.yaml", job + "stats: maybe", R"(in.yaml:3: stats: "maybe" is neither true nor false)"},
      {"in.yaml", job + "output_format: [csv, xls]", R"(the format "xls" is not supported)"},
      {"in.yaml", job + "output_file: [a, b]", "takes one value, not 2"},
      {"in.yaml", job + "kernel_iteration_range: 0", "the first launch is 1"},
      {"in.yaml", job + "kernel_include_regex: (", "in.yaml:3: kernel_include_regex: cannot use"},
      {"in.yaml", job + "kernel_include_regex: a{4294967297}", "more than 9 digits"},
      {"in.yaml", job + "kernel_include_regex: a{1,4294967297}", "more than 9 digits"},
      {"in.yaml", job + R"(kernel_include_regex: a\33333333333333333333)", "more than 9 digits"},
      {"in.yaml", job + "\n---\njobs: [{pmc: B}]", "more follows the first document"},
      {"in.yaml", "jobs:\n- pmc: &a [*a]", "nested too deeply"},
      {"in.yaml", "jobs:\n- {att: y, att_activity: 17}", "from 1 to 16"},
      {"in.yaml", "jobs:\n- {att: y, att_perfcounters: A, att_perfcounter_ctrl: 0}", "needs a period"},
      {"in.json", "{\"jobs\": [\n{\"pmc\": [\"A\"}]}", "in.json:2: cannot be parsed"},
      {"in.json", std::string(100000, '['), "cannot be parsed"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { requests_of(get<0>(bad), get<1>(bad)); },
                ThrowsMessage<std::exception>(HasSubstr(get<2>(bad))));
  }
}

TEST(XmlInput, MeansTheSameAsText) {
  for (const char* text : {
           "# why\n<metric name=A,B[3],SQ:4\n></metric>\n<metric\n  # which\n  range=\"\" "
           "gpu_index=\"0,1\"\n kernel=\"x,y\"\n></metric>",
           "<?xml version='1.0'?>\r\n<!-- why -->\r\n<METRIC Name = 'A, B[3], SQ:4' gpu_index=0,1 kernel=x, "
           "y/>",
       }) {
    EXPECT_EQ(meaning("in.xml", text), "A B[3] SQ:4 *x* *y* gpu0 gpu1") << text;
  }
}

TEST(Input, WhatTheOtherProfilersTakeRunsWithANoticeThatGivesItsLine) {
  const std::string job = "jobs:\n- pmc: A\n  ";
  const std::tuple<const char*, std::string, const char*, const char*> cases[] = {
      {"in.txt", "pmc: A\nkernels:\n", "A",
       R"(in.txt:2: the line "kernels:" is not supported, and is left out; did you mean kernel?)"},
      {"in.txt", "My counters\nfirst pmc: A", "A", R"(in.txt:1: the line "My counters")"},
      {"in.txt", "hsa: hsa_queue_create", "", "calls are not traced"},
      {"in.txt", "pmc: A\ngpu: 0\ngpu: 1", "A gpu1", "in.txt:2: gpu: left out, since "},
      {"in.xml", "<metric name=A/>\n<trace name=HSA><parameters api=x/></trace>", "A",
       R"(in.xml:2: the tag "trace")"},
      {"in.yaml", job + "pcm: B", "A",
       R"(in.yaml:3: the key "pcm" is not supported, and is left out; did you mean pmc)"},
      {"in.yaml", job + "rccl_trace: true", "A", "in.yaml:3: rccl_trace: not supported, and left out"},
      {"in.yaml", job + "output_format: [otf2]", "A", R"(in.yaml:3: output_format: the format "otf2")"},
      {"in.yaml", job + "kernel_iteration_range: '[0, 2]'", "A 2-2",
       "in.yaml:3: kernel_iteration_range: the first launch is 1"},
      {"in.yaml", job + "kernel_iteration_range: 0-2", "A 1-2", "0 is left out"},
      {"in.yaml", job + "agent_index: absolute\n- {pmc: B, agent_index: relative}", "A B",
       "in.yaml:3: agent_index: left out"},
      {"in.yaml", "a: &a {pmc: A}\njobs: [{<<: [*a], pmc_groups: }]", "A",
       R"(in.yaml:1: "a" is not supported outside)"},
  };
  for (const auto& [name, text, meant, notice] : cases) {
    EXPECT_EQ(meaning(name, text), meant) << text;
    EXPECT_THAT(requests_of(name, text).notices, ElementsAre(HasSubstr(notice)));
  }
  std::string junk = "pmc: A\n";
  while (junk.size() < 10000) junk += "x\n";
  EXPECT_EQ(requests_of("in.txt", junk).notices.size(), kMostRemarks + 1);
}

TEST(Input, AFlagAndAFileMustAgree) {
  const Options flags = {{"output_file", {{"a", "--output-file"}}}};
  EXPECT_EQ(requests_of("in.yaml", "jobs: [{output_file: a}]", flags).requests.at(0).name, "a");
  EXPECT_THAT([&] { requests_of("in.yaml", "jobs: [{output_file: b}]", flags); },
              ThrowsMessage<std::invalid_argument>(HasSubstr(R"(--output-file is "a", but )")));
}

TEST(Input, WhatHasNoEffectGetsANotice) {
  const auto wanted =
      requests_of("in.yaml",
                  "jobs: [{log_level: info, att_target_cu: 2, kernel_include_regex: x, stats: y, "
                  "output_format: json}]");
  EXPECT_THAT(wanted.notices,
              ElementsAre(HasSubstr("log_level"), HasSubstr("att_target_cu has no effect"),
                          HasSubstr("no effect from kernel_include_regex"), HasSubstr("--stats")));
}

TEST(OutputPath, PlaceholdersAreFilledAndStayInTheirFolder) {
  setenv("RUN_TEST_WORD", "../a/b", 1);
  const auto prefix = [](const std::string& name) {
    return output_prefix("d", name, {"bin/app", "-n", "../x"}, std::nullopt).string();
  };
  EXPECT_EQ(prefix("%hostname%/%pid%"), fmt::format("d/{}/{}", host_name(), getpid()));
  EXPECT_EQ(prefix("%tag%_%args%_%r_{size}_100%"), "d/app_-n_x_0_1_100%");
  EXPECT_EQ(prefix("%q{RUN_TEST_WORD}-%env{RUN_TEST_WORD}%"), "d/a_b-a_b");
  for (const char* bad : {"%rnak%", "folder/"}) {
    EXPECT_THROW(prefix(bad), std::invalid_argument) << bad;
  }
}

TEST(OutputPath, RanksNeverShareAName) {
  const auto prefix = [](const std::string& directory, const std::string& name) {
    return output_prefix(directory, name, {"app"}, Launcher{"PMI_RANK", 3, 8}).string();
  };
  EXPECT_EQ(prefix("d", "r"), "d/r_rank3");
  EXPECT_EQ(prefix("d", "%pid%"), fmt::format("d/{}_rank3", getpid()));
  EXPECT_EQ(prefix("d%rank%", "of%size%"), "d3/of8");
}

TEST(OutputPath, RanksShareAPattern) {
  const auto pattern = [](const std::string& directory, const std::string& name) {
    return name_pattern(directory, name, {"app"}, Launcher{"PMI_RANK", 3, 8});
  };
  EXPECT_EQ(pattern("d", "r%size%"), "");
  EXPECT_EQ(pattern("d/e", "r%r"), "r%rank%");
  EXPECT_EQ(pattern("d/%h/e", "%nid%"), "%hostname%/e/%rank%");
}

TEST(Launchers, AreKnownByTheirVariablesAndWinOverSlurm) {
  setenv("SLURM_PROCID", "9", 1);
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "FLUX_TASK_RANK",
                               "PALS_RANKID", "PMIX_RANK"}) {
    setenv(variable, "5", 1);
    EXPECT_EQ(find_launcher().value_or(Launcher{}).rank, 5) << variable;
    unsetenv(variable);
  }
  unsetenv("SLURM_PROCID");
  EXPECT_FALSE(find_launcher());
}

TEST(VisibleDevices, AreReadUpToTheFirstBadOne) {
  const auto visible = [](const std::string& list) {
    std::vector<Node> nodes(3);
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      nodes[i].is_gpu = true;
      nodes[i].type_index = i;
      nodes[i].unique_id = 0xAB00000000000000 + (uint64_t{i} << 52);
    }
    hide_unlisted_gpus(nodes, list);
    return fmt::format("{:d}{:d}{:d}", nodes[0].visible, nodes[1].visible, nodes[2].visible);
  };
  EXPECT_EQ(visible("2, 0"), "101");
  EXPECT_EQ(visible("1,7,0"), "010");
  EXPECT_EQ(visible("GPU-AB2"), "001");
  EXPECT_EQ(visible("GPU-ab"), "000");
}

}  // namespace
}  // namespace aqlprof::run
