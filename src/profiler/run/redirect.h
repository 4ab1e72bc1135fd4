// How `aqlprof exec` talks to its plug-in, which is C.
#pragma once

#define AQLPROF_LIBRARY_NAME "libhsa-amd-aqlprofile64.so"
#define AQLPROF_LIBRARY_SONAME AQLPROF_LIBRARY_NAME ".1"

// Names a file that gets a byte each time the library is asked for.
#define AQLPROF_EXEC_LOG "AQLPROF_EXEC_LOG"
