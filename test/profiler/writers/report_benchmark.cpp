// How long results take to merge and write, and the most memory that takes. Each case has a usual size, and
// ten times that.

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "profiler/results/saved_run.h"
#include "support/process.h"

namespace aqlprof::test {
namespace {

// Two passes, which give five values for each dispatch.
void save_rank(const std::filesystem::path& prefix, std::optional<uint32_t> rank, int64_t dispatches,
               int64_t kernels) {
  results::Run run = make_run({"SQ_WAVES", "GRBM_COUNT", "TCC_HIT", "TCC_MISS", "HITS_PER_MISS"}, 2);
  run.rank = rank;
  const auto records = results::records_folder(prefix);
  results::save_run(records, run);
  RecordedProcess first(records, run, 1, {"SQ_WAVES", "TCC_HIT"});
  RecordedProcess second(records, run, 2, {"GRBM_COUNT", "TCC_MISS"});
  for (uint32_t i = 0; i < dispatches; ++i) {
    const std::string name = "kernel_" + std::to_string(i % kernels);
    Launch launch{.symbol = "_Z" + std::to_string(name.size()) + name + "Pfi.kd",
                  .value = i,
                  .slope = 3,
                  .queue = i % 4 + 1};
    first.add(launch);
    launch.slope = 1;
    second.add(launch);
  }
}

void measure(benchmark::State& state, const TempDir& dir, writers::Outputs outputs) {
  outputs.prefix = dir.path() / "merged";
  for ([[maybe_unused]] auto _ : state) write_outputs(dir.path(), outputs);
  state.SetItemsProcessed(state.iterations() * state.range(0));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

void dispatches(benchmark::State& state, const writers::Outputs& outputs) {
  const TempDir dir;
  save_rank(dir.path() / "out", std::nullopt, state.range(0), 20);
  measure(state, dir, outputs);
}

const writers::Outputs kCsvAndPage{
    .csv = true, .kernel_trace = true, .stats = true, .html = true, .summary = true};

void distinct_kernels(benchmark::State& state) {
  const TempDir dir;
  save_rank(dir.path() / "out", std::nullopt, state.range(0), state.range(0));
  measure(state, dir, kCsvAndPage);
}

void ranks(benchmark::State& state) {
  const TempDir dir;
  for (uint32_t rank = 0; rank < state.range(0); ++rank) {
    save_rank(dir.path() / ("out_rank" + std::to_string(rank)), rank, 10, 5);
  }
  measure(state, dir, kCsvAndPage);
}

template <int64_t kUsual>
void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(kUsual)->Arg(10 * kUsual)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(dispatches, csv, {.csv = true})->Apply(sizes<20000>);
BENCHMARK_CAPTURE(dispatches, json, {.json = true})->Apply(sizes<20000>);
BENCHMARK_CAPTURE(dispatches, rocpd, {.rocpd = true})->Apply(sizes<20000>);
BENCHMARK_CAPTURE(dispatches, timeline, {.timeline = true})->Apply(sizes<20000>);
BENCHMARK_CAPTURE(dispatches, pftrace, {.pftrace = true})->Apply(sizes<20000>);
BENCHMARK_CAPTURE(dispatches, page, {.html = true})->Apply(sizes<20000>);
BENCHMARK(distinct_kernels)->Apply(sizes<3000>);
BENCHMARK(ranks)->Apply(sizes<200>);

}  // namespace
}  // namespace aqlprof::test
