// Preloaded only when calls are followed, so that other runs add no symbols to the program. It sends the
// program's calls to ROCTx and to some of HIP, linked or found by dlsym, to the tool.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/tail_call.h"
#include "profiler/tool/host/interposed_functions.h"

typedef void* Dlsym(void*, const char*);

// The sanitizers and the simulator ask before any constructor has run.
static Dlsym* next_dlsym(void) {
  static Dlsym* next;
  static const char* const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
  for (size_t i = 0; next == NULL && i < sizeof versions / sizeof *versions; ++i) {
    next = (Dlsym*)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  }
  return next;
}

static int starts_with(const char* text, const char* start) {
  while (*start != '\0' && *text == *start) ++text, ++start;
  return *start == '\0';
}

#define EXEC_FUNCTIONS(X) \
  X(execl) X(execle) X(execlp) X(execv) X(execve) X(execveat) X(execvp) X(execvpe) X(fexecve)
#define DECLARE_NEXT(name) static void* next_##name;
#define FIND_NEXT(name) next_##name = next_dlsym()(RTLD_NEXT, #name);

// Found beforehand, since they may be called where the loader may not.
DECLARE_NEXT(_exit)
EXEC_FUNCTIONS(DECLARE_NEXT)
__attribute__((constructor)) static void find_endings(void) {
  FIND_NEXT(_exit)
  EXEC_FUNCTIONS(FIND_NEXT)
}

#pragma GCC visibility push(default)

// The loader takes the caller for RTLD_NEXT and RTLD_DEFAULT from the return address, so ours must not be
// there.
void* dlsym(void* handle, const char* name) {
  if (handle != RTLD_NEXT && handle != RTLD_DEFAULT &&
      (starts_with(name, "roctx") || starts_with(name, "hipRegister"))) {
    void* real = next_dlsym()(handle, name);
    void* replacement = real != NULL ? aqlprof_tool_replace(name, real) : NULL;
    return replacement != NULL ? replacement : real;
  }
  AQLPROF_TAIL_CALL next_dlsym()(handle, name);
}

// Python's worker processes end in this way, with no exit handlers.
void _exit(int code) {
  aqlprof_tool_flush();
  if (next__exit != NULL) ((void (*)(int))next__exit)(code);
  for (;;) syscall(SYS_exit_group, code);
}

void _Exit(int code) { _exit(code); }

typedef uintptr_t Word;

// These are all the words that can be in registers. The tail call leaves the rest of a list on the stack.
#define REGISTERS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h
#define FLUSH_BEFORE(name)                                                      \
  Word flush_and_##name(REGISTERS) __asm__(#name);                              \
  Word flush_and_##name(REGISTERS) {                                            \
    if (next_##name == NULL) find_endings();                                    \
    aqlprof_tool_flush();                                                       \
    AQLPROF_TAIL_CALL((Word(*)(REGISTERS))next_##name)(a, b, c, d, e, f, g, h); \
  }

EXEC_FUNCTIONS(FLUSH_BEFORE)

// None of them takes more than ten words.
#define WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j
#define FORWARD(name)                                                                         \
  Word name(WORDS) {                                                                          \
    static Word (*replacement)(WORDS);                                                        \
    if (replacement == NULL) replacement = (Word(*)(WORDS))aqlprof_tool_replace(#name, NULL); \
    return replacement(a, b, c, d, e, f, g, h, i, j);                                         \
  }

AQLPROF_ROCTX_FUNCTIONS(FORWARD)
AQLPROF_HIP_COMPILER_FUNCTIONS(FORWARD)
AQLPROF_HIP_HOOK_FUNCTIONS(FORWARD)

#pragma GCC visibility pop
