// What libaqlprof-interposer.so exports beside dlsym, _exit and exec. The tool has a replacement for each.
#pragma once

#include <stdint.h>

// clang-format off
#define AQLPROF_ROCTX_FUNCTIONS(X) \
  X(roctxMarkA) X(roctxRangePushA) X(roctxRangePop) X(roctxRangeStartA) X(roctxRangeStop) \
  X(roctxProfilerPause) X(roctxProfilerResume) X(roctxGetThreadId) \
  X(roctxNameOsThread) X(roctxNameHsaAgent) X(roctxNameHipDevice) X(roctxNameHipStream)

// HIP's own hooks do not report these.
#define AQLPROF_HIP_COMPILER_FUNCTIONS(X) \
  X(__hipRegisterFatBinary) X(__hipRegisterFunction) X(__hipRegisterManagedVar) X(__hipRegisterSurface) \
  X(__hipRegisterTexture) X(__hipRegisterVar) X(__hipUnregisterFatBinary)

#define AQLPROF_HIP_HOOK_FUNCTIONS(X) \
  X(hipRegisterTracerCallback) X(hipRegisterApiCallback) X(hipRegisterActivityCallback)
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif

// The tool's side. The first gives null for another name. `real` is the function that the program has found
// by dlsym, or null.
__attribute__((visibility("default"))) void* aqlprof_tool_replace(const char* name, void* real);
__attribute__((visibility("default"))) void aqlprof_tool_flush(void);

#ifdef __cplusplus
}
#endif
