// Building packets and reading results, each beside its limit: one write of the packet bytes, and one
// callback for each sample.
#include <benchmark/benchmark.h>

#include <cstring>

#include "library/api/workloads.h"

namespace aqlprof::test {
namespace {

const Workload kSixEvents{"6 events", kMi300x.gpu, {{hw::kTcp, 2, 3}}};
const Workload kSixtyEvents{"60 events", kMi300x.gpu, {{hw::kTcp, 15, 4}}};

void create_and_delete(benchmark::State& state, const Workload& workload) {
  Profiler profiler(kOurLibrary, workload);
  for ([[maybe_unused]] auto round : state) profiler.create_and_delete();
  state.SetBytesProcessed(state.iterations() * profiler.commands().size() * 8);
}

void create_limit(benchmark::State& state, const Workload& workload) {
  Profiler profiler(kOurLibrary, workload);
  const std::vector<uint64_t> finished = profiler.commands();
  for ([[maybe_unused]] auto round : state) {
    std::memcpy(profiler.commands().data(), finished.data(), finished.size() * 8);
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * finished.size() * 8);
}

void iterate(benchmark::State& state, const Workload& workload) {
  Profiler profiler(kOurLibrary, workload);
  for ([[maybe_unused]] auto round : state) profiler.iterate();
  state.SetItemsProcessed(state.iterations() * profiler.samples());
}

void iterate_limit(benchmark::State& state, const Workload& workload) {
  Profiler profiler(kOurLibrary, workload);
  for ([[maybe_unused]] auto round : state) profiler.call_back();
  state.SetItemsProcessed(state.iterations() * profiler.samples());
}

void get_values(benchmark::State& state, const Workload& workload) {
  Profiler profiler(kOurLibrary, workload);
  for ([[maybe_unused]] auto round : state) profiler.get_values();
  state.SetItemsProcessed(state.iterations() * profiler.samples());
}

#define WITH_LIMITS(name, workload)                                                       \
  BENCHMARK_CAPTURE(create_and_delete, name, workload)->ThreadRange(1, 2)->UseRealTime(); \
  BENCHMARK_CAPTURE(create_limit, name, workload);                                        \
  BENCHMARK_CAPTURE(iterate, name, workload)->ThreadRange(1, 2)->UseRealTime();           \
  BENCHMARK_CAPTURE(iterate_limit, name, workload)

WITH_LIMITS(mi210, kMi210);
WITH_LIMITS(mi300x, kMi300x);
WITH_LIMITS(rx7900, kRx7900);
BENCHMARK_CAPTURE(create_and_delete, 6_events, kSixEvents);
BENCHMARK_CAPTURE(create_and_delete, 60_events, kSixtyEvents);
BENCHMARK_CAPTURE(get_values, mi300x, kMi300x);
BENCHMARK_CAPTURE(iterate, 6_events, kSixEvents);
BENCHMARK_CAPTURE(iterate, 60_events, kSixtyEvents);

}  // namespace
}  // namespace aqlprof::test
