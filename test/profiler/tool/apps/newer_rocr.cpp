// Makes the installed ROCR behave as those of 2026 do. Preload it, and name it first in HSA_TOOLS_LIB.
//
// Later tools get an AMD table of today's layout and size, with the new ways to create queues. The program's
// hsa_queue_create becomes hsa_amd_queue_create, as in today's HIP.
#include <hsa/hsa_api_trace.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "profiler/tool/runtime.h"

namespace {

using aqlprof::tool::ErrorCallback;
using aqlprof::tool::QueueDescriptor;
using Word = uintptr_t;

constexpr size_t kPointerInfo = 28, kAcquire = 76, kRelease = 77, kCreate = 86;

struct {
  ApiTableVersion version;
  std::array<void*, 91> functions;
} newer;

aqlprof::tool::Runtime real;
HsaApiTable* root = nullptr;
AmdExtTable* installed = nullptr;
hsa_signal_t device_signal{};
hsa_agent_t signal_owner{};
hsa_queue_t* counted_queue = nullptr;
int counted_users = 0;

template <size_t kSlot, typename... Arguments>
hsa_status_t call(Arguments... arguments) {
  return reinterpret_cast<hsa_status_t (*)(Arguments...)>(newer.functions[kSlot])(arguments...);
}

// The installed runtime's exported functions still call through its own table.
template <size_t kSlot>
[[gnu::no_sanitize_address]] Word relay(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h,
                                        Word i, Word j) {
  return reinterpret_cast<decltype(&relay<0>)>(newer.functions[kSlot])(a, b, c, d, e, f, g, h, i, j);
}

template <size_t... kSlot>
void move_functions(const aqlprof::tool::ApiTable& table, std::index_sequence<kSlot...> /*slots*/) {
  const std::array relays{reinterpret_cast<void*>(&relay<kSlot>)...};
  for (size_t index = 0; index < relays.size(); ++index) {
    if (void** slot = table.amd_slot(index)) newer.functions[index] = std::exchange(*slot, relays[index]);
  }
}

hsa_status_t create_one(hsa_agent_t agent, QueueDescriptor& given) {
  given.queue = nullptr;
  if (given.version != 1 || given.priority > 2) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  hsa_status_t status =
      real.core.hsa_queue_create_fn(agent, given.bytes / 64, given.type, given.on_error, given.error_data,
                                    given.private_segment_size, UINT32_MAX, &given.queue);
  if (status != HSA_STATUS_SUCCESS) return status;
  if (given.priority != 1) std::printf("a hardware queue has priority %u\n", given.priority);
  if (given.cu_mask_bits != 0)
    status = real.amd.queue_cu_set_mask(given.queue, given.cu_mask_bits, given.cu_mask);
  return status;
}

hsa_status_t create(hsa_agent_t agent, QueueDescriptor* descriptors, uint32_t count) {
  hsa_status_t first_error =
      descriptors == nullptr || count == 0 ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_SUCCESS;
  for (uint32_t i = 0; descriptors != nullptr && i < count; ++i) {
    const hsa_status_t status = create_one(agent, descriptors[i]);
    if (first_error == HSA_STATUS_SUCCESS) first_error = status;
  }
  return first_error;
}

// As with GPU_MAX_HW_QUEUES=1.
hsa_status_t acquire(hsa_agent_t agent, uint32_t type, uint32_t /*priority*/, ErrorCallback on_error,
                     void* data, uint64_t /*flags*/, hsa_queue_t** queue) {
  if (counted_users++ == 0)
    real.core.hsa_queue_create_fn(agent, 16384, type, on_error, data, 0, 0, &counted_queue);
  *queue = counted_queue;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t release(hsa_queue_t* queue) {
  if (queue != counted_queue) std::abort();
  if (--counted_users != 0) return HSA_STATUS_SUCCESS;
  std::puts("the counted queue is released");
  return real.core.hsa_queue_destroy_fn(queue);
}

hsa_status_t pointer_info(const void* address, hsa_amd_pointer_info_t* info, void* (*allocate)(size_t),
                          uint32_t* count, hsa_agent_t** agents) {
  const hsa_status_t status = real.amd.pointer_info(address, info, allocate, count, agents);
  if (reinterpret_cast<uint64_t>(address) == device_signal.handle) info->agentOwner = signal_owner;
  return status;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

bool OnLoad(HsaApiTable* table, uint64_t /*version*/, uint64_t /*failed_count*/,
            const char* const* /*failed*/) {
  const aqlprof::tool::ApiTable known(*table);
  real = known.runtime();
  move_functions(known, std::make_index_sequence<kAcquire>());
  newer.version = {2, sizeof newer, 0x12};
  newer.functions[kPointerInfo] = reinterpret_cast<void*>(pointer_info);
  newer.functions[kAcquire] = reinterpret_cast<void*>(acquire);
  newer.functions[kRelease] = reinterpret_cast<void*>(release);
  newer.functions[kCreate] = reinterpret_cast<void*>(create);
  table->core_->hsa_signal_subtract_screlease_fn = [](hsa_signal_t signal, hsa_signal_value_t value) {
    if (signal.handle == device_signal.handle) std::abort();
    real.core.hsa_signal_subtract_screlease_fn(signal, value);
  };
  root = table;
  installed = std::exchange(table->amd_ext_, reinterpret_cast<AmdExtTable*>(&newer));
  return true;
}

void OnUnload() { root->amd_ext_ = installed; }

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              ErrorCallback on_error, void* data, uint32_t private_size,
                              uint32_t /*group_size*/, hsa_queue_t** queue) {
  QueueDescriptor descriptor{.bytes = size * 64,
                             .on_error = on_error,
                             .error_data = data,
                             .type = type,
                             .private_segment_size = private_size};
  const hsa_status_t status = call<kCreate>(agent, &descriptor, 1U);
  *queue = descriptor.queue;
  return status;
}

hsa_status_t stand_in_queue_create(hsa_agent_t agent, QueueDescriptor* descriptors, uint32_t count) {
  return call<kCreate>(agent, descriptors, count);
}

hsa_status_t stand_in_counted_acquire(hsa_agent_t agent, hsa_queue_t** queue) {
  return call<kAcquire>(agent, 0U, 1U, ErrorCallback{}, static_cast<void*>(nullptr), uint64_t{0}, queue);
}

hsa_status_t stand_in_counted_release(hsa_queue_t* queue) { return call<kRelease>(queue); }

// A way that no tool knows yet.
hsa_status_t stand_in_future_queue_create(hsa_agent_t agent, hsa_queue_t** queue) {
  return real.core.hsa_queue_create_fn(agent, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, queue);
}

// From now on the signal is said to be in the GPU's memory, and a subtraction by the host aborts.
void stand_in_move_to_device(hsa_signal_t signal, hsa_agent_t gpu) {
  device_signal = signal;
  signal_owner = gpu;
}
}
#pragma GCC visibility pop
