// An LD_AUDIT plug-in. Unlike LD_LIBRARY_PATH it also wins over an RPATH or an absolute path, shadows no
// other library, and sees a library that is opened and closed again.
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profiler/run/audit_variables.h"

#pragma GCC visibility push(default)

// The loader's own copy of the environment may change under us later.
static char* library;
static char* log_file;

static int is_aqlprofile(const char* path) {
  const char* slash = strrchr(path, '/');
  const char* name = slash != NULL ? slash + 1 : path;
  return strncmp(name, AQLPROF_LIBRARY_NAME, strlen(AQLPROF_LIBRARY_NAME)) == 0;
}

unsigned la_version(unsigned version) {
  const char* library_value = getenv(AQLPROF_AUDIT_LIBRARY);
  const char* log_value = getenv(AQLPROF_AUDIT_LOG);
  if (library_value == NULL || log_value == NULL) return 0;
  library = strdup(library_value);
  log_file = strdup(log_value);
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  return flag == LA_SER_ORIG && is_aqlprofile(name) ? library : (char*)name;
}

unsigned la_objopen(struct link_map* map, Lmid_t space, uintptr_t* cookie) {
  (void)space;
  (void)cookie;
  if (is_aqlprofile(map->l_name)) {
    const int file = open(log_file, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
      const ssize_t written = write(file, ".", 1);
      (void)written;
      close(file);
    }
  }
  return 0;
}

#pragma GCC visibility pop
