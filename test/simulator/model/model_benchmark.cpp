// What the model adds to the time that a kernel takes to execute.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "simulator/checks/wait_check.h"
#include "simulator/model/modelled_gpu.h"

namespace aqlprof::sim::model {
namespace {

void execute_kernel(benchmark::State& state, const std::string& target, const char* kernel,
                    uint32_t workgroups, bool counted) {
  ModelledGpu chip(target, std::filesystem::path(KERNEL_DIR) / (target + ".hsaco"));
  std::vector<std::vector<float>> buffers(3, std::vector<float>(1 << 20));
  std::vector<uint64_t> arguments;
  for (std::vector<float>& buffer : buffers) {
    std::iota(buffer.begin(), buffer.end(), 0.0F);
    arguments.push_back(chip.place(buffer));
  }
  const execute::Launch launch = chip.launch(kernel, {workgroups * 256, 1, 1}, {256, 1, 1}, arguments);
  // The simulator always makes this check.
  checks::WaitCheck waits;
  chip.run(launch);
  for (auto _ : state) {
    if (counted) {
      chip.watch(launch, {&waits});
    } else {
      chip.run(launch, {&waits});
    }
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_kib"] = usage.ru_maxrss;
}

[[maybe_unused]] const bool kRegistered = [] {
  const std::pair<const char*, uint32_t> kernels[] = {
      {"matmul", 256},     {"tiled_matmul", 256}, {"saxpy", 4096},    {"reduction", 4096},
      {"mandelbrot", 256}, {"attraction", 256},   {"histogram", 4096}};
  for (const std::string target : {"gfx90a", "gfx1100"}) {
    for (const auto& [kernel, workgroups] : kernels) {
      for (const bool counted : {false, true}) {
        const std::string name = target + "/" + kernel + (counted ? "/counted" : "/plain");
        benchmark::RegisterBenchmark(name.c_str(), execute_kernel, target, kernel, workgroups, counted)
            ->MeasureProcessCPUTime()
            ->Unit(benchmark::kMillisecond);
      }
    }
  }
  // The peak is the process's, so run each of these alone.
  for (const uint32_t workgroups : {1 << 13, 1 << 17}) {
    const std::string name = "memory/" + std::to_string(workgroups);
    benchmark::RegisterBenchmark(name.c_str(), execute_kernel, "gfx90a", "sweep", workgroups, true)
        ->Iterations(1);
  }
  return true;
}();

}  // namespace
}  // namespace aqlprof::sim::model
