// The runtime's functions that copy, allocate and free memory.
#include <vector>

#include "profiler/tool/hooks.h"
#include "simulator/launch/allocators.h"

namespace aqlprof::tool {
namespace {

using Operation = records::Allocation::Operation;

sim::Allocators allocators;  // the next ones beneath our hooks

template <typename Start>
hsa_status_t follow_copies(std::span<const CopyRequest> requests, Start start) {
  Session* current = session;
  return current != nullptr ? current->copies.follow(requests, start) : start();
}

hsa_status_t copy_rectangle(const hsa_pitched_ptr_t* destination, const hsa_dim3_t* destination_offset,
                            const hsa_pitched_ptr_t* source, const hsa_dim3_t* source_offset,
                            const hsa_dim3_t* range, hsa_agent_t agent, hsa_amd_copy_direction_t direction,
                            uint32_t awaited_count, const hsa_signal_t* awaited, hsa_signal_t done) {
  const auto start = [&] {
    return original.amd.copy_rect(destination, destination_offset, source, source_offset, range, agent,
                                  direction, awaited_count, awaited, done);
  };
  if (destination == nullptr || source == nullptr || range == nullptr) return start();
  const bool from_device = direction == hsaDeviceToHost || direction == hsaDeviceToDevice;
  const bool to_device = direction == hsaHostToDevice || direction == hsaDeviceToDevice;
  const CopyRequest request{source->base,
                            from_device ? agent : hsa_agent_t{},
                            destination->base,
                            to_device ? agent : hsa_agent_t{},
                            uint64_t{range->x} * range->y * range->z,
                            done};
  return follow_copies({&request, 1}, start);
}

void add_parts(const CopyOperation& operation, std::vector<CopyRequest>& requests) {
  const auto part = [&](auto field, bool is_list, size_t index) {
    return is_list ? std::bit_cast<const decltype(field)*>(field)[index] : field;
  };
  const bool many = operation.entries != 0;
  const bool many_sources = many && operation.type != CopyOperation::kBroadcast;
  for (size_t i = 0; i < std::max<size_t>(operation.entries, 1); ++i) {
    CopyRequest request{part(operation.source, many_sources, i),
                        operation.source_agent,
                        part(operation.destination, many, i),
                        part(operation.destination_agent, many, i),
                        part(operation.bytes, many_sources, i),
                        operation.completion,
                        i == 0};
    // An indirect copy's addresses are not yet known.
    if (operation.type > CopyOperation::kSwap) request.source = request.destination = nullptr;
    requests.push_back(request);
    if (operation.type != CopyOperation::kSwap) continue;
    requests.push_back({request.destination, request.destination_agent, request.source, request.source_agent,
                        request.bytes, request.completion, false});
  }
}

hsa_status_t copy_in_batch(const CopyOperation* operations, uint32_t count, uint32_t awaited_count,
                           const hsa_signal_t* awaited) {
  std::vector<CopyRequest> requests;
  for (const CopyOperation& operation : std::span(operations, operations != nullptr ? count : 0)) {
    if (operation.version != CopyOperation().version) {
      static std::once_flag told;
      std::call_once(told, [] {
        if (Context* context = opened_context)
          context->recorder.warn(
              "batches of copies are not traced: this HSA runtime has a newer form of them");
      });
      break;
    }
    const bool is_whole = operation.source != nullptr && operation.destination != nullptr &&
                          operation.bytes != 0 && operation.destination_agent.handle != 0;
    if (is_whole) add_parts(operation, requests);
  }
  return follow_copies(requests,
                       [&] { return original.amd.copy_batch(operations, count, awaited_count, awaited); });
}

// A region is a pool by an older name.
uint32_t node_of_pool(uint64_t pool) {
  uint32_t node = records::kNoNode;
  for_each<hsa_agent_t>(original.core.hsa_iterate_agents_fn, [&](hsa_agent_t agent) {
    for_each<hsa_amd_memory_pool_t>(
        [&](auto... callback) { return original.amd.iterate_pools(agent, callback...); },
        [&](hsa_amd_memory_pool_t owned) {
          if (owned.handle == pool && node == records::kNoNode) node = original.node_of(agent);
        });
  });
  return node;
}

// `address` is read after the call.
template <typename Address, typename Call>
hsa_status_t follow_allocation(Operation operation, uint64_t pool, size_t bytes, const Address* address,
                               Call call) {
  const uint64_t start = boot_time();
  const hsa_status_t status = call();
  const uint64_t end = boot_time();
  Context* context = opened_context;
  if (context == nullptr || !context->job.host.allocations || status != HSA_STATUS_SUCCESS ||
      std::bit_cast<uint64_t>(*address) == 0)
    return status;
  if (const Origin origin = context->calls.origin(); origin.collected) {
    context->calls.add(records::Allocation{operation, origin.thread, context->calls.correlation_of(origin),
                                           pool != 0 ? node_of_pool(pool) : records::kNoNode,
                                           std::bit_cast<uint64_t>(*address), bytes, start, end});
  }
  return status;
}

}  // namespace

void hook_copies(const ApiTable& table) {
  AmdFunctions amd = table.amd();
  amd.time_copies = [](bool /*enable*/) { return original.amd.time_copies(true); };
  amd.copy = [](void* to, hsa_agent_t to_agent, const void* from, hsa_agent_t from_agent, size_t bytes,
                uint32_t awaited_count, const hsa_signal_t* awaited, hsa_signal_t done) {
    const CopyRequest request{from, from_agent, to, to_agent, bytes, done};
    return follow_copies({&request, bytes != 0 ? 1U : 0U}, [&] {
      return original.amd.copy(to, to_agent, from, from_agent, bytes, awaited_count, awaited, done);
    });
  };
  amd.copy_on_engine = [](void* to, hsa_agent_t to_agent, const void* from, hsa_agent_t from_agent,
                          size_t bytes, uint32_t awaited_count, const hsa_signal_t* awaited,
                          hsa_signal_t done, uint32_t engine, bool force) {
    const CopyRequest request{from, from_agent, to, to_agent, bytes, done};
    return follow_copies({&request, bytes != 0 ? 1U : 0U}, [&] {
      return original.amd.copy_on_engine(to, to_agent, from, from_agent, bytes, awaited_count, awaited, done,
                                         engine, force);
    });
  };
  amd.copy_rect = copy_rectangle;
  amd.copy_batch = copy_in_batch;
  table.set_amd(amd);
}

void hook_allocations(const ApiTable& table) {
  AmdFunctions amd = table.amd();
  allocators = {amd.pool_allocate, amd.pool_free, table.core().hsa_memory_allocate_fn,
                table.core().hsa_memory_free_fn};
  if (aqlprof_sim_move_allocators != nullptr) aqlprof_sim_move_allocators(&allocators);
  table.core().hsa_memory_allocate_fn = [](hsa_region_t region, size_t bytes, void** address) {
    return follow_allocation(Operation::kAllocate, region.handle, bytes, address,
                             [&] { return allocators.allocate(region, bytes, address); });
  };
  table.core().hsa_memory_free_fn = [](void* address) {
    return follow_allocation(Operation::kFree, 0, 0, &address, [&] { return allocators.free(address); });
  };
  amd.pool_allocate = [](hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags, void** address) {
    return follow_allocation(Operation::kAllocate, pool.handle, bytes, address,
                             [&] { return allocators.pool_allocate(pool, bytes, flags, address); });
  };
  amd.pool_free = [](void* address) {
    return follow_allocation(Operation::kFree, 0, 0, &address, [&] { return allocators.pool_free(address); });
  };
  amd.virtual_create = [](hsa_amd_memory_pool_t pool, size_t bytes, uint32_t type, uint64_t flags,
                          uint64_t* handle) {
    return follow_allocation(Operation::kVirtualAllocate, pool.handle, bytes, handle,
                             [&] { return original.amd.virtual_create(pool, bytes, type, flags, handle); });
  };
  amd.virtual_release = [](uint64_t handle) {
    return follow_allocation(Operation::kVirtualFree, 0, 0, &handle,
                             [&] { return original.amd.virtual_release(handle); });
  };
  table.set_amd(amd);
}

}  // namespace aqlprof::tool
