// For a shared object with its own copy of the unwinder. A caller's exception, or a thread's cancellation, is
// unwound by the system's copy, which calls ours for our frames. Ours aborts then, unless it has run before.
#include <stddef.h>
#include <unwind.h>

static _Unwind_Reason_Code stop_at_once(struct _Unwind_Context* frame, void* data) {
  (void)frame;
  (void)data;
  return _URC_END_OF_STACK;
}

__attribute__((constructor)) static void prepare_unwinder(void) { _Unwind_Backtrace(stop_at_once, NULL); }
