// The runtime's functions on signals: a store may ring a doorbell, and a wait may be for a dispatch.
#include <hsa/amd_hsa_signal.h>

#include "profiler/tool/hooks.h"

namespace aqlprof::tool {
namespace {

// It may have been destroyed since, so it is only ever looked up.
thread_local const hsa_queue_t* last_rung = nullptr;

template <auto Function>
void store_signal(hsa_signal_t signal, hsa_signal_value_t value) {
  if (Session* current = session; current != nullptr && signal.handle != 0) {
    if (Front* front = Front::with_doorbell(signal)) {
      last_rung = front->get();
      return front->ring();
    }
    const auto& raw = *reinterpret_cast<const amd_signal_t*>(signal.handle);
    if (raw.kind == AMD_SIGNAL_KIND_USER) {
      current->copies.before_reusing(signal);
    } else if (raw.queue_ptr != nullptr) {
      current->note_use(&raw.queue_ptr->hsa_queue);
    }
  }
  (original.core.*Function)(signal, value);
}

template <auto Function>
hsa_signal_value_t wait_on_signal(hsa_signal_t signal, hsa_signal_condition_t condition,
                                  hsa_signal_value_t value, uint64_t timeout, hsa_wait_state_t state) {
  if (const Session* current = session; current != nullptr && last_rung != nullptr && signal.handle != 0) {
    if (const auto queue = current->queue_of(last_rung)) queue->help({signal, condition, value, timeout});
  }
  return (original.core.*Function)(signal, condition, value, timeout, state);
}

template <auto... Functions>
void hook_stores(CoreApiTable& core) {
  ((core.*Functions = store_signal<Functions>), ...);
}

}  // namespace

void hook_signals(const ApiTable& table) {
  CoreApiTable& core = table.core();
  hook_stores<&CoreApiTable::hsa_signal_store_relaxed_fn, &CoreApiTable::hsa_signal_store_screlease_fn,
              &CoreApiTable::hsa_signal_silent_store_relaxed_fn,
              &CoreApiTable::hsa_signal_silent_store_screlease_fn>(core);
  core.hsa_signal_wait_relaxed_fn = wait_on_signal<&CoreApiTable::hsa_signal_wait_relaxed_fn>;
  core.hsa_signal_wait_scacquire_fn = wait_on_signal<&CoreApiTable::hsa_signal_wait_scacquire_fn>;
  core.hsa_signal_destroy_fn = [](hsa_signal_t signal) {
    if (Session* current = session) {
      current->copies.before_reusing(signal);
      current->before_destroying_signal();
    }
    return original.core.hsa_signal_destroy_fn(signal);
  };
}

}  // namespace aqlprof::tool
