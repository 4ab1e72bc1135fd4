// Reports one call, hipLaunchKernel, to its tracer as HIP 6 and 7 do.
#include <stdint.h>
#include <string.h>

typedef void Hook(uint32_t id, void* data);
enum { kApiDomain = 3, kLaunchKernel = 107 };

struct Call {
  uint64_t correlation;
  uint64_t unused[8];
  void* stream;
  uint64_t rest[182];
  Hook* enter;
  Hook* leave;
};

static int (*tracer)(uint32_t domain, uint32_t id, void* data);

void hipRegisterTracerCallback(int (*callback)(uint32_t, uint32_t, void*)) { tracer = callback; }
const char* hipApiName(uint32_t id) { return id == kLaunchKernel ? "hipLaunchKernel" : "unknown"; }

void stand_in_launch(void (*launch)(void*), void* data, void* stream) {
  struct Call call;
  memset(&call, 0xff, sizeof call);
  const int traced = tracer != NULL && tracer(kApiDomain, kLaunchKernel, &call) == 0;
  call.stream = stream;
  if (traced && call.enter != NULL) call.enter(kLaunchKernel, &call);
  launch(data);
  if (traced && call.leave != NULL) call.leave(kLaunchKernel, &call);
}
