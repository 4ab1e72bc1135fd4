#include <sstream>

#include "library/api/harness.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

constexpr const char* kLibrary = AQLPROF_LIB_DIR "/libhsa-amd-aqlprofile64.so";

TEST(Binary, ExportsTheAbiAndNothingElse) {
  Lines expected;
  for (const char* name :
       {"att_marker", "error_string", "get_info", "iterate_data", "iterate_event_coord", "iterate_event_ids",
        "legacy_get_pm4", "read", "start", "stop", "validate_event", "version_major", "version_minor"}) {
    expected.push_back(std::string("hsa_ven_amd_aqlprofile_") + name);
  }
  for (const char* name : {"att_codeobj_marker",
                           "att_create_packets",
                           "att_delete_packets",
                           "att_get_buffer_packets",
                           "att_get_read_offset",
                           "att_iterate_data",
                           "att_update_buffer_status",
                           "get_pmc_info",
                           "get_version",
                           "iterate_event_coord",
                           "iterate_event_ids",
                           "pmc_create_packets",
                           "pmc_delete_packets",
                           "pmc_get_values",
                           "pmc_iterate_data",
                           "register_agent",
                           "register_agent_info",
                           "spm_create_packets",
                           "spm_decode_query",
                           "spm_decode_shader_engine",
                           "spm_decode_stream_v1",
                           "spm_delete_packets",
                           "spm_get_values",
                           "spm_is_event_supported",
                           "spm_query_agent_configurations",
                           "spm_start",
                           "spm_stop",
                           "validate_pmc_event"}) {
    expected.push_back(std::string("aqlprofile_") + name);
  }
  std::istringstream symbols(run({"nm", "--dynamic", "--defined-only", "--just-symbols", kLibrary}).out);
  EXPECT_THAT(Lines(std::istream_iterator<std::string>(symbols), {}),
              testing::UnorderedElementsAreArray(expected));
}

TEST(Binary, HasAmdsSonameAndVersionsAndBringsNoRuntime) {
  const std::string dynamic = run({"readelf", "--dynamic", kLibrary}).out;
  EXPECT_THAT(dynamic, HasSubstr("[libhsa-amd-aqlprofile64.so.1]"));
  EXPECT_THAT(dynamic, Not(HasSubstr("libhsa-runtime64")));
  EXPECT_EQ(hsa_ven_amd_aqlprofile_version_major(), 2U);
  EXPECT_EQ(hsa_ven_amd_aqlprofile_version_minor(), 0U);
  aqlprofile_version_t version{};
  EXPECT_EQ(aqlprofile_get_version(&version), kOk);
  EXPECT_EQ(AQLPROFILE_COMPUTE_VERSION(version.major, version.minor, version.patch),
            unsigned{AQLPROFILE_VERSION});
}

TEST(Binary, SurvivesReloadingAndExitHandlersInSilence) {
  const Outcome outcome = run({"env", "AQLPROFILE_DEBUG_TRACE=0", LIFETIME_APP, kLibrary});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, testing::StartsWith("status 0, handle 1, 0 live;"));
  EXPECT_THAT(outcome.out,
              testing::EndsWith(
                  "status 0, handle 100, 0 live; an HSA agent was given, but no HSA runtime is loaded\n"));
}

TEST(Binary, TheDebugTraceDisassemblesEveryStream) {
  const std::string trace = run({"env", "AQLPROFILE_DEBUG_TRACE=1", LIFETIME_APP, kLibrary}).err;
  EXPECT_THAT(trace, HasSubstr("aqlprofile: gfx90a stop: 11 dwords (44 bytes)\n"));
  EXPECT_THAT(trace, HasSubstr("SQ_PERFCOUNTER0_SELECT = 0xf0ff004 (PERF_SEL=4 "));
}

}  // namespace
}  // namespace aqlprof::test
