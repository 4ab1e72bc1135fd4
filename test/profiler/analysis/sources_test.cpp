#include "profiler/analysis/sources.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "profiler/analysis/analyze.h"
#include "profiler/metrics/evaluation.h"
#include "support/process.h"

namespace aqlprof::analysis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSysinfo =
    "command,gpu_model,gpu_arch,cu_per_gpu,se_per_gpu,max_sclk,max_mclk,num_xcd,num_hbm_channels\n"
    "./app 5,MI200,gfx90a,110,8,1000,1500,1,32\n";
constexpr const char* kAgents =
    "Node_Id,Logical_Node_Id,Agent_Type,Num_Xcc,Cu_Count,Num_Shader_Banks,Simd_Arrays_Per_Engine,Name,"
    "Product_Name\n"
    "0,0,CPU,0,64,0,0,EPYC,EPYC\n3,1,GPU,1,104,8,1,gfx90a,AMD Instinct MI210\n4,2,GPU,1,96,6,2,gfx1100,RX "
    "7900 XTX\n";

// Two dispatches, of 1 and 3 us, that read 64 and 192 KB.
constexpr const char* kWide =
    "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,obj,TCC_EA_RDREQ_sum,TCC_EA_RDREQ_32B_sum,Start_"
    "Timestamp,End_Timestamp\n"
    "0,\"f(int, \"\"a\"\") [clone .kd]\",2,65536,256,0x7f,1000.0,0.0,13386742234691895,13386742234692895\n"
    "1,\"f(int, \"\"a\"\") [clone .kd]\",2,65536,256,0x7f,3000.0,0.0,13386742234700001,13386742234703001\n";
constexpr const char* kLongHeader =
    "Dispatch_Id,Agent_Id,Thread_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,Start_"
    "Timestamp,End_Timestamp\n";

std::string long_row(int dispatch, const std::string& counter, double value, int thread = 7,
                     const char* agent = "Agent 1") {
  return fmt::format("{},\"{}\",{},65536,\"f(int, \"\"a\"\")\",256,{},{:.6f},{},{}\n", dispatch, agent,
                     thread, counter, value, 10000 * dispatch, 10000 * dispatch + 2000 * dispatch - 1000);
}

