// libaqlprof-queues.so: a tool of the HSA runtime that sends each new queue one packet, to enable counting.
#include <cstdio>
#include <span>

#include "profiler/sampling/submit.h"

namespace aqlprof::sampling {
namespace {

tool::Runtime unhooked;

// The program gets its queue whatever happens.
void enable_new_queue(hsa_agent_t agent, hsa_queue_t* queue) try {
  if (unhooked.is_gpu(agent)) enable_counting(unhooked, agent, queue);
} catch (const std::exception& error) {
  std::fprintf(stderr, "aqlprof: shader counters will not see one of the program's queues: %s\n",
               error.what());
}

void hook_queue_creation(const tool::ApiTable& table) {
  unhooked = table.runtime();
  table.core().hsa_queue_create_fn = [](hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                                        tool::ErrorCallback on_error, void* data, uint32_t private_size,
                                        uint32_t group_size, hsa_queue_t** queue) {
    const hsa_status_t status =
        unhooked.core.hsa_queue_create_fn(agent, size, type, on_error, data, private_size, group_size, queue);
    if (status == HSA_STATUS_SUCCESS) enable_new_queue(agent, *queue);
    return status;
  };
  tool::AmdFunctions amd = unhooked.amd;
  if (amd.amd_queue_create == nullptr) return;
  amd.amd_queue_create = [](hsa_agent_t agent, tool::QueueDescriptor* wanted, uint32_t count) {
    const hsa_status_t status = unhooked.amd.amd_queue_create(agent, wanted, count);
    // After a failure, some descriptors may hold what the caller left there.
    for (const tool::QueueDescriptor& made : std::span(wanted, status == HSA_STATUS_SUCCESS ? count : 0)) {
      if (made.engine == tool::QueueDescriptor::kCompute) enable_new_queue(agent, made.queue);
    }
    return status;
  };
  table.set_amd(amd);
}

}  // namespace
}  // namespace aqlprof::sampling

extern "C" [[gnu::visibility("default")]] bool OnLoad(HsaApiTable* table, uint64_t /*version*/,
                                                      uint64_t /*failed_count*/,
                                                      const char* const* /*failed*/) try {
  aqlprof::sampling::hook_queue_creation(aqlprof::tool::ApiTable(*table));
  return true;
} catch (const std::exception& error) {
  std::fprintf(stderr, "aqlprof: shader counters will not see the program's queues: %s\n", error.what());
  return false;
}
