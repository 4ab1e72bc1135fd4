// The application's own HSA runtime, reached only through the table that it hands to tools.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_api_trace.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>

#include <cstdint>
#include <string_view>

namespace aqlprof::tool {

// The AMD extensions that we use. AmdExtTable cannot serve: it has the layout of our build's headers.
struct AmdFunctions {
  decltype(hsa_amd_profiling_set_profiler_enabled)* set_profiler_enabled = nullptr;
  decltype(hsa_amd_profiling_get_dispatch_time)* get_dispatch_time = nullptr;
  decltype(hsa_amd_queue_cu_set_mask)* queue_cu_set_mask = nullptr;
  decltype(hsa_amd_memory_pool_get_info)* pool_get_info = nullptr;
  decltype(hsa_amd_agent_iterate_memory_pools)* iterate_pools = nullptr;
  decltype(hsa_amd_memory_pool_allocate)* pool_allocate = nullptr;
  decltype(hsa_amd_memory_pool_free)* pool_free = nullptr;
  decltype(hsa_amd_agents_allow_access)* allow_access = nullptr;
  decltype(hsa_amd_queue_intercept_create)* intercept_create = nullptr;
  decltype(hsa_amd_queue_intercept_register)* intercept_register = nullptr;
  decltype(hsa_amd_queue_set_priority)* queue_set_priority = nullptr;
};

// The functions as they were before we hooked any.
struct Runtime {
  CoreApiTable core{};
  AmdFunctions amd;
  hsa_ven_amd_loader_1_01_pfn_t loader{};
  uint64_t clock_hz = 0;

  // Throws std::runtime_error, as "`action`: the runtime's words", unless the status is success.
  void check(hsa_status_t status, std::string_view action) const;

  uint64_t nanoseconds(uint64_t ticks) const;
  uint64_t now() const;
};

class ApiTable {
 public:
  // Throws std::runtime_error, naming the versions, for a layout that we do not know.
  explicit ApiTable(HsaApiTable& table);

  CoreApiTable& core() const { return *table_.core_; }
  AmdFunctions amd() const;
  void set_amd(const AmdFunctions& functions) const;

  Runtime runtime() const;

 private:
  template <typename Functions, typename Visit>
  void visit_amd(Functions& functions, Visit visit) const;

  HsaApiTable& table_;
  size_t inserted_ = 0;
};

// Runs one of the runtime's iterate functions with a lambda. `iterate` takes the callback and its data.
template <typename Item, typename Iterate, typename Visit>
hsa_status_t for_each(Iterate iterate, Visit visit) {
  return iterate(
      [](Item item, void* data) {
        (*static_cast<Visit*>(data))(item);
        return HSA_STATUS_SUCCESS;
      },
      &visit);
}

}  // namespace aqlprof::tool
