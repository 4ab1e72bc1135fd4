// The runtime's functions that create queues, or act on them.
#include <algorithm>

#include "profiler/tool/hooks.h"

namespace aqlprof::tool {
namespace {

// In a forked child there is no session.
hsa_status_t create_through_session(const QueueRequest& request, hsa_queue_t** queue) {
  if (Session* current = session) return current->create_queue(request, queue);
  return request.create(request.size.value_or(0), request.on_error, request.error_data, queue);
}

void excuse_queue(const hsa_queue_t* queue) {
  if (Session* current = session; current != nullptr && queue != nullptr) current->excuse(queue);
}

// hsa_queue_create and hsa_amd_queue_intercept_create take the same arguments.
template <bool kIntercept>
hsa_status_t create_plain(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type, ErrorCallback on_error,
                          void* data, uint32_t private_size, uint32_t group_size, hsa_queue_t** queue) {
  const auto create = [&](uint32_t slots, ErrorCallback callback, void* callback_data,
                          hsa_queue_t** created) {
    return (kIntercept ? original.amd.intercept_create : original.core.hsa_queue_create_fn)(
        agent, slots, type, callback, callback_data, private_size, group_size, created);
  };
  return create_through_session({agent, size, on_error, data, create}, queue);
}

// The rest of the descriptor goes to the hardware queue: its priority, its CU mask and the place of its ring.
hsa_status_t create_described(hsa_agent_t agent, QueueDescriptor& given) {
  if (given.version != QueueDescriptor().version) return original.amd.amd_queue_create(agent, &given, 1);
  if (given.engine != QueueDescriptor::kCompute || given.bytes % sizeof(Packet) != 0) {
    const hsa_status_t status = original.amd.amd_queue_create(agent, &given, 1);
    if (status == HSA_STATUS_SUCCESS && given.engine != QueueDescriptor::kCompute) excuse_queue(given.queue);
    return status;
  }
  const auto create = [&](uint32_t slots, ErrorCallback callback, void* data, hsa_queue_t** created) {
    QueueDescriptor changed = given;
    changed.bytes = slots * sizeof(Packet);
    changed.on_error = callback;
    changed.error_data = data;
    const hsa_status_t status = original.amd.amd_queue_create(agent, &changed, 1);
    *created = changed.queue;
    return status;
  };
  const uint32_t size = given.bytes / sizeof(Packet);
  return create_through_session({agent, size, given.on_error, given.error_data, create}, &given.queue);
}

hsa_status_t create_batch(hsa_agent_t agent, QueueDescriptor* descriptors, uint32_t count) {
  if (descriptors == nullptr || count == 0) return original.amd.amd_queue_create(agent, descriptors, count);
  hsa_status_t first_error = HSA_STATUS_SUCCESS;
  for (QueueDescriptor& descriptor : std::span(descriptors, count)) {
    const hsa_status_t status = create_described(agent, descriptor);
    if (first_error == HSA_STATUS_SUCCESS) first_error = status;
  }
  return first_error;
}

hsa_status_t acquire_counted(hsa_agent_t agent, uint32_t type, uint32_t priority, ErrorCallback on_error,
                             void* data, uint64_t flags, hsa_queue_t** queue) {
  const auto acquire = [&](uint32_t /*slots*/, ErrorCallback callback, void* callback_data,
                           hsa_queue_t** created) {
    return original.amd.counted_queue_acquire(agent, type, priority, callback, callback_data, flags, created);
  };
  return create_through_session(
      {agent, std::nullopt, on_error, data, acquire, original.amd.counted_queue_release}, queue);
}

bool destroy_front(const hsa_queue_t* queue) {
  Session* current = session;
  return current != nullptr && current->destroy_queue(queue);
}

// The hardware queue behind a front, or any other queue itself.
hsa_queue_t* behind(const hsa_queue_t* queue) {
  const Session* current = session;
  hsa_queue_t* hardware = current != nullptr ? current->hardware_of(queue) : nullptr;
  return hardware != nullptr ? hardware : const_cast<hsa_queue_t*>(queue);
}

hsa_status_t inactivate(hsa_queue_t* front) {
  const Session* current = session;
  if (const auto queue = current != nullptr ? current->queue_of(front) : nullptr) {
    Queue::drain(std::array{queue.get()});
    queue->stop();
  }
  return original.core.hsa_queue_inactivate_fn(behind(front));
}

// Other attributes would lead the application past the front, to the hardware's doorbell or its rings. HIP
// takes a refusal in its stride.
hsa_status_t get_queue_info(hsa_queue_t* queue, uint32_t attribute, void* value) {
  enum : uint32_t {
    kAgent = 0,
    kUseCount = 2,
    kHardwareId = 3,
    kFaulted = 10,
    kFaultAddress,
    kFaultReason,
    kEngine
  };
  constexpr std::array<uint32_t, 7> kHarmless = {kAgent,        kUseCount,    kHardwareId, kFaulted,
                                                 kFaultAddress, kFaultReason, kEngine};
  hsa_queue_t* hardware = behind(queue);
  if (hardware != queue && std::ranges::count(kHarmless, attribute) == 0)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return original.amd.queue_get_info(hardware, attribute, value);
}

template <auto Function>
uint64_t add_write_index(const hsa_queue_t* queue, uint64_t count) {
  if (Session* current = session) {
    Front* front = Front::with_doorbell(queue->doorbell_signal);
    if (front != nullptr) return front->reserve(count);
    current->note_use(queue);
  }
  return (original.core.*Function)(queue, count);
}

template <auto... Functions>
void hook_write_index(CoreApiTable& core) {
  ((core.*Functions = add_write_index<Functions>), ...);
}

}  // namespace

void hook_queues(const ApiTable& table) {
  CoreApiTable& core = table.core();
  core.hsa_queue_create_fn = create_plain<false>;
  core.hsa_soft_queue_create_fn = [](hsa_region_t region, uint32_t size, hsa_queue_type32_t type,
                                     uint32_t features, hsa_signal_t doorbell, hsa_queue_t** queue) {
    const hsa_status_t status =
        original.core.hsa_soft_queue_create_fn(region, size, type, features, doorbell, queue);
    if (status == HSA_STATUS_SUCCESS) excuse_queue(*queue);
    return status;
  };
  core.hsa_queue_destroy_fn = [](hsa_queue_t* queue) {
    return destroy_front(queue) ? HSA_STATUS_SUCCESS : original.core.hsa_queue_destroy_fn(queue);
  };
  core.hsa_queue_inactivate_fn = inactivate;
  hook_write_index<&CoreApiTable::hsa_queue_add_write_index_relaxed_fn,
                   &CoreApiTable::hsa_queue_add_write_index_scacquire_fn,
                   &CoreApiTable::hsa_queue_add_write_index_screlease_fn,
                   &CoreApiTable::hsa_queue_add_write_index_scacq_screl_fn>(core);

  AmdFunctions amd = table.amd();
  amd.amd_queue_create = create_batch;
  amd.counted_queue_acquire = acquire_counted;
  amd.counted_queue_release = [](hsa_queue_t* queue) {
    return destroy_front(queue) ? HSA_STATUS_SUCCESS : original.amd.counted_queue_release(queue);
  };
  amd.intercept_create = create_plain<true>;
  amd.intercept_register = [](hsa_queue_t* queue, hsa_amd_queue_intercept_handler handler, void* data) {
    return original.amd.intercept_register(behind(queue), handler, data);
  };
  amd.queue_get_info = get_queue_info;
  amd.queue_cu_set_mask = [](const hsa_queue_t* queue, uint32_t bits, const uint32_t* mask) {
    return original.amd.queue_cu_set_mask(behind(queue), bits, mask);
  };
  amd.queue_cu_get_mask = [](const hsa_queue_t* queue, uint32_t bits, uint32_t* mask) {
    return original.amd.queue_cu_get_mask(behind(queue), bits, mask);
  };
  amd.queue_set_priority = [](hsa_queue_t* queue, hsa_amd_queue_priority_t priority) {
    return original.amd.queue_set_priority(behind(queue), priority);
  };
  table.set_amd(amd);
}

}  // namespace aqlprof::tool
