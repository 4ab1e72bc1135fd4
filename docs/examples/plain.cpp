// Runs a kernel three times and does no profiling, as a program to try `aqlprof run` on.
#include <cstdio>

#include "hsa_app.h"

int main() try {
  const hsa_app::Runtime runtime;
  const hsa_app::Gpu gpu;
  const hsa_app::Kernel kernel(gpu, KERNEL_DIR, "spin");
  const hsa_app::Queue queue(gpu);
  for (const uint32_t work_items : {64000, 128000, 256000}) {
    queue.run(kernel.dispatch(work_items, 256));
    std::printf("Launched %u waves.\n", work_items / gpu.wave_size());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "plain: %s\n", error.what());
  return 1;
}
