// How fast the simulator takes packets. Run it inside `aqlprof sim`.
#include <benchmark/benchmark.h>

#include "hsa_app.h"

namespace {

using namespace hsa_app;

// The argument is how many dispatches go before each wait.
void dispatches(benchmark::State& state) {
  const Runtime runtime;
  const Gpu gpu;
  const Kernel kernel(gpu, KERNEL_DIR, "spin");
  const Queue queue(gpu);
  while (state.KeepRunningBatch(state.range(0))) {
    for (int64_t sent = 1; sent < state.range(0); ++sent) queue.submit(kernel.dispatch(256, 256));
    queue.run(kernel.dispatch(256, 256));
  }
}
BENCHMARK(dispatches)->Arg(1)->Arg(1000)->UseRealTime();

}  // namespace
