// Each case runs at three sizes, ten times apart. Equal rates mean that the cost is linear.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <array>

#include "profiler/metrics/evaluation.h"

namespace aqlprof::metrics {
namespace {

// Different events, dealt to five blocks in turn. In the pattern, {} is each of them.
std::vector<std::string> numbered_requests(const char* pattern, size_t count) {
  constexpr std::array kBlocks = {"TCC", "TCP", "GDS", "SX", "CPC"};
  std::vector<std::string> requests;
  for (size_t i = 0; i < count; ++i) {
    const std::string counter = fmt::format("{}:{}", kBlocks[i % kBlocks.size()], i / kBlocks.size());
    requests.push_back(fmt::format(fmt::runtime(pattern), counter));
  }
  return requests;
}

void plan(benchmark::State& state, const char* pattern) {
  const Catalogue& catalogue = catalogue_of("gfx90a");
  const auto quantities = catalogue.resolve_all(numbered_requests(pattern, state.range(0)));
  size_t passes = 0;
  for ([[maybe_unused]] auto round : state) passes = plan_passes(catalogue, quantities).passes.size();
  state.SetItemsProcessed(state.iterations() * state.range(0));
  state.counters["passes"] = static_cast<double>(passes);
}

void at_three_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(40)->Arg(400)->Arg(4000)->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(plan, counters, "{}")->Apply(at_three_sizes);
BENCHMARK_CAPTURE(plan, metrics, "reduce({},sum)/GRBM_GUI_ACTIVE")->Apply(at_three_sizes);

}  // namespace
}  // namespace aqlprof::metrics
