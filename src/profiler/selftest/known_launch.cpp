// aqlprof-known-launch NODE GENERATION: a plain HSA program that runs kLaunches on one GPU.
//
// Its kernel is a descriptor and machine code in executable memory, as ROCR's own copy kernels are. So it
// needs no compiler, and no code object for each target.
#include "profiler/selftest/known_launch.h"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "hsa_app.h"
#include "profiler/tool/kernel_descriptor.h"

namespace aqlprof::selftest {
namespace {

struct Kernel {
  tool::KernelDescriptor descriptor;
  alignas(1024) std::array<uint32_t, 768> code{};
};

// It sleeps for a moment and ends, and touches neither registers nor memory.
Kernel make_kernel(uint32_t generation) {
  const bool renumbered = generation >= 11;
  const uint32_t s_sleep = renumbered ? 0xbf830000 : 0xbf8e0000;
  const uint32_t s_endpgm = renumbered ? 0xbfb00000 : 0xbf810000;

  Kernel kernel;
  kernel.descriptor.entry_offset = offsetof(Kernel, code);
  if (wave_size(generation) == 32) kernel.descriptor.properties = tool::KernelDescriptor::kWave32;
  kernel.code.fill(s_endpgm);  // the GPU fetches ahead
  kernel.code[0] = s_sleep | 4;
  return kernel;
}

hsa_app::Gpu find_gpu(uint32_t node) {
  const std::vector<hsa_agent_t> gpus = hsa_app::agents(HSA_DEVICE_TYPE_GPU);
  for (size_t i = 0; i < gpus.size(); ++i) {
    if (hsa_app::agent_info<uint32_t>(gpus[i], HSA_AGENT_INFO_NODE) == node) return hsa_app::Gpu(i);
  }
  throw std::runtime_error("this HSA runtime does not offer the GPU; a newer ROCm may know it");
}

void name_runtime() {
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, "hsa_init"), &library);
  std::cout << kRuntimeLabel << std::filesystem::canonical(library.dli_fname).string() << std::endl;
}

void launch(uint32_t node, uint32_t generation) {
  const hsa_app::Runtime runtime;
  const hsa_app::Gpu gpu = find_gpu(node);
  const hsa_app::Buffer kernel = gpu.command_memory(sizeof(Kernel));
  new (kernel.get()) Kernel(make_kernel(generation));

  const hsa_app::Queue queue(gpu);
  for (const Launch& each : kLaunches) {
    queue.run(hsa_kernel_dispatch_packet_t{.setup = 1,
                                           .workgroup_size_x = each.workgroup_size,
                                           .workgroup_size_y = 1,
                                           .workgroup_size_z = 1,
                                           .grid_size_x = each.workgroups * each.workgroup_size,
                                           .grid_size_y = 1,
                                           .grid_size_z = 1,
                                           .kernel_object = reinterpret_cast<uint64_t>(kernel.get())});
  }
}

}  // namespace
}  // namespace aqlprof::selftest

int main(int argc, char** argv) {
  using namespace aqlprof::selftest;
  alarm(kPatienceSeconds);
  try {
    if (argc != 3) throw std::invalid_argument("this program is for `aqlprof selftest` to run");
    name_runtime();
    launch(std::stoul(argv[1]), std::stoul(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
