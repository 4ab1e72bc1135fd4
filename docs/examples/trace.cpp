// Traces one dispatch on the first shader engine with the aqlprofile_* API, and saves the trace for
// `aqlprof decode`.
#include <cstdio>
#include <cstdlib>

#include "profile_memory.h"

namespace {

using namespace hsa_app;

std::string trace_dispatch(const Gpu& gpu) {
  const aqlprofile_att_parameter_t parameters[] = {
      {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK, {0x1}},
      {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE, {16 << 20}},
  };
  ProfileMemory memory(gpu);
  aqlprofile_handle_t handle{};
  aqlprofile_att_control_aql_packets_t packets{};
  require(aqlprofile_att_create_packets(&handle, &packets, {gpu.agent(), parameters, std::size(parameters)},
                                        ProfileMemory::allocate, ProfileMemory::release, ProfileMemory::copy,
                                        &memory));

  const Kernel kernel(gpu, KERNEL_DIR, "spin");
  const Queue queue(gpu);
  queue.submit(packets.start_packet);
  queue.submit(kernel.dispatch(256000, 256));
  queue.run(packets.stop_packet);

  std::string trace;
  const auto keep = [](uint32_t /*engine*/, void* bytes, uint64_t size, void* kept) {
    static_cast<std::string*>(kept)->assign(static_cast<const char*>(bytes), size);
    return HSA_STATUS_SUCCESS;
  };
  const hsa_status_t status = aqlprofile_att_iterate_data(handle, keep, &trace);
  aqlprofile_att_delete_packets(handle);
  require(status);
  return trace;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("give the name of the file to write");
  const Runtime runtime;
  const Gpu gpu;
  const std::string trace = trace_dispatch(gpu);
  if (!(std::ofstream(argv[1], std::ios::binary) << trace << std::flush)) {
    throw std::runtime_error(std::string("cannot write ") + argv[1]);
  }
  std::printf("Saved %zu bytes of trace from %s in %s.\n", trace.size(), gpu.product().c_str(), argv[1]);
  if (std::getenv("AQLPROF_SIM") != nullptr) std::puts("The trace is simulated: no kernel was executed.");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "trace: %s\n", error.what());
  return 1;
}
