// The application's own HSA runtime, reached only through the table that it hands to tools.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_api_trace.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "profiler/tool/newer_abi.h"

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
  decltype(hsa_amd_queue_cu_get_mask)* queue_cu_get_mask = nullptr;
  decltype(hsa_amd_signal_async_handler)* async_handler = nullptr;
  hsa_status_t (*pointer_info)(const void*, hsa_amd_pointer_info_t*, void* (*)(size_t), uint32_t*,
                               hsa_agent_t**) = nullptr;
  decltype(hsa_amd_profiling_async_copy_enable)* time_copies = nullptr;
  decltype(hsa_amd_profiling_get_async_copy_time)* get_copy_time = nullptr;
  decltype(hsa_amd_memory_async_copy)* copy = nullptr;
  decltype(hsa_amd_memory_async_copy_rect)* copy_rect = nullptr;

  // These are null in a runtime that lacks them.
  hsa_status_t (*copy_on_engine)(void*, hsa_agent_t, const void*, hsa_agent_t, size_t, uint32_t,
                                 const hsa_signal_t*, hsa_signal_t, uint32_t engine, bool force) = nullptr;
  hsa_status_t (*copy_batch)(const CopyOperation*, uint32_t count, uint32_t, const hsa_signal_t*) = nullptr;
  hsa_status_t (*virtual_create)(hsa_amd_memory_pool_t, size_t, uint32_t type, uint64_t flags,
                                 uint64_t* handle) = nullptr;
  hsa_status_t (*virtual_release)(uint64_t handle) = nullptr;
  hsa_status_t (*queue_get_info)(hsa_queue_t*, uint32_t attribute, void*) = nullptr;
  hsa_status_t (*counted_queue_acquire)(hsa_agent_t, uint32_t type, uint32_t priority, ErrorCallback, void*,
                                        uint64_t flags, hsa_queue_t**) = nullptr;
  hsa_status_t (*counted_queue_release)(hsa_queue_t*) = nullptr;
  hsa_status_t (*amd_queue_create)(hsa_agent_t, QueueDescriptor*, uint32_t count) = nullptr;
};

// The functions as they were before we hooked any.
struct Runtime {
  CoreApiTable core{};
  AmdFunctions amd;
  hsa_ven_amd_loader_1_01_pfn_t loader{};
  uint64_t clock_hz = 0;
  bool has_intercept_markers = false;

  // Throws std::runtime_error, as "`action`: the runtime's words", unless the status is success.
  void check(hsa_status_t status, std::string_view action) const;

  uint64_t nanoseconds(uint64_t ticks) const;
  uint64_t now() const;

  // Of unknown type for memory that the runtime has not seen.
  hsa_amd_pointer_info_t about(const void* address) const;
  bool is_gpu(hsa_agent_t agent) const;
  uint32_t node_of(hsa_agent_t agent) const;
};

class ApiTable {
 public:
  // Throws std::runtime_error, naming the versions, for a layout that we do not know.
  explicit ApiTable(HsaApiTable& table);

  CoreApiTable& core() const { return *table_.core_; }
  AmdFunctions amd() const;
  void set_amd(const AmdFunctions& functions) const;

  Runtime runtime() const;

  // The function of that place in today's AMD table, or null if this runtime lacks it.
  void** amd_slot(size_t index) const;

  // The functions of one of the root's tables, which may be null.
  static std::span<void*> functions_of(void* table);
  HsaApiTable& root() const { return table_; }

 private:
  template <typename Functions, typename Visit>
  void visit_amd(Functions& functions, Visit visit) const;

  HsaApiTable& table_;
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
