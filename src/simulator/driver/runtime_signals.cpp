// The runtime's waits, which we stand in front of so that they sleep. A thread that spins takes a core from
// the kernel that it waits for.
#include <hsa/hsa.h>

#include "simulator/driver/runtime.h"
#include "simulator/driver/session.h"

namespace aqlprof::sim::driver {
namespace {

hsa_wait_state_t restful(hsa_wait_state_t hint) {
  return machine_mode().execute ? HSA_WAIT_STATE_BLOCKED : hint;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t value, uint64_t timeout,
                                             hsa_wait_state_t hint) {
  return RUNTIME(hsa_signal_wait_scacquire)(signal, condition, value, timeout, restful(hint));
}

hsa_signal_value_t hsa_signal_wait_relaxed(hsa_signal_t signal, hsa_signal_condition_t condition,
                                           hsa_signal_value_t value, uint64_t timeout,
                                           hsa_wait_state_t hint) {
  return RUNTIME(hsa_signal_wait_relaxed)(signal, condition, value, timeout, restful(hint));
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace aqlprof::sim::driver
