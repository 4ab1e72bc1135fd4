// Asks of the loader what a preloaded library could spoil.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

// As jemalloc has, but more.
static __thread __attribute__((tls_model("initial-exec"))) volatile char much[1 << 20];

int is_served_well(void) {
  much[sizeof much - 1] = 1;
  // Only this library's own search path leads there.
  const int opens = dlopen("libroctx64.so", RTLD_NOW) != NULL;
  // From a library before this one, it would find itself.
  const int is_last = dlsym(RTLD_NEXT, "is_served_well") == NULL;
  return opens && is_last;
}
