// In place of `return`, for a call that must not leave our frame on the stack. GCC needs -O2 for that.
#pragma once

#ifdef __clang__
#define AQLPROF_TAIL_CALL __attribute__((musttail)) return
#else
#define AQLPROF_TAIL_CALL return
#endif
