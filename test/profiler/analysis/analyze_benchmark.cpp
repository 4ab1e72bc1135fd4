// Reads and analyses rocprofv3's CSV, with 8 counters for each dispatch.
#include <benchmark/benchmark.h>
#include <fmt/ostream.h>

#include <fstream>

#include "profiler/analysis/analyze.h"
#include "profiler/analysis/sources.h"
#include "support/process.h"

namespace aqlprof::analysis {
namespace {

void analyze_table(benchmark::State& state) {
  const test::TempDir folder;
  const std::string path = folder.path() / "counter_collection.csv";
  std::ofstream file(path);
  fmt::print(
      file,
      "Dispatch_Id,Agent_Id,Thread_Id,Grid_Size,Kernel_Name,Workgroup_Size,VGPR_Count,Counter_Name,Counter_"
      "Value,Start_Timestamp,End_Timestamp\n");
  for (int64_t id = 0; id < state.range(0); ++id) {
    for (const char* counter : {"SQ_WAVES", "SQ_INSTS_VALU", "SQ_WAVE_CYCLES", "GRBM_GUI_ACTIVE",
                                "TCC_HIT_sum", "TCC_MISS_sum", "FETCH_SIZE", "WRITE_SIZE"}) {
      fmt::print(file, "{},\"Agent 1\",7,65536,\"kernel_{}(float*, int)\",256,32,\"{}\",{}.000000,{},{}\n",
                 id, id % state.range(1), counter, 1000 + id % 77, id * 9000, id * 9000 + 5000);
    }
  }
  file.close();
  for ([[maybe_unused]] auto step : state) benchmark::DoNotOptimize(analyze(read_workload(path, "MI300X")));
}

BENCHMARK(analyze_table)
    ->ArgNames({"dispatches", "kernels"})
    ->Args({100000, 100})
    ->Args({1000000, 100})
    ->Args({30000, 3000})
    ->Args({30000, 30000})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace aqlprof::analysis
