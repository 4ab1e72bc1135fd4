// What tracing adds to a call, in a program that `aqlprof run` starts on the simulator.
//
// The program measures the CPU time of all its threads, in user and system mode, until the records are in a
// real file. `alone` is a call's time without the tool, and `added` is the rest; each is the least of five
// runs.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <limits>

#include "profiler/records/records.h"
#include "profiler/tool/host/call_log.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

constexpr int64_t kCallsInAll = 1'000'000;

// `what` and `library` are for the program's mode `cost`. `flag` is --stats for a run that traces no call.
void traced_call(benchmark::State& state, const char* flag, const char* what, const char* library) {
  const TempDir folder;
  const auto least_seconds = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--", TOOL_TEST_APP, "cost", std::to_string(kCallsInAll / state.range(0)),
                               std::to_string(state.range(0)), what, library});
    double least = std::numeric_limits<double>::infinity();
    for (int run = 0; run < 5 && !state.error_occurred(); ++run) {
      const Outcome outcome = run_aqlprof(words);
      outcome.code == 0 ? void(least = std::min(least, std::stod(outcome.out)))
                        : state.SkipWithError(outcome.err.c_str());
    }
    return least / kCallsInAll;
  };
  for (auto _ : state) {
    const double alone = least_seconds({"sim", "--gpu", "gfx90a"});
    const double traced = least_seconds(
        {"run", "--sim", "gfx90a", flag, "-d", folder.path(), "-o", "r", "--minimum-output-data", "9999999"});
    state.counters["alone_ns"] = alone * 1e9;
    state.counters["added_ns"] = (traced - alone) * 1e9;
  }
  if (state.error_occurred()) return;
  const bool recorded = records::tally_records(folder.path() / "r_records/pass_1").traced >= kCallsInAll;
  if (recorded == (std::string_view(flag) == "--stats")) state.SkipWithError("the wrong calls were recorded");
}

void on_one_thread(benchmark::internal::Benchmark* runs) {
  runs->ArgName("threads")->Arg(1)->Iterations(1)->Unit(benchmark::kMillisecond);
}
void on_threads(benchmark::internal::Benchmark* runs) { runs->Apply(on_one_thread)->Arg(2)->Arg(8); }

constexpr const char* kStandInHip = TEST_APPS_DIR "/tool_test_hip7.lib/libamdhip64.so";

BENCHMARK_CAPTURE(traced_call, hsa, "--hsa-trace", "hsa", "")->Apply(on_threads);
BENCHMARK_CAPTURE(traced_call, installed_hip, "--hip-trace", "hip", "libamdhip64.so")->Apply(on_threads);
BENCHMARK_CAPTURE(traced_call, stand_in_for_hip_7, "--hip-trace", "hip", kStandInHip)->Apply(on_threads);
BENCHMARK_CAPTURE(traced_call, roctx_push_and_pop, "--marker-trace", "range", "")->Apply(on_threads);
BENCHMARK_CAPTURE(traced_call, off_hsa, "--stats", "hsa", "")->Apply(on_one_thread);
BENCHMARK_CAPTURE(traced_call, off_hip, "--stats", "hip", kStandInHip)->Apply(on_one_thread);
BENCHMARK_CAPTURE(traced_call, off_roctx, "--stats", "range", "")->Apply(on_one_thread);

// The limit: two readings of the clock.
void limit_of_call(benchmark::State& state) {
  for (auto _ : state) {
    benchmark::DoNotOptimize(tool::boot_time());
    benchmark::DoNotOptimize(tool::boot_time());
  }
}
BENCHMARK(limit_of_call);

}  // namespace
}  // namespace aqlprof::test
