// An HSA program, for runtimes that the installed HIP cannot use: store KERNEL_FOLDER WORK_ITEMS [freed]
// It has each work-item store a word in a buffer of 64, prints their sum, and does it all again.
#include <array>
#include <cstdio>
#include <numeric>
#include <string>

#include "hsa_app.h"

namespace {

void store_and_sum(const char* folder, uint16_t items, bool freed) {
  const hsa_app::Runtime runtime;
  const hsa_app::Gpu gpu;
  const hsa_app::Kernel kernel(gpu, folder, "store");
  std::array<int, 64> values{};
  hsa_app::Buffer buffer = gpu.device_memory(sizeof values);
  const hsa_app::Buffer arguments = gpu.host_memory(sizeof(void*));
  *static_cast<void**>(arguments.get()) = buffer.get();
  if (freed) {
    buffer.reset();
    buffer = gpu.device_memory(sizeof values);
  }

  hsa_app::Queue(gpu).run(kernel.dispatch(items, items, arguments.get()));
  hsa_app::check(hsa_memory_copy(values.data(), buffer.get(), sizeof values), "copy");
  hsa_amd_pointer_info_t info{.size = sizeof info};
  hsa_app::check(hsa_amd_pointer_info(buffer.get(), &info, nullptr, nullptr, nullptr), "ask about memory");
  std::printf("%d in %zu bytes\n", std::accumulate(values.begin(), values.end(), 0), info.sizeInBytes);
}

}  // namespace

int main(int argc, char** argv) try {
  for (int round = 0; round < 2; ++round) store_and_sum(argv[1], std::stoi(argv[2]), argc > 3);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
