// Calls, ranges, copies and allocations.
#include <algorithm>
#include <csignal>
#include <map>
#include <set>

#include "profiler/tool/profiled_run.h"

namespace aqlprof::test {
namespace {

using records::Copy;
using records::Dispatch;
using records::Domain;
using records::Span;
using testing::ElementsAre;
using testing::HasSubstr;

class Host : public ProfiledRun {
 protected:
  void trace(std::vector<Domain> domains) {
    use({"gfx90a"});
    job.host.domains = std::move(domains);
  }

  Span span_named(const std::string& name) const {
    for (const Span& span : all<Span>()) {
      if (span.name == name) return span;
    }
    throw std::runtime_error("there is no span " + name);
  }

  std::vector<Copy> copies_by_start() const {
    std::vector<Copy> copies = all<Copy>();
    std::ranges::sort(copies, {}, &Copy::start);
    return copies;
  }

  // The name of the span with each record's correlation id.
  template <typename Record>
  std::vector<std::string> callers(const std::vector<Record>& records) const {
    std::map<uint64_t, std::string> names;
    for (const Span& span : all<Span>()) EXPECT_TRUE(names.emplace(span.correlation, span.name).second);
    std::vector<std::string> found;
    found.reserve(records.size());
    for (const Record& record : records) found.push_back(names[record.correlation]);
    return found;
  }
};

TEST_F(Host, RangesNestAndTheProgramsOwnRoctxStillHearsThem) {
  trace({Domain::kMarker, Domain::kMarkerName});
  const Outcome outcome = run_app({"ranges"});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out, "own mark here\nown stop 77\nlevels 0 1 1 0 -1\n");
  EXPECT_THAT(column(all<Span>(), &Span::name),
              testing::UnorderedElementsAre("roctxNameOsThread", "here", "inner", "outer", "loose", "open"));
  EXPECT_EQ(span_named("here").parent, span_named("inner").correlation);
  EXPECT_EQ(span_named("here").start, span_named("here").end);
  EXPECT_EQ(span_named("inner").parent, span_named("outer").correlation);
  EXPECT_LT(span_named("outer").start, all<records::Dispatch>().at(0).start);
  EXPECT_TRUE(span_named("loose").any_thread);
  EXPECT_EQ(span_named("loose").thread, span_named("outer").thread);
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::range), ElementsAre("outer", "inner", "inner", ""));
  expect_exact_waves(4);
}

TEST_F(Host, KernelsTakeTheNamesOfTheirRanges) {
  trace({});
  job.host.rename_kernels = true;
  job.filter.launches = {{2, 2}};
  ASSERT_TRUE(is_clean(run_app({"ranges"})));
  std::map<uint32_t, std::string> names;
  for (const records::Kernel& kernel : all<records::Kernel>())
    names[kernel.id] = kernel.symbol + " " + kernel.renamed;
  std::vector<std::string> launched;
  for (const Dispatch& dispatch : all<Dispatch>()) launched.push_back(names[dispatch.kernel]);
  EXPECT_THAT(launched, ElementsAre("outer first.kd", "inner first.kd", "inner first.kd", "first.kd "));
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::selected), ElementsAre(false, true, false, false));
  EXPECT_TRUE(all<Span>().empty());
}

TEST_F(Host, RoctxThatIsOpenedIsHeardInEveryProcess) {
  trace({Domain::kMarker});
  for (const char* library : {TEST_APPS_DIR "/tool_test_roctx.lib/libroctx64.so",
                              TEST_APPS_DIR "/tool_test_sdk_roctx.lib/librocprofiler-sdk-roctx.so.1"}) {
    const Outcome outcome = run_app({"opened-roctx", library});
    ASSERT_TRUE(is_clean(outcome));
    EXPECT_THAT(outcome.out, HasSubstr("own mark parent"));
    EXPECT_THAT(column(all<Span>(), &Span::name), testing::UnorderedElementsAre("parent", "child"));
    EXPECT_EQ(all<records::Process>().size(), 2U);
    EXPECT_NE(span_named("parent").correlation, span_named("child").correlation);
  }
}

TEST_F(Host, RegionsGovernCountersAndCalls) {
  trace({Domain::kMarker, Domain::kMarkerControl});
  job.host.start_paused = true;
  ASSERT_TRUE(is_clean(run_app({"steps"})));
  expect_exact_waves(2);
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::launch), ElementsAre(1, 2));
  EXPECT_EQ(all<Dispatch>().at(0).grid[0], 3 * 64U);
  EXPECT_THAT(column(all<Span>(), &Span::name),
              ElementsAre("roctxProfilerResume", "2", "3", "roctxProfilerPause"));

  job.host = {.periods = {{.delay = 3'600'000'000'000, .length = 1}}};
  ASSERT_TRUE(is_clean(run_app({"launch"})));
  expect_exact_waves(0);

  job.host = {};
  ASSERT_TRUE(is_clean(run_app({"steps"})));
  expect_exact_waves(5);
}

