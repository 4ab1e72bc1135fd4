// How long the results of a run of two passes take to merge and write, and the most memory that takes.

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "profiler/results/saved_run.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

void write_results(benchmark::State& state, writers::Outputs outputs) {
  const TempDir dir;
  outputs.prefix = dir.path() / "out";
  if (!outputs.page.empty()) outputs.page = dir.path() / outputs.page;
  const auto records = results::records_folder(outputs.prefix);
  const results::Run run = make_run({"SQ_WAVES", "GRBM_COUNT", "TCC_HIT", "TCC_MISS", "HITS_PER_MISS"}, 2);
  results::save_run(records, run);
  RecordedProcess first(records, run, 1, {"SQ_WAVES", "TCC_HIT"});
  RecordedProcess second(records, run, 2, {"GRBM_COUNT", "TCC_MISS"});
  for (uint32_t i = 0; i < state.range(0); ++i) {
    const Launch launch{
        .symbol = "kernel_" + std::to_string(i % 20), .value = i, .slope = 3, .queue = i % 4 + 1};
    first.add(launch);
    second.add(launch);
  }

  for ([[maybe_unused]] auto _ : state) write_outputs(dir.path(), outputs);
  state.SetItemsProcessed(state.iterations() * state.range(0));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(20000)->Arg(200000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(write_results, csv, {.csv = true})->Apply(sizes);
BENCHMARK_CAPTURE(write_results, json, {.json = true})->Apply(sizes);
BENCHMARK_CAPTURE(write_results, timeline, {.timeline = true})->Apply(sizes);
BENCHMARK_CAPTURE(write_results, page, {.page = "out.html"})->Apply(sizes);

}  // namespace
}  // namespace aqlprof::test
