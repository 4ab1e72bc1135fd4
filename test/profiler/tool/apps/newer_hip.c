// Reports its calls to a tracer as HIP does from 5.6 on.
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef HOOKS_OFFSET
#define HOOKS_OFFSET 1536
#define REVISION "R0600"
#endif

typedef void Hook(uint32_t id, void* data);
enum { kApiDomain = 3, kGetLastError = 1, kGetProperties, kArrayGetInfo, kLaunchKernel = 107 };

struct Call {
  uint64_t correlation;
  uint64_t unused[8];
  void* stream;
  char rest[HOOKS_OFFSET - 80];
  Hook* enter;
  Hook* leave;
};

const size_t stand_in_hooks_offset = offsetof(struct Call, enter);
int (*stand_in_tracer)(uint32_t domain, uint32_t id, void* data);

void hipRegisterTracerCallback(int (*callback)(uint32_t, uint32_t, void*)) { stand_in_tracer = callback; }

const char* hipApiName(uint32_t id) {
  static const char* const names[] = {[kGetLastError] = "hipGetLastError",
                                      [kGetProperties] = ("hipGetDeviceProperties" REVISION),
                                      [kArrayGetInfo] = "hipArrayGetInfo",
                                      [kLaunchKernel] = "hipLaunchKernel"};
  return id <= kLaunchKernel && names[id] != NULL ? names[id] : "unknown";
}

static void report(uint32_t id, struct Call* call, void (*work)(void*), void* data, void* stream) {
  const int traced = stand_in_tracer != NULL && stand_in_tracer(kApiDomain, id, call) == 0;
  call->stream = stream;
  if (traced && call->enter != NULL) call->enter(id, call);
  if (work != NULL) work(data);
  if (traced && call->leave != NULL) call->leave(id, call);
}

void stand_in_launch(void (*launch)(void*), void* data, void* stream) {
  struct Call call;
  memset(&call, 0xff, sizeof call);
  report(kLaunchKernel, &call, launch, data, stream);
}

int hipGetLastError(void) {
  struct Call call;
  report(kGetLastError, &call, NULL, NULL, NULL);
  return 0;
}