TEST_F(Host, HsaCallsHaveTheirNamesAndDispatches) {
  trace({Domain::kHsaCore, Domain::kHsaAmd, Domain::kHsaImage, Domain::kHsaFinalizer});
  for (const char* runtime : {"", "newer_rocr"}) {
    stand_in = runtime;
    const Outcome outcome = run_app({"settings"});
    ASSERT_TRUE(is_clean(outcome));
    EXPECT_EQ(outcome.out, "size 64, mask 15\n");
    EXPECT_EQ(span_named("hsa_amd_queue_cu_get_mask").domain, Domain::kHsaAmd);
    EXPECT_EQ(span_named("hsa_shut_down").domain, Domain::kHsaCore);
    EXPECT_THAT(callers(all<Dispatch>()), ElementsAre("hsa_queue_add_write_index_relaxed"));
    expect_exact_waves(1);
  }
}

TEST_F(Host, ManyCallsOnManyThreadsNeedNoMoreMemory) {
  trace({Domain::kHsaCore});
  const auto peak_kib = [&](size_t each) {
    const Outcome outcome = run_app({"calls", std::to_string(each), "4"});
    const std::vector<Span> spans = all<Span>();
    EXPECT_EQ(std::ranges::count(spans, "hsa_signal_load_relaxed", &Span::name), 4 * each);
    const std::vector<uint64_t> ids = column(spans, &Span::correlation);
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size());
    return std::stol(outcome.out);
  };
  const long few = peak_kib(2'000);
  const long many = peak_kib(20'000);
  // The records alone are 5,000 KiB more.
  EXPECT_TRUE(kSanitized || many - few < 1500) << few << " and " << many;
}

TEST_F(Host, CallsReachTheFileWhileTheProgramRuns) {
  trace({Domain::kMarker});
  EXPECT_EQ(run_app({"killed", "'" + job.records.string() + "'"}).code, 128 + SIGKILL);
  EXPECT_THAT(column(all<Span>(), &Span::name), ElementsAre("last words"));
}

TEST_F(Host, CopiesAndAllocationsHaveTheirSizesAndCalls) {
  trace({Domain::kHsaAmd});
  // With `execute`, the simulator adds a red zone to each block, and frees it late.
  job.host.copies = job.host.allocations = execute = true;
  const Outcome outcome = run_app({"copies"});
  ASSERT_TRUE(is_clean(outcome));
  const std::vector<Copy> copies = copies_by_start();
  EXPECT_THAT(column(copies, &Copy::bytes), ElementsAre(4096, 1024, 512));
  EXPECT_THAT(column(copies, &Copy::to_device), ElementsAre(true, false, false));
  EXPECT_THAT(column(copies, &Copy::source_node), ElementsAre(0, 1, 1));
  EXPECT_THAT(callers(copies), testing::Each("hsa_amd_memory_async_copy"));
  for (const Copy& copy : copies) EXPECT_LT(copy.start, copy.end);

  const auto allocations = all<records::Allocation>();
  ASSERT_THAT(column(allocations, &records::Allocation::bytes), ElementsAre(4096, 8192, 12288, 0));
  EXPECT_THAT(column(allocations, &records::Allocation::node), ElementsAre(0, 1, 0, records::kNoNode));
  EXPECT_EQ(allocations[3].operation, records::Allocation::Operation::kFree);
  EXPECT_EQ(allocations[3].address, allocations[2].address);
  EXPECT_EQ(allocations[1].address, std::stoull(outcome.out));
  EXPECT_THAT(callers(allocations),
              ElementsAre("hsa_amd_memory_pool_allocate", "hsa_amd_memory_pool_allocate",
                          "hsa_amd_memory_pool_allocate", "hsa_amd_memory_pool_free"));
  EXPECT_EQ(std::ranges::count(all<Span>(), "hsa_amd_memory_pool_allocate", &Span::name), 3);
}

std::string stand_in_hip(const std::string& name) {
  return TEST_APPS_DIR "/tool_test_" + name + ".lib/libamdhip64.so";
}

TEST_F(Host, NewerHipIsSharedWithTheProgramsOwnProfiler) {
  trace({Domain::kHipRuntime});
  for (const char* hip : {"hip5", "hip7"}) {
    const Outcome outcome = run_app({"newer-hip", stand_in_hip(hip)});
    ASSERT_TRUE(is_clean(outcome));
    EXPECT_EQ(outcome.out, "2 hooks of its own\n");
    EXPECT_THAT(callers(all<Dispatch>()),
                ElementsAre("hipLaunchKernel", "hipLaunchKernel", "hipLaunchKernel"));
    EXPECT_THAT(column(all<Dispatch>(), &Dispatch::stream), ElementsAre(1, 2, 0));
  }
}

TEST_F(Host, AnUnknownHipIsNamedAndLeftAlone) {
  trace({Domain::kHipRuntime});
  for (const auto& [hip, soname] :
       {std::pair{"hip9", "libamdhip64.so.9"}, {"hip7_grown", "libamdhip64.so.7"}}) {
    const Outcome outcome = run_app({"newer-hip", stand_in_hip(hip)});
    EXPECT_EQ(outcome.out, "2 hooks of its own\n");
    EXPECT_THAT(outcome.err, HasSubstr(std::string("not those of this ") + soname));
    EXPECT_TRUE(all<Span>().empty());
    expect_exact_waves(3);
  }
}

TEST_F(Host, WithTracingOffNoCallPassesThroughTheTool) {
  trace({});
  EXPECT_EQ(run_app({"hooked", stand_in_hip("hip7")}).out, "");
  trace({Domain::kHsaCore});
  EXPECT_EQ(run_app({"hooked", stand_in_hip("hip7")}).out, "HSA ROCTx HIP ");
}

TEST_F(Host, AnExecLosesNoCall) {
  trace({Domain::kMarker});
  EXPECT_THAT(run_app({"replaced"}).out, testing::EndsWith("1 2 3 4 5 6 7 8 9 10\n"));
  EXPECT_THAT(column(all<Span>(), &Span::name), ElementsAre("before exec"));
}

class RealHip : public Host {
 protected:
  static constexpr const char* kProgram = TEST_APPS_DIR "/traced";

  void SetUp() override {
    if (!std::filesystem::exists(kProgram)) GTEST_SKIP() << "there is no hipcc";
  }

  // HIP's own kernels, which copy and fill, have other grids.
  std::vector<Dispatch> launches() const {
    std::vector<Dispatch> dispatches = all<Dispatch>();
    std::erase_if(dispatches,
                  [](const Dispatch& one) { return one.grid[0] != 256 || one.workgroup[0] != 64; });
    return dispatches;
  }
};

TEST_F(RealHip, EveryLaunchAndCopyIsTiedToItsCall) {
  trace({Domain::kHipRuntime, Domain::kHipCompiler, Domain::kHsaCore, Domain::kHsaAmd, Domain::kMarker});
  job.host.copies = job.host.allocations = execute = true;
  const Outcome outcome = run_program({kProgram});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out, "4\n");
  EXPECT_THAT(callers(launches()), ElementsAre("hipLaunchKernel", "hipGraphLaunch", "hipGraphLaunch"));
  EXPECT_THAT(column(launches(), &Dispatch::stream), ElementsAre(2, 1, 1));
  EXPECT_THAT(column(launches(), &Dispatch::range), testing::Each("compute"));
  EXPECT_GT(launches().at(0).start, span_named("hipLaunchKernel").start);

  const std::vector<Copy> copies = copies_by_start();
  EXPECT_THAT(callers(copies), ElementsAre("hipMemcpyAsync", "hipMemcpy"));
  EXPECT_THAT(column(copies, &Copy::stream), ElementsAre(2, 0));
  EXPECT_THAT(column(copies, &Copy::bytes), testing::Each(1024));
  EXPECT_THAT(column(copies, &Copy::pageable), testing::Each(true));
  EXPECT_THAT(callers(all<records::Allocation>()), testing::Contains("hipMalloc"));
  EXPECT_EQ(span_named("hipMemcpyAsync").parent, span_named("upload").correlation);
  EXPECT_EQ(span_named("__hipRegisterFatBinary").domain, Domain::kHipCompiler);
  EXPECT_EQ(span_named("__hipPushCallConfiguration").domain, Domain::kHipCompiler);
}

TEST_F(RealHip, WithoutItsCallsTheWorkIsTiedToThoseOfHsa) {
  trace({Domain::kHsaCore});
  ASSERT_TRUE(is_clean(run_program({kProgram})));
  EXPECT_THAT(callers(launches()), testing::Each(testing::StartsWith("hsa_queue_add_write_index")));
  EXPECT_THAT(column(launches(), &Dispatch::stream), ElementsAre(2, 1, 1));
}

TEST_F(RealHip, GivesExactWavesOnTheInstalledRuntimeAndANewerOne) {
  for (const char* runtime : {"", "newer_rocr"}) {
    stand_in = runtime;
    ASSERT_TRUE(is_clean(run_program({kProgram})));
    ASSERT_EQ(launches().size(), 3U);
    for (const Dispatch& launch : launches()) {
      EXPECT_EQ(std::accumulate(launch.values.begin(), launch.values.end(), uint64_t{0}), 4U);
    }
  }
}

}  // namespace
}  // namespace aqlprof::test
