// Thread traces of whole programs.
#include <aqlprofile-sdk/aql_profile_v2.h>

#include <map>
#include <set>

#include "profiler/decode/decoder.h"
#include "profiler/tool/profiled_run.h"

namespace aqlprof::test {
namespace {

struct LoadMarkers : decode::Listener {
  void marker(const decode::Marker& seen) override {
    if (seen.kind == decode::MarkerKind::kCodeObjectLoad) loads.push_back(seen);
  }
  std::vector<decode::Marker> loads;
};

class Traced : public ProfiledRun {
 protected:
  void trace_on(const char* chip) {
    use({chip});
    job.gpus[0].mode = records::Tracing{{{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK, 0b11},
                                         {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE, 1 << 20}}};
  }
};

class TracedChip : public Traced, public testing::WithParamInterface<const char*> {};

TEST_P(TracedChip, GivesTheWavesAndCodeObjectsOfEachDispatch) {
  trace_on(GetParam());
  const Outcome outcome = run_app({"reload"});
  if (!chip_is_known()) GTEST_SKIP() << "this ROCR or clang does not know " << GetParam();
  ASSERT_TRUE(is_clean(outcome));

  const auto objects = all<records::CodeObject>();
  const auto files = all<records::TraceFile>();
  ASSERT_EQ(objects.size(), 3U);
  ASSERT_EQ(files.size(), 6U);
  EXPECT_EQ(files[3].path, "../out_1_shader_engine_1_2.att");
  EXPECT_EQ(objects[2].path, "../out_" + chips[0].target + "_code_object_id_3.out");
  EXPECT_EQ(read_file(job.records / objects[2].path),
            read_file(TEST_KERNEL_DIR "/" + chips[0].target + ".hsaco"));

  for (const records::TraceFile& file : files) {
    LoadMarkers markers;
    const decode::Summary summary = decode_file(job.records / file.path, markers);
    EXPECT_EQ(summary.waves, file.engine == 0 || chips[0].rdna() ? 1U : 0U) << file.path;
    // Each dispatch comes after its own code object was loaded, and the one before was unloaded.
    ASSERT_EQ(markers.loads.size(), 1U) << file.path;
    const records::CodeObject& object = objects.at(file.dispatch - 1);
    EXPECT_EQ(markers.loads[0].value, object.id);
    EXPECT_EQ(markers.loads[0].address, object.address);
    EXPECT_EQ(markers.loads[0].size, object.size);
  }
}

INSTANTIATE_TEST_SUITE_P(Tool, TracedChip,
                         testing::Values("gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"));

TEST_F(Traced, QueuesShareTheOneBuffer) {
  trace_on("gfx90a");
  job.filter.launches = {{1, 5}};
  ASSERT_TRUE(is_clean(run_app({"threads", "20", "3"})));
  EXPECT_EQ(all<records::Dispatch>().size(), 60U);
  EXPECT_EQ(all<records::TraceFile>().size(), 2U * 10);
}

TEST_F(Traced, OneTraceMayCoverSeveralDispatches) {
  trace_on("gfx90a");
  std::get<records::Tracing>(job.gpus[0].mode).consecutive_kernels = 3;
  job.filter.include = "second";
  // The last trace is still open when the program ends.
  ASSERT_TRUE(is_clean(run_app({"launch", "7"})));
  EXPECT_THAT(column(all<records::Dispatch>(), &records::Dispatch::traced_with),
              testing::ElementsAre(0, 0, 2, 2, 0, 0, 6));
  std::map<uint64_t, uint64_t> waves;
  for (const records::TraceFile& file : all<records::TraceFile>()) {
    LoadMarkers markers;
    waves[file.dispatch] += decode_file(job.records / file.path, markers).waves;
  }
  // Each of those dispatches has one wave on each of the two traced engines.
  EXPECT_THAT(waves, testing::ElementsAre(testing::Pair(2, 3 * 2), testing::Pair(6, 2 * 2)));
}

TEST_F(Traced, APauseEndsATraceOfSeveralDispatches) {
  trace_on("gfx90a");
  std::get<records::Tracing>(job.gpus[0].mode).consecutive_kernels = 9;
  job.host.start_paused = true;
  ASSERT_TRUE(is_clean(run_app({"steps"})));
  LoadMarkers markers;
  EXPECT_EQ(decode_file(job.records / all<records::TraceFile>().at(0).path, markers).waves, 2U);
}

TEST_F(Traced, ProcessesDoNotOverwriteEachOthersFiles) {
  trace_on("gfx90a");
  ASSERT_TRUE(is_clean(run_app({"children"})));
  std::set<std::string> paths;
  for (const records::TraceFile& file : all<records::TraceFile>()) paths.insert(file.path);
  EXPECT_EQ(paths.size(), 2U * 3);
}

TEST_F(Traced, AFullBufferIsSavedWithAWarning) {
  trace_on("gfx90a");
  const Outcome outcome = run_app({"large"});
  EXPECT_THAT(outcome.err, testing::HasSubstr("warning: the trace of dispatch 1 is cut short"));
  EXPECT_GT(file_size(job.records / all<records::TraceFile>().at(0).path), 256U << 10);
}

TEST_F(Traced, AFileThatCannotBeWrittenIsAnError) {
  trace_on("gfx90a");
  job.trace_prefix = folder.path() / "missing/out";
  EXPECT_EQ(run_app({"launch", "1"}).code, 0);
  EXPECT_THAT(records::tally_records(job.records).errors,
              testing::Contains(testing::HasSubstr("out_1_shader_engine_0_1.att: No such file")));
  EXPECT_TRUE(all<records::TraceFile>().empty());
}

}  // namespace
}  // namespace aqlprof::test
