// launch KERNEL WORKGROUPS
// Runs one of kernels.cl, and prints the seconds of CPU time that it took and the process's peak memory in
// KiB.
#include <sys/resource.h>

#include <cstdio>
#include <ctime>
#include <numeric>

#include "hsa_app.h"

int main(int count, char** words) try {
  if (count != 3) throw std::runtime_error("usage: launch KERNEL WORKGROUPS");
  const hsa_app::Runtime runtime;
  const hsa_app::Gpu gpu;
  const hsa_app::Kernel kernel(gpu, SPEED_KERNEL_DIR, words[1]);
  const hsa_app::Queue queue(gpu);

  constexpr size_t kElements = 1 << 20;
  const hsa_app::Buffer data = gpu.host_memory(3 * kElements * sizeof(float));
  const hsa_app::Buffer arguments = gpu.host_memory(512);
  for (size_t i = 0; i < 3; ++i) {
    float* first = static_cast<float*>(data.get()) + i * kElements;
    std::iota(first, first + kElements, 0.0F);
    static_cast<float**>(arguments.get())[i] = first;
  }

  // The first dispatch pays for what happens once in a process.
  queue.run(kernel.dispatch(256, 256, arguments.get()));
  const std::clock_t start = std::clock();
  queue.run(kernel.dispatch(std::stoul(words[2]) * 256, 256, arguments.get()));
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("took %f %ld\n", seconds, usage.ru_maxrss);
} catch (const std::exception& error) {
  std::fprintf(stderr, "launch: %s\n", error.what());
  return 1;
}
