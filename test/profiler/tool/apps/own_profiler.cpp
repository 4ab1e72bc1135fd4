// A program's own profiler, which treats queues as rocprofiler-sdk does for PyTorch. Name it first in
// HSA_TOOLS_LIB. It prints how many dispatches it saw.
#include <hsa/hsa_api_trace.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "profiler/tool/packet.h"
#include "profiler/tool/runtime.h"

namespace {

using aqlprof::tool::Packet;

aqlprof::tool::Runtime real;
std::atomic<int> dispatches = 0;

// A dispatch's signal moves to a barrier behind it.
void rewrite(const void* packets, uint64_t count, uint64_t /*index*/, void* /*data*/,
             hsa_amd_queue_intercept_packet_writer write) {
  for (const Packet& packet : std::span(static_cast<const Packet*>(packets), count)) {
    std::array<Packet, 2> written = {packet};
    if (packet.is_dispatch()) written[1] = aqlprof::tool::fence(std::exchange(written[0].completion, {}));
    dispatches += packet.is_dispatch() ? 1 : 0;
    write(written.data(), packet.is_dispatch() ? 2 : 1);
  }
}

hsa_status_t create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                    aqlprof::tool::ErrorCallback on_error, void* data, uint32_t private_size,
                    uint32_t group_size, hsa_queue_t** queue) {
  const hsa_status_t status =
      real.amd.intercept_create(agent, size, type, on_error, data, private_size, group_size, queue);
  if (status != HSA_STATUS_SUCCESS) return status;
  return real.amd.intercept_register(*queue, rewrite, nullptr);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

bool OnLoad(HsaApiTable* table, uint64_t /*version*/, uint64_t /*failed_count*/,
            const char* const* /*failed*/) {
  if (std::getenv("HSA_TOOLS_DISABLE_REGISTER") != nullptr) return false;
  real = aqlprof::tool::ApiTable(*table).runtime();
  table->core_->hsa_queue_create_fn = create;
  return true;
}

void OnUnload() {
  std::printf("the program's profiler saw %d dispatches%s\n", dispatches.load(),
              real.has_intercept_markers ? "" : ", on an old runtime");
}
}
#pragma GCC visibility pop