std::string long_table(const std::string& counter, double value, int thread = 7) {
  return kLongHeader + long_row(1, counter, value, thread) + long_row(2, counter, 3 * value, thread);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

struct Sources : testing::Test {
  void write(const std::filesystem::path& name, const std::string& text) const {
    create_directories((folder.path() / name).parent_path());
    folder.write(name, text);
  }
  Analysis read() const { return analyze(read_workload(folder.path())); }

  void expect_the_two_dispatches() const {
    const Analysis analysis = read();
    ASSERT_EQ(analysis.kernels.size(), 1);
    EXPECT_EQ(analysis.kernels[0].name, "f(int, \"a\")");
    EXPECT_EQ(analysis.kernels[0].dispatches, 2);
    EXPECT_EQ(analysis.kernels[0].time, 4000);
    EXPECT_EQ(analysis.kernels[0].bytes_read, 128000);
  }

  std::string fault_in(const std::string& table) const {
    write("sysinfo.csv", kSysinfo);
    write("pmc_perf.csv", table);
    return metrics::error_of([&] { read(); });
  }

  test::TempDir folder;
};

TEST_F(Sources, AWorkloadWithAColumnForEachCounter) {
  write("app/MI200/sysinfo.csv", kSysinfo);
  write("app/MI200/pmc_perf.csv", kWide);
  expect_the_two_dispatches();
  EXPECT_EQ(named(read().gpus[0].peaks, "peak_memory")->value, 1536);
  EXPECT_EQ(named(read().gpus[0].peaks, "peak_vector")->value, 64 * 110);
  EXPECT_THAT(read().kernels[0].command, testing::EndsWith("-- ./app 5"));
}

TEST_F(Sources, AWorkloadWithACompressedFileForEachPass) {
  write("sysinfo.csv", kSysinfo);
  write("results_pmc_perf_0.csv", long_table("TCC_EA0_RDREQ_sum", 1000));
  gzFile file = gzopen((folder.path() / "results_pmc_perf_1.csv.gz").c_str(), "wb");
  gzputs(file, long_table("TCC_EA_RDREQ_32B", 0).c_str());
  gzclose(file);
  expect_the_two_dispatches();
}

TEST_F(Sources, ThePassesOfRocprofv3) {
  write("pmc_1/host/7_agent_info.csv", kAgents);
  write("pmc_1/host/7_counter_collection.csv", long_table("FETCH_SIZE", 62.5));
  write("pmc_2/host/8_agent_info.csv", kAgents);
  write("pmc_2/host/8_counter_collection.csv", long_table("SQ_WAVES", 1024, 8));
  expect_the_two_dispatches();
  EXPECT_EQ(read().kernels[0].gpu, "AMD Instinct MI210 (gfx90a)");
}

struct TracedSources : Sources {
  static constexpr const char* kHeader =
      "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
  // Out of order, as a spreadsheet may sort them.
  const std::string calls = kHeader + std::string(
                                          "HIP_RUNTIME_API,hipDeviceSynchronize,7,7,5,4000,9000\n"
                                          "HIP_RUNTIME_API,hipLaunchKernel,7,7,2,2000,2500\n"
                                          "HIP_RUNTIME_API,hipLaunchKernel,7,7,4,3200,3500\n"
                                          "HIP_COMPILER_API,__hipRegisterFunction,7,7,1,1000,1100\n");

  void SetUp() override {
    write("7_agent_info.csv", kAgents);
    write("7_hip_api_trace.csv", calls);
    write("7_marker_api_trace.csv", kHeader + std::string("MARKER_CORE_API,\"step, one\",7,7,3,3000,3900\n"));
    write("7_memory_copy_trace.csv",
          "Kind,Direction,Start_Timestamp,End_Timestamp\nMEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,8000,8500\n");
    const std::string lead =
        "Dispatch_Id,Agent_Id,Thread_Id,Correlation_Id,Kernel_Name,Start_Timestamp,End_Timestamp";
    write("7_kernel_trace.csv", lead + "\n1,Agent 1,7,2,k,3000,4000\n2,Agent 1,7,4,k,4000,7000\n");
    write("7_counter_collection.csv",
          lead + ",Counter_Name,Counter_Value\n2,Agent 1,7,4,k,4000,7000,FETCH_SIZE,2\n");
  }

  double figure(const char* name) const {
    const Analysis analysis = read();
    const Figure* found = named(analysis.wall_times.at(0).figures, name);
    return found == nullptr ? -1 : found->value;
  }
};

TEST_F(TracedSources, SayWhereTheWallTimeWent) {
  for (const auto& [name, value] : {std::pair("wall_time", 8000),
                                    {"dispatches", 2},
                                    {"kernel_time", 4000},
                                    {"copy_time", 500},
                                    {"idle_time", 3500},
                                    {"wait_time", 5000},
                                    {"launch_time", 800},
                                    {"copy_bytes", -1}}) {
    EXPECT_EQ(figure(name), value) << name;
  }
  write("7_hip_api_trace.csv", "\xEF\xBB\xBF" + replaced(replaced(calls, ",", ";"), "\n", "\r\n\r\n"));
  EXPECT_EQ(figure("wait_time"), 5000);
  write("8_hip_api_trace.csv", calls);
  EXPECT_THAT(read().wall_times.at(1).process, testing::EndsWith("/8"));
}

TEST_F(TracedSources, AreGroupedByRange) {
  const Analysis analysis = analyze(read_workload(folder.path(), "", Grouping::kBoth));
  ASSERT_EQ(analysis.kernels.size(), 2);
  EXPECT_EQ(analysis.kernels[0].name, "step, one: k");
  EXPECT_EQ(analysis.kernels[0].bytes_read, 2048);
  EXPECT_EQ(analysis.kernels[1].name, "(no range): k");
}

TEST_F(TracedSources, KeepTheirKernelsIfTheCallsCannotBeRead) {
  write("7_hip_api_trace.csv", calls + "Total,,28,28,12,10200,16100\n");
  EXPECT_THAT(read().notices, ElementsAre(HasSubstr("7_hip_api_trace.csv:6: this row names no call")));
  EXPECT_EQ(figure("wall_time"), 8000);
  write("7_hip_api_trace.csv", replaced(calls, "4000", "#DIV/0!"));
  EXPECT_EQ(figure("wall_time"), -1);
  write("7_hip_api_trace.csv", replaced(calls, "9000", "9E+03"));
  EXPECT_THAT(read().notices,
              ElementsAre(HasSubstr("7_hip_api_trace.csv:2: this row lacks exact timestamps")));
  EXPECT_EQ(figure("wall_time"), -1);
  EXPECT_EQ(read().kernels.at(0).dispatches, 2);
}

TEST_F(Sources, KeepsKindsOfGpuApartAndAddsUpRowsForPlaces) {
  write("agent_info.csv", kAgents);
  write("counter_collection.csv", kLongHeader + long_row(1, "FETCH_SIZE", 1) + long_row(1, "FETCH_SIZE", 2) +
                                      long_row(2, "FETCH_SIZE", 5, 7, "GPU 1"));
  const Analysis analysis = read();
  ASSERT_EQ(analysis.kernels.size(), 2);
  EXPECT_EQ(analysis.kernels[0].gpu, "RX 7900 XTX (gfx1100)");
  EXPECT_EQ(analysis.kernels[0].share, 75);
  EXPECT_EQ(analysis.kernels[1].bytes_read, 3072);
}

TEST_F(Sources, FindsAHotChannelOnlyAmongAllOfThem) {
  std::string table = kLongHeader;
  for (int channel = 0; channel < 31; ++channel)
    table += long_row(1, fmt::format("TCC_REQ[{}]", channel), channel == 9 ? 9000 : 100);
  write("agent_info.csv", kAgents);
  write("counter_collection.csv", table);
  EXPECT_THAT(read().kernels[0].unchecked, testing::Contains("One hot L2 channel"));
  write("counter_collection.csv", table + long_row(1, "TCC_REQ[31]", 100));
  EXPECT_EQ(read().kernels[0].findings.at(0).name, "hot_channel");
}

TEST_F(Sources, ReadsTablesAsSpreadsheetsSaveThem) {
  write("sysinfo.csv", kSysinfo);
  const std::string semicolons =
      replaced(replaced(replaced(kWide, ",", ";"), "int; ", "int, "), "0.0", "0,0");
  for (const std::string& table :
       {"\xEF\xBB\xBF" + replaced(kWide, "\n", "\r\n"), replaced(kWide, "\n", "\r"), "sep=;\n" + semicolons,
        "My profile,,\n\n" + replaced(kWide, "\n", ",,\n,,,\n"),
        replaced(replaced(kWide, "Kernel_Name", " kernel name "), "3000.0", "\"3,000\"")}) {
    SCOPED_TRACE(table);
    write("pmc_perf.csv", table);
    expect_the_two_dispatches();
  }
}

TEST_F(Sources, SaysWhatIsLost) {
  write("sysinfo.csv", kSysinfo);
  write("pmc_perf.csv", kWide + std::string("2,\"f(in"));
  expect_the_two_dispatches();
  EXPECT_THAT(read().notices, ElementsAre(HasSubstr("pmc_perf.csv:4: the last row is cut short")));
  write("pmc_perf.csv", replaced(kWide, "int, ", "int,\u00A0") + "Total,,,,,,4000,0,,\n");
  expect_the_two_dispatches();
  EXPECT_THAT(read().notices, ElementsAre(HasSubstr("pmc_perf.csv:4: this row names no kernel")));
  write("pmc_perf.csv",
        "Kernel_Name,SQ_BUSY_CYCLES,Start_Timestamp,End_Timestamp\nk,40000,1.62068E+14,1.62068E+14\n");
  EXPECT_THAT(read().notices, ElementsAre(HasSubstr("timestamps have been rounded")));
  EXPECT_EQ(read().kernels[0].time, 5000);
}

TEST_F(Sources, FaultsGetFileLineAndCause) {
  EXPECT_THAT(metrics::error_of([&] { read(); }), HasSubstr("holds no results of `aqlprof run`"));
  EXPECT_THAT(fault_in(""), HasSubstr("pmc_perf.csv:1: there is no header with a column Kernel_Name"));
  EXPECT_THAT(fault_in(replaced(kWide, "3000.0", "many")),
              HasSubstr("pmc_perf.csv:3: TCC_EA_RDREQ_sum \"many\" is not a number"));
  EXPECT_THAT(fault_in(replaced(kWide, "1000.0,", "")),
              HasSubstr("pmc_perf.csv:2: this row has 9 cells, and the header 10"));
  EXPECT_THAT(fault_in("Kernel_Name;SQ_WAVES\nk;1.024\n"),
              HasSubstr(":2: SQ_WAVES \"1.024\" could be a fraction or thousands"));
  EXPECT_THAT(fault_in("Kernel_Name,SQ_WAVES\n\"k,1\nk,2\n"), HasSubstr(":2: a quote is not closed"));
  EXPECT_THAT(fault_in(std::string("K\0e\0", 4)), HasSubstr("not text in UTF-8"));
}

TEST_F(Sources, TheCommandWritesJsonAndText) {
  const std::string table = folder.write("my.csv", replaced(kWide, "f(int", "f(\x1b[2Jint"));
  EXPECT_THAT(test::run_aqlprof({"analyze", table}).err, HasSubstr("name its GPU, as in --gpu MI300X"));
  const auto json = nlohmann::json::parse(
      test::run_aqlprof({"analyze", table, "--gpu", "MI210", "--json", "--peak", "memory=64"}).out);
  EXPECT_EQ(json["format_version"], 1);
  EXPECT_EQ(json["kernels"][0]["bytes_read"], 128000);
  EXPECT_EQ(json["kernels"][0]["bytes_written"], nullptr);
  EXPECT_EQ(json["kernels"][0]["bound"], "unknown");
  EXPECT_EQ(json["kernels"][0]["levels"][3]["peak"], 64);
  const std::string text = test::run_aqlprof({"analyze", table, "--gpu", "MI210"}).out;
  EXPECT_THAT(text, HasSubstr("1. f(\\x1b[2Jint"));
  EXPECT_THAT(text, HasSubstr("aqlprof run --set overview"));
  EXPECT_EQ(test::run_aqlprof({"analyze", table, "--gpu", "MI210", "--peak", "speed=1"}).code, 2);
  EXPECT_EQ(test::run_aqlprof({"analyze", table, "--gpu", "MI210", "-k", "other"}).code, 1);
}

}  // namespace
}  // namespace aqlprof::analysis
