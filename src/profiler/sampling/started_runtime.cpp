#include "profiler/sampling/started_runtime.h"

namespace aqlprof::sampling {

StartedRuntime::StartedRuntime() {
  if (!library_) throw std::runtime_error("this process has not loaded the HSA runtime, libhsa-runtime64");
#define BIND(function) library_.bind(core.function##_fn, #function)
  BIND(hsa_init);
  BIND(hsa_shut_down);
  BIND(hsa_status_string);
  BIND(hsa_iterate_agents);
  BIND(hsa_agent_get_info);
  BIND(hsa_memory_copy);
  BIND(hsa_queue_create);
  BIND(hsa_queue_destroy);
  BIND(hsa_queue_add_write_index_relaxed);
  BIND(hsa_queue_load_read_index_scacquire);
  BIND(hsa_signal_create);
  BIND(hsa_signal_destroy);
  BIND(hsa_signal_store_screlease);
  BIND(hsa_signal_wait_scacquire);
#undef BIND
  library_.bind(amd.pool_get_info, "hsa_amd_memory_pool_get_info");
  library_.bind(amd.iterate_pools, "hsa_amd_agent_iterate_memory_pools");
  library_.bind(amd.pool_allocate, "hsa_amd_memory_pool_allocate");
  library_.bind(amd.pool_free, "hsa_amd_memory_pool_free");
  library_.bind(amd.allow_access, "hsa_amd_agents_allow_access");
  library_.bind(amd.queue_set_priority, "hsa_amd_queue_set_priority");
  check(core.hsa_init_fn(), "cannot start the HSA runtime");
}

std::vector<hsa_agent_t> StartedRuntime::gpus() const {
  std::vector<hsa_agent_t> agents;
  tool::for_each<hsa_agent_t>(core.hsa_iterate_agents_fn,
                              [&](hsa_agent_t agent) { agents.push_back(agent); });
  std::erase_if(agents,
                [&](hsa_agent_t agent) { return info(agent, HSA_AGENT_INFO_DEVICE) != HSA_DEVICE_TYPE_GPU; });
  return agents;
}

}  // namespace aqlprof::sampling
