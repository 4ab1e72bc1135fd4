// Preloaded beside our library, which then serves all that link AMD's. This gives it to those that open
// AMD's, whatever their RPATH or their path says. LD_AUDIT could do both, but makes the loader lay out
// thread-local storage too early for jemalloc, AddressSanitizer and others.
#define _GNU_SOURCE
#include "profiler/run/redirect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/loaded_objects.h"
#include "base/tail_call.h"

static void note_request(void) {
  const char* log = getenv(AQLPROF_EXEC_LOG);
  const int file = log != NULL ? open(log, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file < 0) return;
  const ssize_t written = write(file, ".", 1);
  (void)written;
  close(file);
}

static int links_library(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  (void)data;
  return aqlprof_dynamic_name(object, DT_NEEDED, AQLPROF_LIBRARY_NAME) != NULL;
}

__attribute__((constructor, destructor)) static void note_links(void) {
  if (dl_iterate_phdr(links_library, NULL) != 0) note_request();
}

__attribute__((noinline)) static const char* redirected(const char* path) {
  const char* slash = path != NULL ? strrchr(path, '/') : NULL;
  const char* name = slash != NULL ? slash + 1 : path;
  if (name == NULL || strncmp(name, AQLPROF_LIBRARY_NAME, strlen(AQLPROF_LIBRARY_NAME)) != 0) return path;
  note_request();
  return AQLPROF_LIBRARY_SONAME;
}

// The loader takes the search path from the return address, so ours must not be there.
__attribute__((visibility("default"))) void* dlopen(const char* path, int flags) {
  static void* (*next)(const char*, int);
  if (next == NULL) next = (void* (*)(const char*, int))dlsym(RTLD_NEXT, "dlopen");
  AQLPROF_TAIL_CALL next(redirected(path), flags);
}
