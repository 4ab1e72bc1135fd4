// Computes y = 2x + y and checks it. On the simulator it needs --execute.
#include <cstdio>
#include <numeric>

#include "hsa_app.h"

int main() try {
  constexpr uint32_t kCount = 1 << 18;
  const hsa_app::Runtime runtime;
  const hsa_app::Gpu gpu;
  const hsa_app::Kernel kernel(gpu, KERNEL_DIR, "saxpy");

  std::vector<float> values(kCount);
  std::iota(values.begin(), values.end(), 0.0F);
  const size_t bytes = kCount * sizeof(float);
  const hsa_app::Buffer x = gpu.device_memory(bytes);
  const hsa_app::Buffer y = gpu.device_memory(bytes);
  const hsa_app::Buffer arguments = gpu.host_memory(512);
  for (int i = 0; void* vector : {x.get(), y.get()}) {
    hsa_app::check(hsa_memory_copy(vector, values.data(), bytes), "copy to the GPU");
    static_cast<void**>(arguments.get())[i++] = vector;
  }

  hsa_app::Queue(gpu).run(kernel.dispatch(kCount, 256, arguments.get()));

  hsa_app::check(hsa_memory_copy(values.data(), y.get(), bytes), "copy from the GPU");
  uint32_t right = 0;
  for (uint32_t i = 0; i < kCount; ++i) right += values[i] == static_cast<float>(3 * i) ? 1 : 0;
  std::printf("%u of %u results are right.\n", right, kCount);
  return right == kCount ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "saxpy: %s\n", error.what());
  return 1;
}
